"""The data of a command: a file or a table in memory, with columns given by name or as arrays."""

import difflib
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._annotations import aligned, as_cells, index_of
from ._messages import SettingError
from ._options import as_list
from ._tables import as_table, column_names, is_frame, to_data

# The options that have another name in Python.
KEYWORDS = {"label": "y"}
ROLES = ("label", "groups", "batch", "fold_column", "depth")
# The keywords that say how to read the data.
READING = ("samples", "ignore", "id", "orientation", "worksheet")

Column = tuple[str, str, Any]
"""A column's role and name, and its values unless they are to be looked up."""


def gather(X: Any, given: Mapping[str, Any], *, labelled: bool, panel: Sequence[str] = ()) -> _core.Data:
    """Reads or copies `X`. `given` has any of `ROLES`, `READING` and `keep`. A model passes its `panel`."""
    columns = [_column(role, given[role]) for role in ROLES if given.get(role) is not None]
    columns += _covariates(given.get("keep"))
    has_labels = given.get("label") is not None
    if isinstance(X, str | os.PathLike):
        data = _read(X, given, columns, panel, needs_labels=labelled and not has_labels)
        columns = [(role, name, _with_text_ids(values)) for role, name, values in columns if values is not None]
        index = pd.Index(data.samples) if columns else None
    elif labelled and not has_labels:
        raise SettingError("y: give each sample's class, or the name of the column that has it")
    else:
        data, index, columns = _copy(as_table(X), given, columns, panel)
    for role, name, values in columns:
        values = aligned(values, index, KEYWORDS.get(role, role))
        if role == "depth":
            data.depths = np.asarray(values, dtype=float).ravel().tolist()
        else:
            data.annotate(role, name, as_cells(values, KEYWORDS.get(role, role)))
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


def _with_text_ids(values: Any) -> Any:
    """A file's ids are text, whatever pandas made of them."""
    has_ids = isinstance(values, pd.Series) and not isinstance(values.index, pd.RangeIndex)
    return values.set_axis(values.index.astype(str)) if has_ids else values


def _read(
    path: Any, given: Mapping[str, Any], columns: list[Column], panel: Sequence[str], *, needs_labels: bool
) -> _core.Data:
    if is_frame(given.get("samples")):
        raise SettingError("samples: with a file as X, give the sheet's path, or its columns as arrays")
    named = [(role, name) for role, name, values in columns if values is None]
    how = dict.fromkeys(ROLES) | dict(named) | {keyword: given.get(keyword) for keyword in READING}
    keep = [name for role, name in named if role == "keep"]
    lists = {"keep": keep, "ignore": as_list(given.get("ignore")), "expected_features": list(panel)}
    return _core.Data.read(path, how | lists, needs_labels)


def _copy(
    X: Any, given: Mapping[str, Any], columns: list[Column], panel: Sequence[str]
) -> tuple[_core.Data, Any, list[Column]]:
    """The features of `X`, its index, and `columns` with the named ones looked up."""
    for keyword in ("orientation", "worksheet"):
        if given.get(keyword) is not None:
            raise SettingError(f"{keyword}: it applies to a file; a table in memory has a row a sample")
    sheet = given.get("samples")
    if sheet is not None and not isinstance(sheet, pd.DataFrame):
        raise SettingError("samples: with a table in memory, give a pandas data frame indexed by sample id")
    names, aside = column_names(X), set()

    def look_up(keyword: str, name: Any, sheet: Any = None) -> Any:
        aside.add(name)
        if name in column_names(sheet):
            return sheet[name]
        if name in names:
            return np.asarray(X[name])
        close = difflib.get_close_matches(str(name), map(str, column_names(sheet) + names), 1)
        hint = f' (did you mean "{close[0]}"?)' if close else ""
        raise SettingError(f'{KEYWORDS.get(keyword, keyword)}: there is no column "{name}"{hint}')

    for name in as_list(given.get("ignore")):
        look_up("ignore", name)
    index = index_of(X)
    if given.get("id") is not None:
        columns = [(role, name, _in_order(values, index)) for role, name, values in columns]
        index = pd.Index(look_up("id", given["id"]))
    found = [(role, name, look_up(role, name, sheet) if values is None else values) for role, name, values in columns]
    if index is None and sheet is not None:
        index = sheet.index
    features = (_panel_columns(names, panel) or None) if panel else None
    if features is None and not aside.isdisjoint(names):
        features = [place for place, name in enumerate(names) if name not in aside]
    samples = None if index is None else list(map(str, index.tolist()))
    return to_data(X, samples, features), index, found


def _in_order(values: Any, index: Any) -> Any:
    """A series that shares the table's `index` is in its order, whichever column has the ids."""
    return values.to_numpy() if isinstance(values, pd.Series) and values.index.equals(index) else values


def _panel_columns(names: list[Any], panel: Sequence[str]) -> list[int]:
    """The places of what may be the panel's features. The core matches them, and names those that are absent."""
    # The second feature called TP53 is TP53#2.
    wanted = {form.casefold() for name in panel for form in (name, name.rpartition("#")[0] or name)}
    return [place for place, name in enumerate(names) if str(name).casefold() in wanted]
