"""The pipelines that researchers usually put together from scikit-learn."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_selection import f_classif
from sklearn.svm import SVC
from sklearnex.ensemble import RandomForestClassifier

Array = NDArray[Any]


def forest(class_weight: str | None = None) -> Any:
    """scikit-learn's forest, in Intel's faster build."""
    return RandomForestClassifier(n_estimators=500, class_weight=class_weight, n_jobs=1, random_state=0)


def eliminate(X: Array, importances: Callable[[Array], Array], share: float) -> Array:
    """Ranks by dropping a share of the remaining features in each step."""
    alive, dropped = np.arange(X.shape[1]), []
    while len(alive) > 1:
        order = alive[np.argsort(importances(X[:, alive]), kind="stable")]
        count = max(1, int(share * len(alive)))
        dropped += order[:count].tolist()
        alive = np.sort(order[count:])
    return np.array([*alive, *dropped[::-1]])


def f_test(X: Array, y: Array) -> Array:
    """Ranks by the F statistic."""
    return np.argsort(-f_classif(X, y)[0], kind="stable")


def svm_rfe(X: Array, y: Array, share: float = 0.2) -> Array:
    """Ranks as `RFE(SVC(kernel="linear"))` does."""
    svm = SVC(kernel="linear", class_weight="balanced")
    return eliminate(X, lambda part: (svm.fit(part, y).coef_ ** 2).sum(axis=0), share)


def rf_rfe(X: Array, y: Array) -> Array:
    """Ranks by elimination with Gini importance."""
    return eliminate(X, lambda part: forest("balanced").fit(part, y).feature_importances_, 0.2)


def mrmr(X: Array, y: Array) -> Array:
    """The first 50 features by F over mean absolute Pearson correlation. `X` is standardised."""
    relevance, redundancy = f_classif(X, y)[0], np.full(X.shape[1], 1e-3)
    chosen: list[int] = []
    for _ in range(50):
        chosen.append(int(np.argmax(relevance / redundancy)))
        relevance[chosen[-1]] = -1
        redundancy += np.abs(X[:, chosen[-1]] @ X) / len(X)
    return np.array(chosen)
