"""Reading one column as numbers, dates, categories or notes. Its name plays no part."""

import re
import unicodedata
from typing import Any, Literal

import numpy as np
import pandas as pd

from purisk._data.checks import listed
from purisk._data.types import Floats, Ints

Kind = Literal["number", "date", "category", "notes"]

MAX_CATEGORIES = 64
CJK = "\u3040-\u30ff\u4e00-\u9fff"  # scripts that put no space between words
FEW_VALUES = 12  # up to this many, a mix such as 2, 3, "5 or more" is a set of categories
_VALUES_TO_JUDGE_BY = 200  # enough for a majority, and quick to parse as dates
_WORDS_IN_A_NOTE = 2.5  # on average; names and categories have one or two
_GAP = re.compile(r"|n\.?/?a\.?|nan|null|none|missing|unknown|[-–—?.]+|#[a-z/0]+[!?]?")
_TRUTH = {"true": "1", "false": "0", "yes": "1", "no": "0"}
# Digits with separators, a currency or a unit: 1,5  1 200  $3.50  (12)  7%  4.2 bar  <0.1
_AMOUNT = r"['(<>~+\-−$€£¥ ]*\d[\d .,'’]*(?:e[+-]?\d+)?(?:[%$€£)\- ]*| ?°[cf]| [a-z/]{1,5})"
# pandas would also take "10-20" or "3 m" for a date, so ask for a year or a month's name.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = rf"\d{{4}}[-/]\d|.*\d[-/.]\d\d?[-/.]\d\d|\d\d?[-/]\d{{4}}|.*(?:{_MONTH}).*\d\d"


def as_text(value: Any) -> str:
    """One form for values that look the same: outer spaces, accents stored apart, 7 and 7.0."""
    text = unicodedata.normalize("NFC", str(value)).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdigit() else text


def tidy(value: Any) -> str:
    """`as_text`, whatever the spacing and case. Codes of one letter differ by case on purpose."""
    text = " ".join(as_text(value).split())
    return text.casefold() if len(text) > 1 else text


def spellings(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's code, and the tidy texts that the codes stand for. Blanks get -1, the last."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"Column {column.name!r} holds lists or other containers ({error}). Each argument "
            "must be a string or a number: spread the contents over columns."
        ) from error
    return codes, [*map(tidy, distinct.tolist()), ""]


def _entries(column: pd.Series) -> tuple[Ints, pd.Series]:
    """As `spellings`, with yes and no as 1 and 0, and NaN for n/a and its like."""
    codes, texts = spellings(column)
    entries = [np.nan if _GAP.fullmatch(text) else _TRUTH.get(text, text) for text in texts]
    return codes, pd.Series(entries, dtype=object)


def column_kind(column: pd.Series) -> Kind:
    """The kind that pandas gives the column or, if that is text, that most of its values have."""
    if column.dtype.type is pd.CategoricalDtype.type:  # Arrow dictionaries too
        return "category"
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "date"
    if column.dtype.kind in "biufcm":
        return "number"
    filled = column.dropna()
    sample = filled.sample(min(len(filled), 50 * _VALUES_TO_JUDGE_BY), random_state=0)
    texts = _entries(sample)[1].dropna().drop_duplicates().head(_VALUES_TO_JUDGE_BY)
    plain = pd.to_numeric(texts, errors="coerce").notna()
    if plain.all():
        return "number"
    if _parse_dates(texts[texts.str.match(_DATE)], False).count() > len(texts) / 2:
        return "date"
    dressed = texts.str.fullmatch(_AMOUNT) & ~plain
    # A few values such as "5 star" are categories, but even a few such as 1,5 are numbers.
    separated = texts[dressed].str.contains(r"\d\D\d").any()
    if (plain | dressed).mean() > 0.5 and (len(texts) > FEW_VALUES or separated):
        return "number"  # for `to_numbers` to refuse, with the remedy
    # Without a number or two, ids such as "site 3 pump 12" are all the same phrase.
    phrases = texts.str.replace(r"\S*\d\S*", "", n=2, regex=True).drop_duplicates()
    wordy = texts.str.count(f"[{CJK}]{{4}}|[^ {CJK}]+").mean() >= _WORDS_IN_A_NOTE
    return "notes" if wordy and len(phrases) > min(MAX_CATEGORIES, len(sample) / 2) else "category"


def to_numbers(column: pd.Series, *, strict: bool = True) -> Floats:
    """The column's numbers. A word that is not one is an error if `strict`, and else a gap."""
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: split column {column.name!r} in two.")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    codes, texts = _entries(column)
    numbers = pd.to_numeric(texts, errors="coerce")
    if strict and len(unread := texts[numbers.isna()].dropna()):
        raise ValueError(
            f"Column {column.name!r} holds numbers that were read as text, because of "
            f"{listed(unread, 3)}. Tell pandas.read_csv how they are written: decimal=',' for 1,5; "
            "thousands=' ' for 1 200; na_values for stray words; skiprows for a second header. "
            "Remove units, and write negatives as -1. For codes, use .astype('category')."
        )
    return numbers.to_numpy(dtype=float)[codes]


def _parse_dates(texts: pd.Series, day_first: bool) -> pd.Series:
    # A spreadsheet's May-23 is a month of 2023, and pandas reads T and Z only as capitals.
    full = texts.map(lambda t: re.sub(r"^(?=[a-z]+-\d\d$)", "1-", t).upper(), na_action="ignore")
    return pd.to_datetime(full, format="mixed", dayfirst=day_first, errors="coerce", utc=True)


def is_day_first(column: pd.Series) -> bool:
    """Whether 01/02/2024 is in February. Some day past the 12th has to settle it."""
    texts = pd.Series(spellings(column)[1] if column.dtype.kind in "OU" else [""])
    first, second = texts.str.extract(r"(?:^| )(\d\d?)[-/.](\d\d?)[-/.]\d").astype(float).T.values
    if (first > 12).any() == (second > 12).any() and (unclear := abs(first - second) > 0).any():
        raise ValueError(
            f"Column {column.name!r} holds dates that could be day-first or month-first "
            f"({listed(texts[unclear], 3)}). Convert it with pandas.to_datetime, giving format=."
        )
    return bool((first > 12).any())


def to_dates(column: pd.Series, day_first: bool | None = None) -> pd.Series:
    """The column's dates, in UTC. A period stands for its start."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).astype("datetime64[us, UTC]")
    codes, texts = _entries(column)
    dates = _parse_dates(texts, is_day_first(column) if day_first is None else day_first)
    if len(unread := texts[dates.isna()].dropna()):
        raise ValueError(
            f"Column {column.name!r} holds dates, but also {listed(unread, 3)}. Correct those, or "
            "convert it with pandas.to_datetime, giving errors='coerce'. If the values are codes, "
            "use .astype('category')."
        )
    return dates.iloc[codes].set_axis(column.index)


def to_seconds(column: pd.Series, day_first: bool | None = None) -> Floats:
    return to_numbers(to_dates(column, day_first) - pd.Timestamp(0, tz="UTC").as_unit("s"))
