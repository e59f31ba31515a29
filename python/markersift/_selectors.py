"""A scikit-learn selector for each method."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from ._estimator import KEYWORDS, PanelEstimator, estimator
from ._messages import progress_bar, respelled
from ._outcomes import kind_of


@estimator
class Selector(SelectorMixin, PanelEstimator):
    """Keeps the panel's columns.

    `outcome` is "classes", "numeric" or "survival". By default a structured `y` is survival, one with fractions a
    number, and any other classes.
    """

    _keywords: ClassVar[dict[str, str]] = KEYWORDS | {"size": "n_features_to_select"}

    n_features_to_select: int | None = None
    outcome: str | None = None
    classifier: str | None = None
    regressor: str | None = None
    balance: str | None = None

    def __init_subclass__(cls, method: str | None = None, **others: Any) -> None:
        super().__init_subclass__(**others)
        if method is not None:
            cls._fixed = {"method": method}

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Chooses the panel. Samples with the same value in `groups` are never split.

        Sets `support_`, `n_features_`, `ranking_` (each feature's place, from 1), `scores_` and `notes_`.
        """
        with respelled(self._keywords), progress_bar(quiet=not self.verbose) as progress:
            (order, scores), size = self._plan(X, y, groups)[0].rank(self._threads(), progress)
        self._keep_ranking(order, scores, size)
        return self

    def _kind_of(self, y: Any) -> str:
        return self.outcome or kind_of(y)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


@estimator
class Consensus(Selector, method="consensus"):
    """A consensus of several methods' rankings."""

    n_estimators: int | None = None


@estimator
class Preconditioned(Selector, method="preconditioned"):
    """Selection against the fitted values of a model of all features (Paul et al. 2008)."""

    n_estimators: int | None = None


@estimator
class RFRFE(Selector, method="rf-rfe"):
    """Recursive elimination with random forests, and a vote across folds (Chen et al. 2018)."""

    n_estimators: int | None = None
    step: int | float | str | None = None
    tune_candidates: bool = False


@estimator
class SVMRFE(Selector, method="svm-rfe"):
    """Recursive elimination with linear support vector machines (Guyon et al. 2002)."""

    step: int | float | str | None = None
    C: float | None = None


@estimator
class Discriminant(Selector, method="discriminant"):
    """Forward selection for a shrunken linear discriminant, on standardised values."""


@estimator
class DiscriminantRanks(Selector, method="discriminant-ranks"):
    """The same on rank-normalised values."""


@estimator
class Stability(Selector, method="stability"):
    """Stability selection with a bound on the false discovery rate. It may keep no feature."""

    fdr: float | None = None


@estimator
class Importance(Selector, method="importance"):
    """The mean fall in impurity in one random forest."""

    n_estimators: int | None = None


@estimator
class Boruta(Selector, method="boruta"):
    """A race of the features against their shuffled copies (Kursa and Rudnicki 2010)."""

    n_estimators: int | None = None


@estimator
class ElasticNet(Selector, method="elastic-net"):
    """The order of entry into the elastic-net path (Zou and Hastie 2005)."""

    l1_ratio: float | None = None


@estimator
class Anova(Selector, method="anova"):
    """F tests of each feature alone."""

    test: str | None = None


@estimator
class InformationFilter(Selector):
    """A selector that cuts values into bins."""

    binning: str | None = None
    bins: int | None = None


@estimator
class MutualInformation(InformationFilter, method="mi"):
    """Each feature's mutual information with the class."""


@estimator
class MRMR(InformationFilter, method="mrmr"):
    """Minimum redundancy, maximum relevance (Peng et al. 2005)."""

    window: int | None = None


@estimator
class JMI(InformationFilter, method="jmi"):
    """Joint mutual information (Yang and Moody 1999)."""


@estimator
class FCBF(InformationFilter, method="fcbf"):
    """The fast correlation-based filter (Yu and Liu 2003)."""

    threshold: float | None = None
