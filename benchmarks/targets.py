"""The speed targets. Each is a ratio of two times from one run, which may be at most `most`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier as Boosting
from sklearn.linear_model import LogisticRegression

import purisk
from benchmarks import paper, peers, torch_loop
from benchmarks.protocol import tasks
from benchmarks.timing import NINE_PRIORS, PRIOR, Call, numeric, peak_bytes, seconds
from purisk import PUClassifier, PULogisticRegression, PUMLPClassifier

Row = dict[str, Any]


def _row(what: str, against: str, ours: float, other: float, most: float) -> Row:
    return {"what": what, "against": against, "ours": ours, "other": other, "most": most}


def _race(what: str, against: str, ours: Call, other: Call, most: float) -> Row:
    return _row(what, against, *_in_turns(ours, other), most)


def _in_turns(ours: Call, other: Call) -> tuple[float, float]:
    """Each is timed twice, so that a slow spell of the machine does not fall on one alone."""
    turns = [seconds(call) for call in (ours, other, ours, other)]
    return min(turns[::2]), min(turns[1::2])


def _default_learner() -> Iterator[Row]:
    d, new = numeric(5_000, 30), numeric(20_000, 30).X
    model, forest = PUClassifier(PRIOR), partial(peers.forest_over_c, d.X, d.s, PRIOR)
    fit = partial(model.fit, d.X, d.s, d.groups)
    yield _race("`PUClassifier.fit`, 5,000 × 30", "the forest", fit, forest, 1)
    predict = forest()
    for name, rows in ("20,000 × 30", new), ("one row", new[:1]):
        ours, theirs = partial(model.predict, rows), partial(predict, rows)
        yield _race(f"`PUClassifier.predict`, {name}", "the forest", ours, theirs, 0.5)
    sweep = partial(purisk.prior_sweep, d.X, d.s, NINE_PRIORS, groups=d.groups)
    yield _race("`prior_sweep`, nine priors, 5,000 × 30", "one `PUClassifier` fit", sweep, fit, 1.5)
    yield _race("`audit`, 5,000 × 30", "one `PUClassifier` fit", d.audit, fit, 2)


def _real_predictions(data: Path) -> Row:
    """Real tables use more of the rankers than simulated ones do, and have text to read."""
    times = []
    for task in tasks(data, seeds=(0,)):
        # No row comes twice. A processor learns the paths of repeated rows, which flatters trees.
        X, X_test = task.prepared()
        rows, prepared = pd.concat([task.X, task.X_test]), np.vstack([X, X_test])
        model = PUClassifier(task.prior).fit(task.X, task.s)
        forest = peers.forest_over_c(X, task.s, task.prior)
        times.append(_in_turns(partial(model.predict, rows), partial(forest, prepared)))
    ours, other = np.sum(times, axis=0)
    what = "`PUClassifier.predict`, up to 8,000 rows of every real table"
    return _row(what, "the forest", ours, other, 0.5)


def _audits(n_rows: int) -> Iterator[Row]:
    d, name = numeric(n_rows, 30), f"{n_rows:,} × 30"
    sheet, plain = d.inspect(d.audit().plan(50)), seconds(d.audit)
    next_round = seconds(lambda: d.audit(inspections=sheet).plan(50))
    yield _row(
        f"`audit` with a sheet, and its next plan, {name}", "a plain audit", next_round, plain, 2
    )
    if n_rows >= 100_000:
        boosting = seconds(partial(Boosting().fit, d.X, d.s))
        yield _row(f"`audit`, {name}", "one boosting fit", plain, boosting, 2)
        extra, table = peak_bytes(d.audit) / 1e9, d.X.nbytes / 1e9
        yield _row(f"`audit`, {name}, extra memory", "the table", extra, table, 4)


def _linear() -> Iterator[Row]:
    d, name = numeric(100_000, 50), "`PULogisticRegression`, 100,000 × 50"
    fit = partial(PULogisticRegression(PRIOR).fit, d.X, d.s)
    yield _race(name, "pulearn's nnPU", fit, partial(peers.pulearn_nnpu, d.X, d.s, PRIOR), 0.05)
    yield _race(name, "`LogisticRegression`", fit, partial(LogisticRegression().fit, d.X, d.y), 2)


def _network(data: Path) -> Iterator[Row]:
    for n_rows, n_columns, epochs in (5_000, 20, 40), (100_000, 50, 5):
        d = numeric(n_rows, n_columns)
        X = d.X.astype(np.float32)
        ours = partial(PUMLPClassifier(PRIOR, epochs=epochs).fit, X, d.s)
        theirs = partial(torch_loop.train, X, d.s, PRIOR, epochs=epochs)
        yield _race(f"`PUMLPClassifier`, {n_rows:,} × {n_columns}", "PyTorch", ours, theirs, 0.5)
    X, y = paper.load_mnist(data, "train")
    s = paper.hundred_positives(y, 0)
    ours = partial(PUMLPClassifier(0.49, epochs=100, **paper.SETTINGS).fit, X, s)
    shape = {"width": 100, "batch_size": 30_050, "positives": 100}
    theirs = partial(torch_loop.train, X, s, 0.49, epochs=100, **shape)
    yield _race("`PUMLPClassifier`, MNIST, 100 epochs", "PyTorch", ours, theirs, 1)


def targets(data: Path) -> Iterator[Row]:
    yield from _default_learner()
    yield _real_predictions(data)
    yield from _audits(5_000)
    yield from _audits(1_000_000)
    yield from _linear()
    yield from _network(data)
