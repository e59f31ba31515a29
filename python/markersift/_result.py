"""What a run found, as data frames, and its model."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._annotations import index_of
from ._input import KEYWORDS, OUTCOME, READING, gather, outcome_columns
from ._messages import DataError, SettingError, respelled, spell, tell
from ._options import as_list
from ._tables import as_table, is_frame


class Result:
    """What `select`, `compare` and `load` return. Its tables are those of the command's files."""

    def __init__(
        self,
        results: _core.Results,
        model: _core.Model | None,
        ranking: tuple[list[str], NDArray[np.intp], NDArray[np.float64]] | None = None,
    ) -> None:
        self._results, self._model, self._ranking = results, model, ranking

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of `results.json`."""
        return dict(json.loads(self._results.json()))

    @cached_property
    def panel(self) -> pd.DataFrame:
        """A row a feature of the panel, best first. For `compare`, that of the best setting."""
        return pd.DataFrame(dict(self._results.panel()))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The out-of-fold predictions: a row for each sample in each repeat. Empty without validation."""
        return pd.DataFrame(dict(self._results.predictions()))

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each setting and baseline of `compare`, best first. Empty for `select`."""
        return pd.DataFrame(dict(self._results.comparison())) if self._results.compares else pd.DataFrame()

    @cached_property
    def performance(self) -> pd.DataFrame:
        """A row a metric, with its `estimate` and the interval from `low` to `high`. Empty without validation."""
        return _by_metric(self._results.performance())

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Every feature with the method's score, best first. It is not saved."""
        if self._ranking is None:
            return pd.DataFrame(columns=["feature", "score"])
        names, order, scores = self._ranking
        return pd.DataFrame({"feature": [names[column] for column in order], "score": scores})

    @property
    def warnings(self) -> list[str]:
        """Reasons for doubt."""
        return [spell(message, KEYWORDS) for is_warning, message in self._results.notes if is_warning]

    @property
    def notes(self) -> list[str]:
        """Choices that were made for you."""
        return [spell(message, KEYWORDS) for is_warning, message in self._results.notes if not is_warning]

    def predict(self, X: Any, *, any_scale: bool = False, **columns: Any) -> pd.DataFrame:
        """A row for each sample of a new cohort: `predicted` and any classes' scores, or `risk_score` for survival.

        Features and covariates are matched by name, and `X` needs no others. It is read as in `select`, with
        `samples`, `keep`, `ignore`, `id`, `orientation` and `worksheet`. A model of sequencing counts needs the
        whole table, or each sample's total count as `depth`. `any_scale=True` accepts values on another scale.
        """
        with respelled(KEYWORDS):
            model, data = self._cohort(X, {}, columns)
            table, notes = model.predict(data, any_scale)
        tell(notes, KEYWORDS, quiet=True)
        return pd.DataFrame(dict(table), index=index_of(X))

    def evaluate(
        self, X: Any, y: Any = None, *, event_value: Any = None, any_scale: bool = False, **columns: Any
    ) -> pd.DataFrame:
        """The model's `performance` on a new cohort whose outcomes are known.

        They are `y`, or `outcome`, or `time` with `event`. The other keywords are those of `predict`.
        """
        with respelled(KEYWORDS):
            _, outcome = outcome_columns(y, {role: columns.pop(role, None) for role in OUTCOME})
            model, data = self._cohort(X, outcome, columns)
            performance, notes = model.evaluate(data, any_scale, list(map(str, as_list(event_value))))
        tell(notes, KEYWORDS, quiet=True)
        return _by_metric(performance)

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the files that the command writes. `force=True` replaces an earlier result."""
        with respelled(KEYWORDS):
            _core.Folder(folder, force).save(self._results, self._model)

    def _cohort(self, X: Any, outcome: dict[str, Any], columns: dict[str, Any]) -> tuple[_core.Model, _core.Data]:
        if (model := self._model) is None:
            raise SettingError("a comparison of release 0.1.0 has no model; run it again")
        if unknown := sorted(set(columns) - {"depth", "keep", *READING}):
            raise SettingError(f"{unknown[0]}: there is no such option; use depth, keep, {', '.join(READING)}")
        is_path, n_features = isinstance(X, str | os.PathLike), self.record["input"]["n_features"]
        if not (is_path or is_frame(X)) and as_table(X).shape[1] != n_features:
            raise DataError(f"X has no column names, so it needs all {n_features} features in their first order")
        # A sample's depth may be summed over all features.
        is_summed = model.takes_counts and columns.get("depth") is None and not is_path
        given = {**outcome, "keep": model.covariates, **columns}
        return model, gather(X, given, () if is_summed else model.features)

    def __repr__(self) -> str:
        return spell(self._results.summary(), KEYWORDS)

    def _repr_html_(self) -> str:
        return self._results.html()


def load(folder: str | os.PathLike[str]) -> Result:
    """Reads the folder of a result, whether Python or the command wrote it."""
    results, path = _core.Results.load(folder), Path(folder)
    return Result(results, _core.Model.load(path.parent if path.is_file() else path) if results.has_panel else None)


def _by_metric(columns: list[tuple[str, list[Any]]]) -> pd.DataFrame:
    return pd.DataFrame(dict(columns)).set_index("metric").rename_axis(None)
