"""What the estimators that predict share, whatever the outcome: a forest on all features, and a panel's model."""

from dataclasses import field
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._annotations import by_position
from ._cohort import taking
from ._estimator import Estimator, PanelEstimator, estimator
from ._input import gather
from ._messages import DataError, progress_bar, respelled, setting_error, tell
from ._tables import as_table, column_names, is_frame, to_data


class Model(Estimator):
    """An estimator that predicts."""

    def _scores(self, X: Any) -> NDArray[np.float64]:
        """The core's scores, a row a sample."""
        raise NotImplementedError

    def _keep_classes(self, labels: NDArray[Any], names: list[str]) -> None:
        """Only a classifier has any."""

    def _is_named(self, X: Any) -> bool:
        """Whether the columns of `X` are to be matched by name. If not, it must have as many as in `fit`."""
        check_is_fitted(self, "_model")
        if is_frame(X) and self._columns:
            return True
        validate_data(self, X, reset=False, skip_check_array=True)
        return False


@estimator
class Forest(Model):
    """A random forest on all features, whose values it takes as they are."""

    _fixed: ClassVar[dict[str, Any]] = {"method": "rf-rfe", "counts": "no", "gaps": "median"}

    n_estimators: int | None = field(default=None, kw_only=False)
    max_samples: int | float | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Grows the forest. Samples with the same value in `groups` are in or out of a bag together."""
        with respelled(self._keywords):
            settings, data, labels = self._training_data(X, y, groups)
            if self._columns and not hasattr(self, "feature_names_in_"):
                # Names settle the random draws, and numbered columns have none, as an array's have none.
                data.features = [f"x{column}" for column in range(self.n_features_in_)]
            grown = _core.grow_forest(data, settings, self._draws(len(labels)), self._threads())
        self._model, names, self.feature_importances_, self.permutation_importances_, self.oob_score_, notes = grown
        self._tell(notes)
        self._keep_classes(labels, names)
        return self

    def _scores(self, X: Any) -> NDArray[np.float64]:
        X = as_table(X)
        columns = self._find_columns(column_names(X)) if self._is_named(X) else None
        return self._model.scores(to_data(X, None, columns), self._threads())

    def _draws(self, n_samples: int) -> int | None:
        if (given := self.max_samples) is None:
            return None
        if not (isinstance(given, Real) and 0 < given < np.inf):
            raise setting_error("max-samples", "use a number of samples, a share such as 0.5, or None")
        return max(1, min(n_samples, int(given if isinstance(given, Integral) else given * n_samples)))

    def _find_columns(self, names: list[Any]) -> list[int] | None:
        if names == self._columns:
            return None
        places = {name: place for place, name in enumerate(_core.unique_names(list(map(str, names))))}
        wanted = _core.unique_names(list(map(str, self._columns)))
        if absent := [name for name in wanted if name not in places]:
            raise DataError(f"X lacks {len(absent)} of the forest's features, such as {absent[:8]}")
        return [places[name] for name in wanted]


@estimator
class PanelModel(Model, PanelEstimator):
    """A panel and the model on it."""

    size: int | None = None
    n_estimators: int | None = None
    window: int | None = None
    portable: bool = False
    reference: Any = None
    ct: bool = False
    align: str | None = None
    any_scale: bool = False

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Chooses the panel and fits its model. Samples with the same value in `groups` are never split.

        Sets `panel_` (the panel's table), and what a selector's `fit` sets.
        """
        with respelled(self._keywords), progress_bar(quiet=not self.verbose) as progress:
            plan, labels = self._plan(X, y, groups)
            results, model, _, (order, scores) = plan.run(self._threads(), progress)
        if model is None:
            raise DataError("no feature passed the bound on false discoveries, so there is no model")
        self._model, self._features = model, plan.features
        self.panel_ = pd.DataFrame(dict(results.panel()))
        self._keep_ranking(order, scores, len(self.panel_))
        self._keep_classes(labels, model.classes)
        return self

    def _scores(self, X: Any, depth: Any = None) -> NDArray[np.float64]:
        X = as_table(X)
        is_named = self._is_named(X)
        with respelled(self._keywords):
            is_summed = self.align or (self._model.takes_counts and depth is None)
            data = gather(X, {"depth": by_position(depth)}, self._model.expected, whole=bool(is_summed) or not is_named)
            if not is_named:
                data.features = self._features
            how = taking(any_scale=self.any_scale, align=self.align)
            scores, notes = self._model.scores(data, how, self._threads())
        tell(notes, self._keywords, quiet=not self.verbose)
        return scores

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The panel's features, in the order of the columns."""
        return np.asarray(OneToOneFeatureMixin.get_feature_names_out(self, input_features)[self.support_])


@estimator
class AnyMethod(PanelModel):
    """The same, by any method."""

    method: str | None = None
    step: int | float | str | None = None
    tune_candidates: bool = False
    l1_ratio: float | None = None
    fdr: float | None = None
