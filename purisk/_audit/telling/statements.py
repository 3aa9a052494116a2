"""The count in plain sentences, and the alerts that must be read before it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from purisk._audit.inspections.count import came_and_went
from purisk._audit.learning.search import Search
from purisk._audit.reading.intake import Intake
from purisk._audit.telling.progress import share_found
from purisk._data.checks import listed

# Finds this many standard deviations above their forecast are no accident.
_SURPRISING = 3


def counted(number: Any, noun: str) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent_range(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys([f"{low:.1%}", f"{high:.1%}"]))


def count_statement(search: Search) -> str:
    hidden, record = search.hidden, search.record
    units, size = f"{record.units.kind}s", int(record.open.sum())
    finds, ticketed = record.n_finds, (record.finds & record.units.ticketed).sum()
    found = ""
    if finds or hidden.measured:
        since = f", of which {ticketed:,} got a ticket since" if ticketed else ""
        found = f"Inspections have found {counted(finds, 'hidden positive')}{since}. "
    if not size:
        return f"{found}Nothing is left to inspect: all {units} have a ticket or a known outcome."
    if hidden.measured:
        share = share_found(record, hidden)
        return (
            f"{found}About {hidden.value:,.0f} are left among the {size:,} {units} in the worklist "
            f"(95% range {hidden.low:,.0f} to {hidden.high:,.0f}). That is measured, and assumes "
            f"nothing about tickets. The share found is about {share.value:.0%}, and at least "
            f"{np.floor(100 * share.low):.0f}%."
        )
    condition = "If tickets are a random sample of the positives"
    condition += ", and the prior is as given" if search.given else ""
    taught = " The known outcomes have adjusted that forecast." if search.model.lesson else ""
    return (
        f"{found}How many positives are hidden has not been measured. {condition}, about "
        f"{hidden.value:,.0f} of the {size:,} {units} in the worklist are positive.{taught} Real "
        "tickets are often selective, and then the forecast can be far too low. To measure the "
        "count, inspect the sheet from report.plan(size), and pass it back as inspections."
    )


def alerts(search: Search, intake: Intake) -> list[str]:
    return [
        *intake.alerts,
        *_labels(search, intake),
        *(_count_disagrees(search) if search.hidden.measured else _doubts(search)),
        *_sheets(search),
    ]


def _labels(search: Search, intake: Intake) -> Iterator[str]:
    if intake.zeros_beside_blanks:
        yield (
            "The label column has both zeros and blanks, and its zeros were taken as unlabeled. "
            "If they mean that a row was inspected and found negative, copy the column, and name "
            "the copy with inspections."
        )
    if not search.record.sample_is_random:
        yield (
            "The adjudicated sample is not random: it crowds one end of the ranking. It was used "
            "as unplanned inspections, which teach the model but measure nothing. Name such a "
            "column with inspections."
        )


def _count_disagrees(search: Search) -> Iterator[str]:
    hidden, forecast, given = search.hidden, search.by_tickets, search.given
    low, high = search.unit_priors(np.array([hidden.low, hidden.high]))
    # The tickets' middle guess is what was forecast, whereas any of the given priors would do.
    claimed = forecast.unit_priors if given else forecast.unit_priors[[forecast.middle]]
    # A prior is a rounded belief, and an exact count should not contradict it by a hair.
    if claimed.max() >= 0.9 * low and claimed.min() <= 1.1 * high:
        return
    source = "the given priors" if given else "the tickets"
    selective = (
        " Tickets probably favour some kinds of positive." if not given and claimed[0] < low else ""
    )
    share = percent_range(claimed[0], claimed[-1])
    yield (
        f"The inspections disagree with {source}, which make {share} of the "
        f"{search.record.units.kind}s positive. They measure {percent_range(low, high)}, and "
        f"the count and the prior follow them.{selective}"
    )


def _doubts(search: Search) -> Iterator[str]:
    estimate, record, given = search.by_tickets.estimate, search.record, search.given
    if not estimate.beats_chance:
        yield (
            "The features do not clearly tell confirmed rows from the rest, so the queue may be "
            "no better than a random order. Look for better features or more confirmed rows."
        )
    elif not given and not estimate.informative:
        yield "The tickets cannot pin the prior down, so the forecast is little more than a guess."
    if too_high := [prior for prior in given or [] if prior > estimate.high]:
        yield (
            f"The data contradicts a prior of {', '.join(f'{p:.1%}' for p in too_high)}: the "
            f"top-ranked rows have too many tickets for a prior above {estimate.high:.1%}. Lower "
            "the priors, unless tickets favour the most obvious positives."
        )
    if estimate.leaves_little_hidden:
        yield (
            f"Nearly all top-ranked {record.units.kind}s already have a ticket. Either little is "
            "hidden, or only the obvious positives get a ticket, or some column reflects the "
            "ticket itself. Check when each column gets its value."
        )
    forecast = search.forecasts[record.teachers]  # (outcomes, priors), the highest prior last
    found, most = np.sum(record.outcomes[record.teachers]), forecast[:, -1].sum()
    if found > most + _SURPRISING * np.sqrt(most + 1):
        yield (
            f"The outcomes contradict {'the given priors' if given else 'the tickets'}: "
            f"{forecast[:, search.by_tickets.middle].sum():,.0f} finds were forecast among them, "
            f"and {found:,.0f} were found. The prior is too low, or tickets are selective."
        )


def _sheets(search: Search) -> Iterator[str]:
    record = search.record
    units, lines = f"{record.units.kind}s", record.lines
    filled = lines[lines["outcome"].notna() | record.line_is_settled]
    reached = (1 / filled["chance"]).groupby(filled["round"]).sum()
    # A line stands for at least one unit, so a shortfall of half of one is no rounding.
    if unfinished := [r.number for r in record.rounds if r.reach - reached.get(r.number, 0) > 0.5]:
        yield (
            f"Some lines are blank or missing in round {listed(unfinished)}. The range allows for "
            "any outcome there, so finishing the drawn lines narrows it."
        )
    came, went = came_and_went(record, record.rounds[-1]) if record.rounds else (0, 0)
    if came:
        yield (
            f"About {came:,} {units} have joined the table since the last plan, and {went:,} have "
            "left. No round has covered the new ones, so the range allows for all of them being "
            "positive, until the next plan does."
        )
    if record.gone:
        yield (
            f"The sheets name {units} that are no longer in the table: "
            f"{listed(record.gone)}. Their outcomes still count toward their rounds."
        )
    if record.unstamped:
        yield (
            f"The sheets have {counted(record.unstamped, 'line')} with no stamp. Such lines are "
            "unplanned: they teach the model, but measure nothing."
        )
