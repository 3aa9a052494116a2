"""An audit as the plain tables, numbers and sentences that its page shows."""

from dataclasses import asdict
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from purisk._data.tables import blank_rows
from purisk._show.report import draw
from purisk._studies.selection import LEVEL

if TYPE_CHECKING:
    from purisk._audit.report import Audit

# The page is for reading, and says where the whole of each list is.
_TOP, _TOP_IN_TICKETED_ASSETS, _KNOWN = 20, 10, 1000


def report_page(audit: "Audit") -> str:
    record, hidden = audit._search.record, audit.hidden
    links = audit.selection.table if audit.selection else None
    by_ids = partial(_by_ids, has_assets=audit.asset_queue is not None)
    said_above = *audit.alerts, audit.count_statement
    return draw(
        title=audit.title,
        day=date.today(),
        unit=audit.unit,
        size=len(audit.worklist),
        alerts=audit.alerts,
        count_statement=audit.count_statement,
        count=asdict(hidden) if hidden.measured else None,
        found=record.n_finds,  # also those that have since got a ticket
        share_found=asdict(audit.share_found),
        rounds=audit.rounds,
        top=by_ids(audit.top(_TOP)),
        finds=audit.expected_finds(_budgets(len(audit.worklist), hidden.value))["finds"],
        in_ticketed_assets=by_ids(audit.rows_in_ticketed_assets(_TOP_IN_TICKETED_ASSETS)),
        hidden_in_ticketed_assets=audit.hidden_in_ticketed_assets,
        known=by_ids(record.units.names(np.flatnonzero(record.known_positives)[:_KNOWN])),
        n_known=len(audit.known_positives),
        importance=audit.importance,
        accuracy=audit.baselines.intervals if audit.baselines else None,
        links=None if links is None else links[["z"]].assign(clear=links["p_value"] <= LEVEL),
        ticket_rate=None if audit.ticket_rate is None else audit.ticket_rate["ticket_rate"],
        findings=[text for text in audit.findings if text not in said_above],
    )


def _budgets(size: int, hidden: float) -> list[int]:
    """Up to five round numbers of inspections, as far as the finds level off."""
    round_numbers = (step * 10**power for power in range(1, 7) for step in (1, 2, 5))
    budgets = [b for b in round_numbers if b < size and b <= max(3 * hidden, 50)]
    return budgets[-5:] or [size]


def _by_ids(records: pd.DataFrame, has_assets: bool) -> pd.DataFrame:
    """People know a record by its ids. The index label stays only where those may not be enough."""
    if "row" not in records:
        return records
    ids = records.drop(columns=["row", "probability", "reasons"], errors="ignore")
    rest = records.drop(columns=ids.columns)
    named = ~blank_rows(ids)
    if not has_assets and named.all() and not ids.duplicated().any():
        return records.drop(columns="row")
    return pd.concat([ids, rest.assign(row=[f"row {label}" for label in rest["row"]])], axis=1)
