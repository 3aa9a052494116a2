"""Why a row scores high: the cells whose return to a usual value would lower its score most.

One search serves twice: a row's parts are its cells, and a note's parts are its words.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from purisk._audit.telling.contrast import Contrast, compared, contrast
from purisk._audit.telling.whatif import Score, largest_first, spliced
from purisk._data.encoding import row_blocks
from purisk._data.types import Bools, Floats, Ints

NO_REASON = "no single column stands out"
_MOST_REASONS = 3  # what fits on a line of a sheet
# A reason raises the odds by a fifth or more, and has a third of the first reason's effect.
_LEAST_EFFECT, _LEAST_SHARE = 0.2, 1 / 3
_SAMPLE = 5000  # rows, which fix a median to a fiftieth of the column's spread
# Up to 32 parts are tried one by one. More are tried in 16 groups, of which 4 are searched further.
_ONE_BY_ONE, _GROUPS, _GROUPS_KEPT = 32, 16, 4
# Not \w, which would cut Hindi words at their vowels.
_WORD = re.compile(r"""[^\s.,;:!?()\[\]"“”/、。，；！？।]+""")
# A note whose words are searched is known to matter, so its strongest are named however slight.
_LEAST_WORD_EFFECT = 1e-3
_MOST_WORDS = 512  # of one note: a long abstract


def reasons(score: Score, X: pd.DataFrame, rows: Ints, notes: Sequence[Hashable] = ()) -> list[str]:
    """One line for each position in `rows`, such as "pressure_bar 4.1, usually 6.0".

    For the columns in `notes`, it names words. A row's line does not depend on the other `rows`.
    """
    sample = np.random.default_rng(0).choice(len(X), min(len(X), _SAMPLE), replace=False)
    lines = []
    for block in row_blocks(len(rows), _ONE_BY_ONE * X.shape[1]):
        origin = np.asarray(rows)[block]
        lines += _explain(score, X.iloc[np.concatenate([origin, sample])], origin, notes)
    return lines


def _explain(
    score: Score, table: pd.DataFrame, origin: Ints, notes: Sequence[Hashable]
) -> list[str]:
    """`table` has the rows to explain, and below them the sample that says what is usual."""
    n, is_note = len(origin), np.array([name in notes for name in table.columns])
    in_place = Contrast(np.arange(n), np.ones(n), None)  # a note is emptied, and not swapped
    contrasts = [in_place if name in notes else contrast(cells, n) for name, cells in table.items()]
    sources = np.column_stack([c.source for c in contrasts])  # (rows, columns)
    weights = np.column_stack([c.weight for c in contrasts])

    def without_cells(row: Ints, removed: Bools) -> Floats:
        copies = spliced(table, np.where(removed, sources[row], row[:, None]))
        for j in np.flatnonzero(is_note):
            copies.isetitem(j, copies.iloc[:, j].astype(object).mask(removed[:, j], ""))
        return score(copies, origin[row])

    chosen = _clearest(weights * _effects(without_cells, n, table.shape[1]), _LEAST_EFFECT)
    # Phrases are made column by column, so that the words of many notes are searched at once.
    phrases = {}
    for j in sorted(set().union(*chosen)):
        column, rows = table.iloc[:, j], [i for i in range(n) if j in chosen[i]]
        if is_note[j]:
            texts = _telling_words(score, table.iloc[rows], origin[rows], j)
        else:
            texts = [compared(column, i, contrasts[j].usual) for i in rows]
        for i, text in zip(rows, texts, strict=True):
            phrases[i, j] = f"{_name(column)} {text}"
    return ["; ".join(phrases[i, j] for j in chosen[i]) or NO_REASON for i in range(n)]


def _effects(without: Callable[[Ints, Bools], Floats], n: int, n_parts: int) -> Floats:
    """How far each of `n` rows' scores falls without each of its parts, as (n, n_parts).

    ``without(row, removed)`` scores copies of rows, given (copies,) and (copies, n_parts).
    Parts in a group that has little effect are not tried alone, and get 0.
    """
    suspects = np.ones((n, n_parts), dtype=bool)
    while True:
        most = suspects.sum(axis=1).max()
        n_groups = most if most <= _ONE_BY_ONE else _GROUPS
        # Deal each row's suspects into groups. Its other parts get -1.
        group = np.where(suspects, (suspects.cumsum(axis=1) - 1) % n_groups, -1)
        # Each row gets a copy without each group, and a last copy that loses nothing.
        removed = group[:, None, :] == np.arange(n_groups + 1)[:, None]  # (n, copies, n_parts)
        row = np.repeat(np.arange(n), n_groups + 1)
        scores = without(row, removed.reshape(-1, n_parts)).reshape(n, -1)
        falls = scores[:, -1:] - scores
        if n_groups == most:  # each suspect was tried alone, and -1 reads the last copy's 0
            return np.take_along_axis(falls, group, axis=1)
        kept = largest_first(falls[:, :-1])[:, :_GROUPS_KEPT]
        suspects = removed[np.arange(n)[:, None], kept].any(axis=1)


def _clearest(effects: Floats, least: float) -> list[list[int]]:
    """For each row, the parts that are worth naming, strongest first."""
    return [
        [j for j in order if row[j] > max(least, _LEAST_SHARE * row.max())]
        for row, order in zip(effects, largest_first(effects)[:, :_MOST_REASONS], strict=True)
    ]


def _telling_words(score: Score, table: pd.DataFrame, origin: Ints, j: int) -> list[str]:
    """For each row, the words of the note in column `j` without which its score falls most."""
    notes = [str(note) for note in table.iloc[:, j]]
    words = [_distinct_words(note) for note in notes]

    def without_words(row: Ints, removed: Bools) -> Floats:
        copies, lines = table.iloc[row].reset_index(drop=True), zip(row, removed, strict=True)
        copies.isetitem(j, [_struck(notes[i], compress(words[i], gone)) for i, gone in lines])
        return score(copies, origin[row])

    effects = _effects(without_words, len(notes), max(*map(len, words), 1))
    chosen = _clearest(effects, _LEAST_WORD_EFFECT)
    quoted = [", ".join(f"“{words[i][k]}”" for k in some) for i, some in enumerate(chosen)]
    return [f"mentions {some}" if some else "as a whole" for some in quoted]


def _distinct_words(note: str) -> list[str]:
    """Whatever their case, each as it was first typed."""
    first: dict[str, str] = {}
    for word in _WORD.findall(note)[:_MOST_WORDS]:
        first.setdefault(word.casefold(), word)
    return list(first.values())


def _struck(note: str, words: Iterable[str]) -> str:
    gone = {word.casefold() for word in words}
    return _WORD.sub(lambda word: "" if word[0].casefold() in gone else word[0], note)


def _name(column: pd.Series) -> str:
    """The name as typed. A spreadsheet takes a cell that starts with = + - or @ for a formula."""
    name = str(column.name)
    return name if name[:1].isalpha() else f"column {name}"
