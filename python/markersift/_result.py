"""What a run found, as data frames, and its model."""

import io
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._annotations import index_of
from ._cohort import read_cohort
from ._input import KEYWORDS, OUTCOME, outcome_columns
from ._messages import SettingError, respelled, spell, tell


@dataclass(frozen=True, repr=False)
class Figure:
    """One figure, which a notebook shows."""

    svg: str
    png: bytes

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as a `.svg` or `.png` file."""
        content = {".svg": self.svg.encode(), ".png": self.png}.get(Path(path).suffix.lower())
        if content is None:
            raise SettingError("path: end it in .svg or .png")
        Path(path).write_bytes(content)

    def _repr_svg_(self) -> str:
        return self.svg


class Record:
    """What a `results.json` holds."""

    _results: _core.Results | _core.Validation

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of `results.json`."""
        return dict(json.loads(self._results.json()))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row a held-out sample, in each repeat of a cross-validation. Empty without validation."""
        return pd.DataFrame(dict(self._results.predictions()))

    @property
    def warnings(self) -> list[str]:
        """Reasons for doubt."""
        return [spell(message, KEYWORDS) for is_warning, message in self._results.notes if is_warning]

    @property
    def notes(self) -> list[str]:
        """Choices that were made for you."""
        return [spell(message, KEYWORDS) for is_warning, message in self._results.notes if not is_warning]

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Each figure of the report, by the name of its file."""
        return {name: Figure(svg, png) for name, svg, png in self._results.images()}

    def __repr__(self) -> str:
        return spell(self._results.summary(), KEYWORDS)

    def _repr_html_(self) -> str:
        return self._results.html()


class Result(Record):
    """What `select`, `compare` and `load` return. Its tables are those of the command's files."""

    _results: _core.Results

    def __init__(
        self,
        results: _core.Results,
        model: _core.Model | None,
        markers: bytes | None = None,
        ranking: tuple[list[str], NDArray[np.intp], NDArray[np.float64]] | None = None,
    ) -> None:
        self._results, self._model, self._markers, self._ranking = results, model, markers, ranking

    @cached_property
    def panel(self) -> pd.DataFrame:
        """A row a feature of the panel, best first. For `compare`, that of the best setting."""
        return pd.DataFrame(dict(self._results.panel()))

    @cached_property
    def markers(self) -> pd.DataFrame:
        """Every feature's own effect with its interval, `p` and `q`. Empty for a bare run."""
        if self._markers is None:
            return pd.DataFrame()
        words = dict.fromkeys(["feature", "marks"], str)
        return pd.read_csv(io.BytesIO(self._markers), sep="\t", dtype=words, keep_default_na=False, na_values=[""])

    @cached_property
    def formula(self) -> pd.DataFrame:
        """A linear model's terms and coefficients, in the units of the table. Empty for another model."""
        return pd.DataFrame(dict(self._results.formula()))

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

    def predict(self, X: Any, **options: Any) -> pd.DataFrame:
        """A row for each sample of a new cohort: `predicted` and any classes' scores, or `risk_score` for survival.

        Features and covariates are matched by name, and `X` needs no others. It is read as in `select`, with
        `samples`, `keep`, `ignore`, `id`, `orientation`, `worksheet`, `measure` and `sum_by`; of several
        tables it needs those that the panel uses. A model of sequencing counts needs the
        whole table, or each sample's total count as `depth`. With `absent="zero"` a feature that it lacks had no reads,
        and with `ct=True` the values are qPCR cycles. Each `risk_CLASS` is for the model's prevalence, or `prevalence`.

        A cohort whose shift would bias the predictions is refused. `align="cohort"` maps it onto the training values,
        `align_on="COLUMN=CLASS"` or `align_on=(labels, CLASS)` does so by the samples of one class, and
        `any_scale=True` takes it as it is.
        """
        with respelled(KEYWORDS):
            model, n_features = self._locked()
            table, notes = model.predict(*read_cohort(model, n_features, X, {}, options))
        tell(notes, KEYWORDS, quiet=True)
        return pd.DataFrame(dict(table), index=index_of(X))

    def evaluate(self, X: Any, y: Any = None, **options: Any) -> pd.DataFrame:
        """The model's `performance` on a new cohort whose outcomes are known. `markersift.validate` tells more.

        They are `y`, or `outcome`, or `time` with `event` and any `event_value`. The other keywords are those of
        `predict`.
        """
        with respelled(KEYWORDS):
            _, outcome = outcome_columns(y, {role: options.pop(role, None) for role in OUTCOME})
            model, n_features = self._locked()
            performance, notes = model.evaluate(*read_cohort(model, n_features, X, outcome, options))
        tell(notes, KEYWORDS, quiet=True)
        return _by_metric(performance)

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the files that the command writes. `force=True` replaces an earlier result."""
        with respelled(KEYWORDS):
            _core.Folder(folder, force).save(self._results, self._model, self._markers)

    def _locked(self) -> tuple[_core.Model, int]:
        """The model, and the width of its training table."""
        if self._model is None:
            raise SettingError("there is no model: the panel is empty, or this is a comparison of release 0.1.0")
        return self._model, self.record["input"]["n_features"]


class Validation(Record):
    """What `validate` returns: a model's scores on an independent cohort."""

    _results: _core.Validation

    def __init__(self, results: _core.Validation) -> None:
        self._results = results
        # Each has a row a metric, as a result's `performance` has, or is empty. The first is the one that leads.
        self.performance, self.as_given, self.aligned, self.discovery = map(_by_metric, results.performances())

    @cached_property
    def markers(self) -> pd.DataFrame:
        """A row a feature of the panel: its shift, its effect, and whether that replicated."""
        return pd.DataFrame(dict(self._results.markers()))

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the files that the command writes. `force=True` replaces an earlier validation."""
        with respelled(KEYWORDS):
            self._results.save(folder, force)


def load(folder: str | os.PathLike[str]) -> Any:
    """Reads a `Result` or a `Validation` from its folder, whether Python or the command wrote it."""
    if validation := _core.Validation.load(folder):
        return Validation(validation)
    results, path = _core.Results.load(folder), Path(folder)
    path = path.parent if path.is_file() else path
    markers = (path / "markers.tsv").read_bytes() if (path / "markers.tsv").exists() else None
    return Result(results, _core.Model.load(path) if results.has_panel else None, markers)


def _by_metric(columns: list[tuple[str, list[Any]]]) -> pd.DataFrame:
    return pd.DataFrame(dict(columns)).set_index("metric").rename_axis(None)
