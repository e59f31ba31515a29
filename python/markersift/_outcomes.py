"""scikit-learn's and scikit-survival's `y` as the core's columns."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import column_or_1d

from ._annotations import is_survival, survival_columns
from ._messages import DataError


def kind_of(y: Any) -> str:
    """Survival for a structured array, a number if `y` has fractions, and otherwise classes."""
    if is_survival(y):
        return "survival"
    values = np.asarray(y)
    has_fractions = values.dtype.kind == "f" and np.isfinite(values).all() and type_of_target(values) == "continuous"
    return "numeric" if has_fractions else "classes"


def columns_of(y: Any, kind: str) -> dict[str, NDArray[Any]]:
    """The column or columns of `y`, by the option that would name each."""
    if kind == "survival":
        return survival_columns(y)
    values = np.asarray(y)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    # scikit-learn's check takes as long as a small forest, and whole numbers and words pass it anyway.
    if values.dtype.kind not in "biuU":
        if n_missing := np.count_nonzero(pd.isna(values)):
            raise DataError(f"Input y contains NaN for {n_missing} of the samples; leave them out")
        if kind == "classes" and not all(isinstance(label, str) for label in values):
            check_classification_targets(values)
    return {"label": values} if kind == "classes" else {"outcome": check_array(values, ensure_2d=False, dtype=float)}
