"""A table as a whole: its library, its shape, and signs that its file was misread."""

import difflib
from collections.abc import Hashable

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from purisk._data.cells import tidy
from purisk._data.checks import listed
from purisk._data.types import Bools, Ints, Table

MAX_COLUMNS = 5_000


def to_pandas(table: Table) -> Table:
    """A polars or Arrow table or column as a pandas one. Anything else passes through."""
    if isinstance(table, pd.DataFrame | pd.Series | np.ndarray):
        return table
    other = nw.from_native(table, allow_series=True, pass_through=True)
    if isinstance(other, nw.LazyFrame):
        raise TypeError(f"The table is a lazy {type(table).__name__}. Collect or compute it first.")
    if isinstance(other, nw.DataFrame):
        return pd.DataFrame({name: to_pandas(other[name]) for name in other.columns})
    if isinstance(other, nw.Series):  # by way of NumPy, as polars' own to_pandas needs pyarrow
        if other.dtype in (nw.Categorical, nw.Enum):
            return pd.Series(other.to_list(), name=other.name, dtype="category")
        # NumPy has no integers of 128 bits, and beside a gap it would round long ids to floats.
        long_ids = other.dtype.is_integer() and other.null_count() and (other.abs() > 2.0**53).any()
        if long_ids or other.dtype in (nw.Int128, nw.UInt128):
            return pd.Series(other.to_list(), name=other.name, dtype=object)
        return pd.Series(other.to_numpy(), name=other.name)
    return table


def indexable(X: Table) -> Table:
    """The same table in a form whose rows can be picked."""
    if sparse.issparse(X):
        return X.tocsr()
    if isinstance(X := to_pandas(X), pd.DataFrame | pd.Series):
        return X
    if X is None or np.isscalar(X) or isinstance(X, dict):
        raise TypeError(f"X must be a DataFrame or an array, got {type(X).__name__}.")
    return np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)


def as_frame(X: Table) -> pd.DataFrame:
    """View a dense table, or a list of documents, as a DataFrame, without copying numbers."""
    if sparse.issparse(X := indexable(X)):
        raise TypeError(
            "X is sparse, and this would make it dense. PUClassifier takes sparse features as "
            "they are, if it is also fitted on them."
        )
    if X.ndim == 1 and all(isinstance(cell, str) or pd.isna(cell) for cell in X):
        X = pd.DataFrame(X)
    if not isinstance(X, pd.DataFrame) or X.empty:
        X = check_array(np.asarray(X), dtype=None, ensure_all_finite=False, input_name="X")
        X = pd.DataFrame(X).infer_objects() if X.dtype == object else pd.DataFrame(X, copy=False)
    if X.shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"The table has {X.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}. Select "
            "features first, or give PUClassifier a sparse matrix or an estimator of your own."
        )
    if X.columns.has_duplicates:
        twice = listed(X.columns[X.columns.duplicated()])
        raise ValueError(f"The table has several columns named {twice}. Rename or drop the copies.")
    return X


def check_read_properly(frame: pd.DataFrame) -> None:
    """Refuse a header that does not fit its rows, as after a wrong separator or a title."""
    header, rows = str(frame.columns[0]), frame.head(20).dropna(axis=1, how="all")
    # pandas makes up names for a header's empty cells, and puts a row's surplus in the index.
    first_cells = "".join(map(str, [*np.ravel(frame.index[0]), frame.iloc[0, 0]]))
    unsplit = [sep for sep in ";\t|," if header.count(sep) >= frame.shape[1] and sep in first_cells]
    unnamed = sum(str(name).startswith("Unnamed: ") for name in rows) > rows.shape[1] / 2
    surplus = frame.shape[1] < frame.index.nlevels and not any(frame.index.names)
    titled = (unnamed or surplus) and rows.select_dtypes("number").empty
    if unsplit or titled or header.startswith("sep="):
        raise ValueError(
            f"The header, which starts {header[:60]!r}, does not fit the rows. The file was "
            "probably read with the wrong separator, or has a title. Give pandas.read_csv "
            f"{f'sep={unsplit[0]!r}' if unsplit else 'its sep'}, and skiprows for any title."
        )


def check_column(frame: pd.DataFrame, argument: str, name: Hashable) -> None:
    if not isinstance(name, Hashable) or isinstance(name, pd.Series):
        raise TypeError(f"{argument} must be the name of a column, got a {type(name).__name__}.")
    if name in frame.columns:
        return
    if name is not None and name in frame.index.names:
        raise ValueError(f"{argument}={name!r} is in the index. Use frame.reset_index().")
    names = {tidy(column): column for column in frame.columns}
    nearest = [names[text] for text in difflib.get_close_matches(tidy(name), names, n=1)]
    advice = "check pandas.read_csv's sep and skiprows"
    if argument == "inspections":
        advice = "and it is a sheet's file, read it with pandas and pass the DataFrame"
    raise ValueError(
        f"{argument}={name!r} is not a column of the table. Did you mean "
        f"{listed(nearest or frame.columns, 12)}? If not, {advice}."
    )


def like_columns(X: Table, columns: pd.Index | None) -> Table:
    """A table's columns in the order that a model was fitted on. Arrays pass through."""
    X = to_pandas(X)
    if columns is None or not isinstance(X, pd.DataFrame) or X.columns.equals(columns):
        return X
    for name in columns.difference(X.columns, sort=False):
        check_column(X, "feature", name)
    return X[columns]


def blank_rows(frame: pd.DataFrame) -> Bools:
    """Which rows hold nothing but gaps and spaces."""
    blank = np.ones(len(frame), dtype=bool)
    for _, column in frame.items():
        cells = column[blank]
        is_text = cells.dtype.kind in "OU"
        blank[blank] = cells.isna() | (is_text and cells.astype(str).str.strip().eq(""))
        if not blank.any():
            break
    return blank


def take_rows(X: Table, rows: Ints | slice) -> Table:
    return X.iloc[rows] if isinstance(X, pd.DataFrame | pd.Series) else X[rows]


def row_index(*tables: Table) -> pd.Index:
    """The index of the first pandas object, or else row numbers."""
    indexes = (t.index for t in tables if isinstance(t, pd.DataFrame | pd.Series))
    return next(indexes, pd.RangeIndex(np.shape(tables[0])[0]))


def fingerprints(X: Table) -> np.ndarray:
    """A number per row that is equal for equal rows."""
    if sparse.issparse(X):
        return X @ np.random.default_rng(0).random(X.shape[1])
    frame = pd.DataFrame(X.reshape(len(X), -1) if isinstance(X, np.ndarray) else X, copy=False)
    total = np.zeros(len(frame), dtype=np.uint64)
    for _, column in frame.items():
        cells = column.astype(float) if column.dtype.kind in "biuf" else column
        cells = cells.astype(str) if cells.dtype == object else cells  # it may hold lists
        total = 31 * total + pd.util.hash_pandas_object(cells, index=False).to_numpy()
    return total
