"""`select`, `compare` and `validate`."""

import os
from collections.abc import Mapping
from typing import Any

from joblib import effective_n_jobs

from . import _core
from ._cluster import Work, run_jobs
from ._cohort import read_cohort
from ._input import KEYWORDS, OUTCOME, READING, files, gather, outcome_columns
from ._messages import SettingError, progress_bar, respelled, tell
from ._options import as_list, as_text, document, thread_count
from ._result import Result, Validation

DESIGN = ("groups", "batch", "fold_column", "keep")
DATA = ("model", "X", "depth", "align_on", "signature", *OUTCOME, *DESIGN, *READING)

SHARED_HELP = """
    Parameters
    ----------
    X : array, sparse matrix, pandas, polars or pyarrow table, AnnData, path, or dict of those
        A row a sample and a column a feature, or any file that the command reads. The tables of a dict are joined on
        sample id, and an AnnData's `obs` is its sample sheet.
    y, outcome, time, event : array or column name
        Each sample's class as `y`, or its number as `outcome`, or its `time` with whether the `event` came.
        `y` may also be scikit-survival's structured array.
    groups, batch, fold_column : array or column name
        Each sample's subject, who is never split; its batch; its outer fold.
        Groups are found if a column marks subjects; `groups="none"` takes the samples as independent.
        A pandas series is matched to the samples by its index.
    keep : column names, data frame, dict of arrays or array
        Covariates that are always in the model.
    signature : path, list of paths, or dict of lists of names
        Published lists of features, to score on the same folds.
    samples : data frame or path
        A sample sheet in which column names are looked up first. A path goes with a path as X.
    ignore, id : column names, column name
        Columns to set aside, and the column of sample ids.
    orientation, worksheet : str
        How to read a file.
    measure : str
        Which value to take where a sample has several: in a file as on the command line, and of an AnnData a layer.
    sum_by : column name or names
        Sums an AnnData's cells into a sample for each value of these columns, such as each donor.
    out : path
        A folder to save the result in, checked before the work. `force=True` replaces an earlier result.
    threads : int
        One a core by default, and one a job on a joblib back end. The result does not depend on it.
    quiet : bool
        No progress and no notes. Warnings stay.
"""


def select(X: Any, y: Any = None, **options: Any) -> Result:
    """Finds a panel with one method, scores it by nested cross-validation, and fits its model."""
    with respelled(KEYWORDS):
        return _run("select", X, y, **options)


def compare(X: Any, y: Any = None, **options: Any) -> Result:
    """Scores settings on the same folds, and fits the best. A method's options take lists, which are crossed."""
    with respelled(KEYWORDS):
        return _run("compare", X, y, **options)


for _command in (select, compare):
    _command.__doc__ = f"{_command.__doc__}\n{SHARED_HELP}"
    document(_command, KEYWORDS)


def validate(
    model: Result | str | os.PathLike[str],
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Validation:
    """Scores a locked model on an independent cohort, both as it is given and aligned without its outcomes.

    `model` is what `select` or `compare` returned, its folder, or its `model.json`. The outcomes and the other keywords
    are those of `Result.evaluate`, and `groups`, `out`, `force` and `quiet` those of `select`.
    """
    with respelled(KEYWORDS):
        command = _as_typed("validate", {"model": model, "X": X, "label": y, "groups": groups, **options})
        _, outcome = outcome_columns(y, {role: options.pop(role, None) for role in OUTCOME})
        locked, n_features = _locked(model)
        data, how = read_cohort(locked, n_features, X, outcome | {"groups": groups}, options)
        record = locked.validate(data, how, command)
    tell(record.notes, KEYWORDS, quiet=quiet)
    validation = Validation(record)
    if out is not None:
        validation.save(out, force=force)
    return validation


def _locked(model: Any) -> tuple[_core.Model, int | None]:
    """The model, and the width of its training table if that is known."""
    if isinstance(model, str | os.PathLike):
        return _core.Model.load(model), None
    if not isinstance(model, Result):
        raise SettingError("model: give what select or compare returned, its folder, or its model.json")
    return model._locked()


def _run(
    command: str,
    X: Any,
    y: Any,
    /,
    *,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    threads: int | None = None,
    quiet: bool = False,
    signature: Any = None,
    **keywords: Any,
) -> Result:
    kind, outcome = outcome_columns(y, {role: keywords.pop(role, None) for role in OUTCOME})
    if not outcome and not files(X):
        raise SettingError("y: give each sample's class, or the name of its column; or give outcome, or time and event")
    columns = outcome | {keyword: keywords.pop(keyword, None) for keyword in (*DESIGN, *READING)}
    compares, options = command == "compare", as_text(keywords)
    settings = _core.Settings(kind, compares, options)
    is_spread = effective_n_jobs(None) > 1
    # A back end already runs a job on each of its cores.
    threads = int(is_spread) if threads is None else thread_count(threads, "threads")
    folder = None if out is None else _core.Folder(out, force)

    data = gather(X, columns | {"features": keywords.get("features")})
    _add_signatures(data, signature)
    work = Work(data, kind, compares, options, threads) if is_spread else None
    plan = _core.Plan(data, settings, threads)
    tell(plan.notes, KEYWORDS, quiet=quiet)
    with progress_bar(quiet=quiet) as progress:
        finished = plan.merge(run_jobs(work, plan.n_jobs, progress)) if work else plan.run(threads, progress)
    results, model, markers, (order, scores) = finished
    results.command = _as_typed(command, {"X": X, **columns, **keywords, "signature": signature})
    if folder is not None:
        folder.save(results, model, markers)
    return Result(results, model, markers, (plan.features, order, scores))


def _add_signatures(data: _core.Data, given: Any) -> None:
    if isinstance(given, Mapping):
        for name, features in given.items():
            data.add_signature(str(name), list(map(str, as_list(features))))
    else:
        for path in as_list(given):
            data.read_signature(path)


def _as_typed(command: str, arguments: dict[str, Any]) -> str:
    """The call, for the record. Data is only named."""

    def shown(keyword: str, value: Any) -> str:
        if isinstance(value, os.PathLike):
            return repr(os.fspath(value))
        is_names = isinstance(value, list | tuple) and keyword in ("keep", "ignore")
        is_data = keyword in DATA and not is_names and not isinstance(value, str)
        return f"<{type(value).__name__}>" if is_data else repr(value)

    given = (f"{KEYWORDS.get(key, key)}={shown(key, value)}" for key, value in arguments.items() if value is not None)
    return f"markersift.{command}({', '.join(given)})"
