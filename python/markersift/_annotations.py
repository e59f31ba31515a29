"""What is known of each sample, such as its class, matched to the table's rows."""

from typing import Any

import numpy as np
import pandas as pd

from ._messages import DataError
from ._tables import NamedMatrix


def index_of(X: Any) -> Any:
    """The index of a pandas table. Others have none."""
    return X.index if isinstance(X, pd.DataFrame | NamedMatrix) else None


def by_position(values: Any) -> Any:
    """`values` without an index to be matched by."""
    return values.to_numpy() if isinstance(values, pd.Series | pd.DataFrame) else values


def aligned(values: Any, index: Any, name: str) -> Any:
    """Puts pandas `values` in the order of `index`, by id. Whatever has no index is taken by position."""
    if index is None or not isinstance(values, pd.Series | pd.DataFrame) or values.index.equals(index):
        return values
    # Row numbers may have been reset on one side alone, so they are no ids.
    if isinstance(index, pd.RangeIndex) or isinstance(values.index, pd.RangeIndex):
        problem = "one only numbers its rows"
    elif not values.index.is_unique:
        problem = f"that of {name} repeats ids"
    elif len(absent := index.difference(values.index, sort=False)):
        problem = f"{name} lacks {len(absent)} of the samples, such as {absent[:8].tolist()}"
    else:
        return values.loc[index]
    raise DataError(
        f"X and {name} have different indexes, and {problem}; give both the same sample ids, "
        "or use .to_numpy() to match them by position"
    )


def for_each_sample(sheet: pd.DataFrame, index: Any) -> pd.DataFrame:
    """A sheet with an empty row for each id that it lacks, unless it has none of them."""
    have_ids = not any(own is None or isinstance(own, pd.RangeIndex) for own in (index, sheet.index))
    is_short = have_ids and sheet.index.is_unique and 0 < index.isin(sheet.index).sum() < len(index)
    # As floats, whole numbers would be spelled anew.
    return sheet.astype(object).reindex(index) if is_short else sheet


def as_cells(values: Any, name: str) -> list[str]:
    """One column as text, empty where a value is missing. Durations are in days."""
    # NumPy would make the word "nan" of a gap in a list of words.
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if array.ndim != 1:
        raise DataError(f"{name} must hold one value for each sample, but has the shape {array.shape}")
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "D")
    if array.dtype.kind in "SM":
        array = np.where(pd.isna(array), "", array.astype(str))
    elif array.dtype.kind in "fO":
        array = np.where(pd.isna(array), "", array.astype(object))
    return list(map(str, array.tolist()))


def is_survival(y: Any) -> bool:
    """Whether `y` is a structured array, as scikit-survival's outcomes are."""
    return isinstance(y, np.ndarray) and y.dtype.names is not None


def survival_columns(y: Any) -> dict[str, Any]:
    """The `time` and the `event` of a structured array."""
    fields = list(y.dtype.names) if is_survival(y) else []
    if len(fields) != 2 or y.dtype[0].kind != "b":
        raise DataError("y must be a structured array of two fields: whether the event came, as a bool, and the time")
    return {"time": y[fields[1]], "event": y[fields[0]]}
