"""A new cohort, and how a model is to take it."""

from typing import Any

from . import _core
from ._cells import is_anndata
from ._input import READING, files, gather
from ._messages import DataError, SettingError, setting_error
from ._options import as_list
from ._tables import as_table, is_frame, is_several

COLUMNS = ("depth", "groups", "keep", *READING)
# With their defaults.
TAKING = {"any_scale": False, "ct": False} | dict.fromkeys(["align", "align_on", "absent", "prevalence", "event_value"])


def taking(**keywords: Any) -> dict[str, Any]:
    """The core's options for taking a cohort."""
    how = TAKING | keywords
    words = {name: None if how[name] is None else str(how[name]) for name in ("align", "absent")}
    switches = {name: bool(how[name]) for name in ("any_scale", "ct")}
    return how | words | switches | {"event_value": list(map(str, as_list(how["event_value"])))}


def read_cohort(
    model: _core.Model, n_features: int | None, X: Any, known: dict[str, Any], keywords: dict[str, Any]
) -> tuple[_core.Data, dict[str, Any]]:
    """The data with the columns that are `known` by role, and how to take them. The model had `n_features`."""
    if unknown := sorted(set(keywords) - {*COLUMNS, *TAKING}):
        raise SettingError(f"{unknown[0]}: there is no such option; use {', '.join([*TAKING, *COLUMNS])}")
    has_names = files(X) or is_several(X) or is_frame(X) or is_anndata(X)
    if not has_names and n_features not in (None, as_table(X).shape[1]):
        raise DataError(f"X has no column names, so it needs all {n_features} features in their first order")
    how = taking(**{name: keywords[name] for name in TAKING if name in keywords})
    column = None
    if how["align_on"] is not None:
        column, own = _column_and_class(how["align_on"])
        how["align_on"] = f"={own}"
    # A sample's depth may be told from all features, and a validation aligns.
    aligns = how["align"] or how["align_on"] or "groups" in known
    is_whole = bool(aligns or (model.takes_counts and keywords.get("depth") is None))
    given = {**known, "keep": model.covariates, **keywords, "align_on": column}
    return gather(X, given, model.expected, whole=is_whole), how


def _column_and_class(given: Any) -> tuple[Any, Any]:
    sides = [side.strip() for side in given.split("=", 1)] if isinstance(given, str) else as_list(given)
    if len(sides) != 2:
        raise setting_error("align-on", 'write it as "COLUMN=CLASS", or as (each sample\'s class, CLASS)')
    return sides[0], sides[1]
