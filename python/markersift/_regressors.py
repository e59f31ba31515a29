"""The estimators of a number, and of survival. Survival's `y` is scikit-survival's structured array."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from . import _core
from ._annotations import survival_columns
from ._estimator import estimator
from ._messages import DataError
from ._models import AnyMethod, Forest, Model


class Regressor(RegressorMixin, Model):
    """Predicts a number."""

    _kind: ClassVar[str] = "numeric"

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each sample's number."""
        return self._scores(X)[:, 0]


class Survival(Model):
    """Orders samples by their risk."""

    _kind: ClassVar[str] = "survival"

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each sample's risk score. Higher is worse."""
        return self._scores(X)[:, 0]

    def score(self, X: Any, y: Any) -> float:
        """Harrell's concordance of the risk scores. NaN without an event that another sample outlasts."""
        columns = survival_columns(y)
        return _core.concordance(columns["time"].tolist(), columns["event"].tolist(), self.predict(X).tolist())


@estimator
class RandomForestRegressor(Regressor, Forest):
    """A regression forest on all features, whose values it takes as they are.

    After `fit` it has `feature_importances_` (shares of the fall in squared error), `permutation_importances_` (the
    rise in out-of-bag squared error when a feature is permuted) and `oob_score_` (the out-of-bag R²).
    `max_samples` is the number of samples that each tree draws, or as a float their share.
    """


@estimator
class RandomSurvivalForest(Survival, Forest):
    """A regression forest on the samples' log-rank scores, and on all features as they are.

    It has the importances and `max_samples` of `RandomForestRegressor`. `oob_score_` is the out-of-bag concordance.
    """


@estimator
class PanelRegressor(Regressor, AnyMethod):
    """The panel and the model that `select` gives for a number."""

    regressor: str | None = None

    def predict(self, X: Any, depth: Any = None) -> NDArray[np.float64]:
        """Each sample's number. A data frame needs only the panel's columns; counts need all, or `depth`."""
        return self._scores(X, depth)[:, 0]


@estimator
class PanelSurvival(Survival, AnyMethod):
    """The panel and the model that `select` gives for survival."""

    # `predict_risk` needs the calibration.
    _fixed: ClassVar[dict[str, Any]] = {"bare": False}

    regressor: str | None = None
    horizon: float | None = None

    def predict(self, X: Any, depth: Any = None) -> NDArray[np.float64]:
        """Each sample's risk score. A data frame needs only the panel's columns; counts need all, or `depth`."""
        return self._scores(X, depth)[:, 0]

    def predict_risk(self, X: Any, depth: Any = None) -> NDArray[np.float64]:
        """Each sample's risk of the event by `horizon_`."""
        scores = self._scores(X, depth)
        if self.horizon_ is None:
            raise DataError("no training sample was followed beyond the horizon, so risks are undefined there")
        return scores[:, 1]

    @property
    def horizon_(self) -> float | None:
        """The time by which risks are given, unless that lay beyond the follow-up."""
        return self._model.horizon
