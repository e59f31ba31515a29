"""Arrays, sparse matrices and data frames as the core's table, in one copy."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from . import _core
from ._messages import DataError

# What needs converting first is converted this many cells at a time.
BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class NamedMatrix:
    """An array or a sparse matrix, with the names that a data frame would have."""

    values: Any
    index: pd.Index
    columns: list[str]
    descriptions: list[str] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.index), len(self.columns)


def is_frame(X: Any) -> bool:
    """Whether `X` is a data frame of pandas or polars, or a table of pyarrow."""
    return isinstance(X, pd.DataFrame) or _is_polars(X) or _is_arrow(X)


def is_several(X: Any) -> bool:
    """Whether `X` holds tables by their names. One kind of sparse matrix is a dict too."""
    return isinstance(X, Mapping) and not sparse.issparse(X)


def _is_polars(X: Any) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(X, polars.DataFrame)


def _is_arrow(X: Any) -> bool:
    arrow = sys.modules.get("pyarrow")
    return arrow is not None and isinstance(X, arrow.Table | arrow.RecordBatch)


def as_table(X: Any) -> Any:
    """`X` as a data frame, a sparse matrix or an array, with two dimensions."""
    if not (is_frame(X) or sparse.issparse(X) or isinstance(X, NamedMatrix)):
        X = np.ma.filled(X.astype(float), np.nan) if isinstance(X, np.ma.MaskedArray) else np.asarray(X)
    if len(X.shape) != 2:
        raise DataError(f"X has the shape {X.shape}. Reshape your data to a row a sample and a column a feature")
    return X


def column_names(X: Any) -> list[Any]:
    """The columns of a data frame. Other tables have none."""
    if _is_arrow(X):
        return list(X.column_names)
    if isinstance(X, NamedMatrix):
        return X.columns
    return X.columns.tolist() if isinstance(X, pd.DataFrame) else X.columns if is_frame(X) else []


def to_data(X: Any, samples: list[str] | None, columns: Sequence[int] | None = None) -> _core.Data:
    """Copies the table `X`, or only some `columns` of a data frame."""
    places = range(X.shape[1]) if columns is None else columns
    shape = (X.shape[0], len(places))
    width = max(1, BLOCK_CELLS // max(1, shape[0]))
    parts = [slice(start, start + width) for start in range(0, shape[1], width)]
    if isinstance(X, NamedMatrix):
        values = X.values if columns is None else X.values[:, columns]
        data = _core.Data(shape, _array_blocks(values, parts), samples, [X.columns[place] for place in places])
        if X.descriptions is not None:
            data.descriptions = [X.descriptions[place] for place in places]
        return data
    if not is_frame(X):
        return _core.Data(shape, _array_blocks(X, parts), samples, None)
    names, blocks = column_names(X), (_frame_block(X, places[part]) for part in parts)
    return _core.Data(shape, blocks, samples, [str(names[place]) for place in places])


def _array_blocks(X: Any, parts: list[slice]) -> Iterator[NDArray[Any]]:
    if sparse.issparse(X):
        by_column = X.tocsc()
        return (_floats(by_column[:, part].toarray()) for part in parts)
    return (_floats(X[:, part]) for part in parts)


def _floats(block: NDArray[Any]) -> NDArray[Any]:
    if block.dtype in (np.float32, np.float64) and block.flags.aligned:
        return block
    if block.dtype.kind in "cMm":
        raise DataError(f"Complex data not supported, nor dates: X holds {block.dtype}; give real numbers")
    if block.dtype == object:
        block = np.where(pd.isna(block), np.nan, block)
    try:
        return block.astype(np.float32)
    except ValueError as error:
        raise DataError(f"X must hold numbers, with NaN where one is missing: {error}") from None


def _frame_block(X: Any, places: Sequence[int]) -> NDArray[Any]:
    try:
        if isinstance(X, pd.DataFrame) and places == range(X.shape[1]):
            return _floats(X.to_numpy())
        # polars would turn dates into numbers.
        if _is_polars(X) and not any(kind.is_temporal() for kind in set(X.dtypes)):
            return _floats(X[:, list(places)].to_numpy())
        return np.array([_floats(column_at(X, place)) for place in places]).T
    except (DataError, TypeError):
        names, samples = column_names(X), X.index if isinstance(X, pd.DataFrame) else range(len(X))
        for place in places:
            _check_numbers(names[place], samples, column_at(X, place))
        raise


def column_at(X: Any, place: int) -> NDArray[Any]:
    """One column of a data frame."""
    if isinstance(X, NamedMatrix):
        return np.ravel(next(_array_blocks(X.values[:, [place]], [slice(None)])))
    if _is_arrow(X):
        # NumPy would give a missing value of a dictionary column one of its words.
        column = X.column(place)
        return np.asarray(column.cast(column.type.value_type) if hasattr(column.type, "index_type") else column)
    if not isinstance(X, pd.DataFrame):
        return np.asarray(X[:, place])
    # pandas' public ways to take thousands of columns can cost more than the run, so its own is used while it lasts.
    return np.asarray(X._get_column_array(place) if hasattr(X, "_get_column_array") else X.iloc[:, place])


def _check_numbers(name: Any, samples: Iterable[Any], column: NDArray[Any]) -> None:
    if column.dtype.kind in "biuf":
        return
    for sample, cell in zip(samples, pd.Series(column), strict=True):
        try:
            if not pd.isna(cell):
                float(cell)
        except (TypeError, ValueError):
            raise DataError(
                f'the sample "{sample}" has "{cell}" in the feature "{name}"; use a number, or leave the column out'
            ) from None
