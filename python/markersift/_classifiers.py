"""The scikit-learn classifiers."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _core
from ._estimator import estimator
from ._models import AnyMethod, Forest, Model, PanelModel


@estimator
class Classifier(ClassifierMixin, Model):
    """Gives the core's scores the user's own labels, in scikit-learn's order."""

    balance: str | None = None

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each sample's score for each of `classes_`."""
        return self._scores(X)[:, self._class_places]

    def predict(self, X: Any) -> NDArray[Any]:
        """Each sample's class."""
        return self._likeliest(self.predict_proba(X))

    def _likeliest(self, scores: NDArray[np.float64]) -> NDArray[Any]:
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def _keep_classes(self, labels: NDArray[Any], names: list[str]) -> None:
        # The core orders classes in its own way, and joins spellings of one class.
        spellings, places = np.unique(labels), {_core.level_key(name): place for place, name in enumerate(names)}
        first: dict[int, int] = {}
        for number, spelling in enumerate(spellings.tolist()):
            if (place := places.get(_core.level_key(str(spelling)))) is not None:
                first.setdefault(place, number)
        self.classes_, self._class_places = spellings[list(first.values())], list(first)


@estimator
class RandomForestClassifier(Classifier, Forest):
    """A random forest on all features, whose values it takes as they are.

    After `fit` it has `feature_importances_` (shares of the fall in Gini impurity), `permutation_importances_`
    (the fall in out-of-bag accuracy when a feature is permuted) and `oob_score_` (the out-of-bag accuracy).
    A tree's permutation importances come from at most 1,024 of its out-of-bag samples.

    `max_samples` is the number of samples that each tree draws, or as a float their share. The classes share it
    evenly, and keep their weights. None is a full bootstrap sample, which is also the most.
    """


@estimator
class OnPanel(Classifier, PanelModel):
    """A panel and the classifier on it."""

    classifier: str | None = None
    C: float | None = None
    n_neighbors: int | None = None
    sampler: str | None = None
    filter: str | None = None
    rounds: int | None = None
    originals_only: bool = False
    vote: str | None = None
    size_per_class: int | None = None
    binning: str | None = None
    bins: int | None = None
    threshold: float | None = None

    def predict_proba(self, X: Any, depth: Any = None) -> NDArray[np.float64]:
        """Each sample's score for each of `classes_`. A data frame needs only the panel's columns, in any order.

        A model of sequencing counts needs all columns, or each sample's total count as `depth`.
        """
        return self._scores(X, depth)[:, self._class_places]

    def predict(self, X: Any, depth: Any = None) -> NDArray[Any]:
        """Each sample's class, by `predict_proba`."""
        return self._likeliest(self.predict_proba(X, depth))


@estimator
class IEFS(OnPanel):
    """Iterative ensemble feature selection: a panel and a model for each class against the rest (Yang et al. 2016)."""

    _fixed: ClassVar[dict[str, Any]] = {"method": "iefs"}


@estimator
class PanelClassifier(OnPanel, AnyMethod):
    """The panel and the model that `select` gives, by any method."""

    test: str | None = None
