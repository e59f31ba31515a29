"""The data of a command: files or tables in memory, with columns given by name or as arrays."""

import os
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._annotations import aligned, as_cells, by_position, for_each_sample, index_of, is_survival, survival_columns
from ._cells import is_anndata, summed, unpack, with_sheet
from ._messages import DataError, SettingError, setting_error
from ._options import as_list
from ._tables import NamedMatrix, as_table, column_at, column_names, is_frame, is_several, to_data

# The options that have another name in Python.
KEYWORDS = {"label": "y"}
OUTCOME = ("label", "outcome", "time", "event")
ROLES = (*OUTCOME, "groups", "batch", "fold_column", "depth", "align_on")
# The keywords that say how to read the data.
READING = ("samples", "ignore", "id", "orientation", "worksheet", "measure", "sum_by")

Column = tuple[str, str, Any]
"""A column's role and name, and its values unless they are to be looked up."""
Expected = Mapping[str, Any]
"""What a model looks for in a cohort."""
NOTHING: Expected = {"expected_features": [], "expected_tables": [], "expected_measure": None}


def outcome_columns(y: Any, keywords: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The kind of outcome, and its columns by role. They are `y`, which may hold survival, or among `keywords`."""
    columns = {role: keywords[role] for role in OUTCOME if keywords.get(role) is not None}
    of_y = {} if y is None else survival_columns(y) if is_survival(y) else {"label": y}
    if twice := columns.keys() & of_y.keys():
        raise SettingError(f"{min(twice)}: y gives it too; give one of them")
    columns |= of_y
    named = [(role, given if isinstance(given, str) else role, None) for role, given in columns.items()]
    return _core.outcome_kind(_reading({}, named, NOTHING)), columns


def files(X: Any) -> list[tuple[str | None, Any]]:
    """The paths that `X` is or holds, each with its name if it has one."""
    each = X.items() if is_several(X) else ((None, own) for own in (X if isinstance(X, list | tuple) else [X]))
    paths = list(takewhile(lambda named: isinstance(named[1], str | os.PathLike), each))
    if paths and isinstance(X, Mapping | list | tuple) and len(paths) < len(X):
        raise DataError("X holds both paths and tables; give one kind")
    return [(None if name is None else str(name), path) for name, path in paths]


def gather(X: Any, given: Mapping[str, Any], expected: Expected = NOTHING, *, whole: bool = False) -> _core.Data:
    """Reads or copies `X`. `given` has any of `ROLES`, `READING` and `keep`.

    Of a table in memory only the features that a model has `expected` are copied, unless it is wanted `whole`.
    """
    columns = [_column(role, given[role]) for role in ROLES if given.get(role) is not None]
    columns += _covariates(given.get("keep"))
    if is_anndata(X) and given.get("sum_by") is not None:
        X, columns = _in_obs(X, columns)
    how, arrays = _reading(given, columns, expected), [column for column in columns if column[2] is not None]
    if how["sum_by"] is not None and not any(map(is_anndata, X.values() if is_several(X) else [X])):
        raise setting_error("sum-by", "it applies to the cells of an AnnData")
    of_each = how | {"expected_features": []} if whole else how
    if paths := files(X):
        if is_frame(how["samples"]):
            raise setting_error("samples", "with a file as X, give the sheet's path, or its columns as arrays")
        data = _core.Data.read(paths, how)
        arrays = [(role, name, _with_text_ids(values)) for role, name, values in arrays]
        index = pd.Index(data.samples) if arrays else None
        if len(paths) > 1:
            _check_have_ids(arrays)
    elif is_several(X) or how["expected_tables"]:
        data, index, arrays = _join(X if is_several(X) else {"X": X}, how, of_each, arrays)
    else:
        data, index, arrays = _copy(*_in_memory(X, of_each), arrays)
    _annotate(data, index, arrays)
    return data


def _annotate(data: _core.Data, index: Any, arrays: list[Column]) -> None:
    for role, name, values in arrays:
        keyword = KEYWORDS.get(role, role)
        data.annotate(role.replace("_", "-"), name, as_cells(aligned(values, index, keyword), keyword))


def _in_obs(X: Any, columns: list[Column]) -> tuple[Any, list[Column]]:
    """The AnnData with any of `columns` that have a value for each cell, which are then known by name."""
    of_cells = {name: values for _, name, values in columns if values is not None and len(values) == X.n_obs}
    obs = X.obs.assign(**{name: by_position(aligned(values, X.obs_names, name)) for name, values in of_cells.items()})
    known = [(role, name, None if name in of_cells else values) for role, name, values in columns]
    return (type(X)(X.X, obs=obs, var=X.var, layers=dict(X.layers)) if of_cells else X), known


def _in_memory(X: Any, how: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """`X` as a table, and how to read that."""
    if not is_anndata(X):
        return as_table(X), how
    table, obs, sheet = *unpack(X, how["measure"]), how["samples"]
    if sheet is not None and not isinstance(sheet, pd.DataFrame):
        raise setting_error("samples", "with an AnnData, give a pandas data frame indexed by cell or by donor")
    is_of_cells = sheet is not None and (how["sum_by"] is None or obs.index.isin(sheet.index).any())
    obs = with_sheet(obs, sheet) if is_of_cells else obs
    if how["sum_by"] is not None:
        named = [*(how[role] for role in ROLES if how[role] is not None), *how["keep"]]
        table, obs = summed(table, obs, list(map(str, as_list(how["sum_by"]))), named)
        obs = obs if is_of_cells or sheet is None else with_sheet(obs, sheet)
    return table, how | {"samples": obs, "measure": None}


def _join(
    X: Mapping[Any, Any], how: dict[str, Any], of_each: dict[str, Any], arrays: list[Column]
) -> tuple[_core.Data, Any, list[Column]]:
    """As `_copy`, for named tables."""
    of_frames = of_each | {"measure": None} if any(map(is_anndata, X.values())) else of_each
    tables = {str(name): _in_memory(own, of_each if is_anndata(own) else of_frames) for name, own in X.items()}
    if not tables:
        raise DataError("X holds no table")
    sheets = [own["samples"] for _, own in tables.values()]
    names = {
        str(name): None for table in (*sheets, *(own for own, _ in tables.values())) for name in column_names(table)
    }
    # This refuses a column that no table has.
    _core.lay_out(list(names), [], how | {"samples": None, "measure": None}, False)
    parts, indexes = [], []
    for name, (table, own) in tables.items():
        data, index, columns = _copy(table, own, [], among_others=True)
        _annotate(data, index, columns)
        parts.append((name, data))
        indexes.append(pd.RangeIndex(table.shape[0]) if index is None else index)
    if all(index.equals(indexes[0]) for index in indexes):
        return _core.Data.join(parts, how | {"samples": None}), index, arrays
    if any(isinstance(index, pd.RangeIndex) for index in indexes):
        raise DataError("the tables have different rows, and one only numbers them; index each by its sample ids")
    _check_have_ids(arrays)
    data = _core.Data.join(parts, how | {"samples": None})
    return data, pd.Index(data.samples), [(role, name, _with_text_ids(values)) for role, name, values in arrays]


def _check_have_ids(arrays: list[Column]) -> None:
    for role, _, values in arrays:
        if not isinstance(values, pd.Series):
            raise setting_error(role, "these tables are joined on sample id, so give a series that is indexed by it")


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


def _reading(given: Mapping[str, Any], columns: Sequence[Column], expected: Expected) -> dict[str, Any]:
    """The core's options for reading."""
    named = [(role, name) for role, name, values in columns if values is None]
    how = dict.fromkeys(ROLES) | dict(named) | {keyword: given.get(keyword) for keyword in READING}
    return how | {
        "keep": [name for role, name in named if role == "keep"],
        "id": None if how["id"] is None else str(how["id"]),
        "ignore": list(map(str, as_list(how["ignore"]))),
        "features": [name for names in as_list(given.get("features")) for name in str(names).split(",")],
        **expected,
    }


def _with_text_ids(values: Any) -> Any:
    """A file's ids are text, whatever pandas made of them."""
    has_ids = isinstance(values, pd.Series) and not isinstance(values.index, pd.RangeIndex)
    return values.set_axis(values.index.astype(str)) if has_ids else values


def _copy(
    X: Any, how: dict[str, Any], arrays: list[Column], *, among_others: bool = False
) -> tuple[_core.Data, Any, list[Column]]:
    """The features of `X`, its index, and `arrays` with the columns that `how` names."""
    sheet, index = how["samples"], index_of(X)
    if sheet is not None and not isinstance(sheet, pd.DataFrame):
        raise setting_error("samples", "with a table in memory, give a pandas data frame indexed by sample id")
    if sheet is not None and how["id"] is None:
        sheet = for_each_sample(sheet, index)
    names, sheet_names = (list(map(str, column_names(table))) for table in (X, sheet))
    named, features, independent = _core.lay_out(names, sheet_names, how | {"samples": None}, among_others)
    found = []
    for role, in_sheet, place in named:
        name = (sheet_names if in_sheet else names)[place]
        values = sheet.iloc[:, place] if in_sheet else column_at(X, place)
        if role == "id":
            arrays = [(role, name, _in_order(values, index)) for role, name, values in arrays]
            index = pd.Index(values)
        else:
            found.append((role, name, values))
    if index is None and sheet is not None:
        index = sheet.index
    samples = None if index is None else list(map(str, index.tolist()))
    text = set(_text_columns(X)).intersection(features) if names and not isinstance(X, NamedMatrix) else set()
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
