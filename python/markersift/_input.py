"""The data of a command: a file or a table in memory, with columns given by name or as arrays."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._annotations import aligned, as_cells, index_of, is_survival, survival_columns
from ._messages import SettingError, setting_error
from ._options import as_list
from ._tables import as_table, column_at, column_names, is_frame, to_data

# The options that have another name in Python.
KEYWORDS = {"label": "y"}
OUTCOME = ("label", "outcome", "time", "event")
ROLES = (*OUTCOME, "groups", "batch", "fold_column", "depth", "align_on")
# The keywords that say how to read the data.
READING = ("samples", "ignore", "id", "orientation", "worksheet", "measure")

Column = tuple[str, str, Any]
"""A column's role and name, and its values unless they are to be looked up."""


def outcome_columns(y: Any, keywords: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The kind of outcome, and its columns by role. They are `y`, which may hold survival, or among `keywords`."""
    columns = {role: keywords[role] for role in OUTCOME if keywords.get(role) is not None}
    of_y = {} if y is None else survival_columns(y) if is_survival(y) else {"label": y}
    if twice := columns.keys() & of_y.keys():
        raise SettingError(f"{min(twice)}: y gives it too; give one of them")
    columns |= of_y
    named = [(role, given if isinstance(given, str) else role, None) for role, given in columns.items()]
    return _core.outcome_kind(_reading({}, named, ())), columns


def gather(X: Any, given: Mapping[str, Any], panel: Sequence[str] = ()) -> _core.Data:
    """Reads or copies `X`. `given` has any of `ROLES`, `READING` and `keep`. A model passes its `panel`."""
    columns = [_column(role, given[role]) for role in ROLES if given.get(role) is not None]
    columns += _covariates(given.get("keep"))
    how, arrays = _reading(given, columns, panel), [column for column in columns if column[2] is not None]
    if isinstance(X, str | os.PathLike):
        if is_frame(how["samples"]):
            raise setting_error("samples", "with a file as X, give the sheet's path, or its columns as arrays")
        data = _core.Data.read(X, how)
        arrays = [(role, name, _with_text_ids(values)) for role, name, values in arrays]
        index = pd.Index(data.samples) if arrays else None
    else:
        data, index, arrays = _copy(as_table(X), how, arrays)
    for role, name, values in arrays:
        keyword = KEYWORDS.get(role, role)
        data.annotate(role.replace("_", "-"), name, as_cells(aligned(values, index, keyword), keyword))
    return data


def _column(role: str, given: Any) -> Column:
    if isinstance(given, str):
        return role, given, None
    name = getattr(given, "name", None)
    return role, KEYWORDS.get(role, role) if name in (None, "") else str(name), given


def _covariates(keep: Any) -> list[Column]:
    if isinstance(keep, Mapping) or is_frame(keep):
        return [("keep", str(name), keep[name]) for name in column_names(keep) or keep]
    if isinstance(keep, list | tuple) and all(isinstance(name, str) for name in keep):
        return [("keep", name, None) for name in keep]
    if keep is not None and np.ndim(keep) == 2:
        return [("keep", f"keep{place}", column) for place, column in enumerate(np.transpose(keep))]
    return [] if keep is None else [_column("keep", keep)]


def _reading(given: Mapping[str, Any], columns: Sequence[Column], panel: Sequence[str]) -> dict[str, Any]:
    """The core's options for reading."""
    named = [(role, name) for role, name, values in columns if values is None]
    how = dict.fromkeys(ROLES) | dict(named) | {keyword: given.get(keyword) for keyword in READING}
    return how | {
        "keep": [name for role, name in named if role == "keep"],
        "id": None if how["id"] is None else str(how["id"]),
        "ignore": list(map(str, as_list(how["ignore"]))),
        "features": [name for names in as_list(given.get("features")) for name in str(names).split(",")],
        "expected_features": list(panel),
    }


def _with_text_ids(values: Any) -> Any:
    """A file's ids are text, whatever pandas made of them."""
    has_ids = isinstance(values, pd.Series) and not isinstance(values.index, pd.RangeIndex)
    return values.set_axis(values.index.astype(str)) if has_ids else values


def _copy(X: Any, how: dict[str, Any], arrays: list[Column]) -> tuple[_core.Data, Any, list[Column]]:
    """The features of `X`, its index, and `arrays` with the columns that `how` names."""
    sheet, index = how["samples"], index_of(X)
    if sheet is not None and not isinstance(sheet, pd.DataFrame):
        raise setting_error("samples", "with a table in memory, give a pandas data frame indexed by sample id")
    names, sheet_names = (list(map(str, column_names(table))) for table in (X, sheet))
    named, features, independent = _core.lay_out(names, sheet_names, how | {"samples": None})
    found = []
    for role, in_sheet, place in named:
        name = (sheet_names if in_sheet else names)[place]
        values = how["samples"].iloc[:, place] if in_sheet else column_at(X, place)
        if role == "id":
            arrays = [(role, name, _in_order(values, index)) for role, name, values in arrays]
            index = pd.Index(values)
        else:
            found.append((role, name, values))
    if index is None and sheet is not None:
        index = sheet.index
    samples = None if index is None else list(map(str, index.tolist()))
    text = set(_text_columns(X)).intersection(features) if names else set()
    numbers = [place for place in features if place not in text] if text else features
    data = to_data(X, samples, numbers if len(numbers) < len(names) else None)
    data.independent = independent
    forced = {*how["features"], *how["expected_features"]}
    for place in sorted(text):
        data.add_column(names[place], as_cells(column_at(X, place), names[place]), names[place] in forced)
    return data, index, arrays + found


def _text_columns(X: Any) -> list[int]:
    """The places of a data frame's columns whose type is no number."""
    kinds = list(X.dtypes if hasattr(X, "dtypes") else X.schema.types)
    first = {kind: place for place, kind in reversed(list(enumerate(kinds)))}
    is_text = {kind: not _is_number(kind, column_at(X, place)) for kind, place in first.items()}
    return [place for place, kind in enumerate(kinds) if is_text[kind]]


def _is_number(kind: Any, column: Any) -> bool:
    # A nullable number may come as objects.
    return column.dtype.kind in "biufc" or getattr(kind, "kind", None) in ("b", "i", "u", "f")


def _in_order(values: Any, index: Any) -> Any:
    """A series that shares the table's `index` is in its order, whichever column has the ids."""
    return values.to_numpy() if isinstance(values, pd.Series) and values.index.equals(index) else values
