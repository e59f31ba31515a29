"""Finds small biomarker panels in wide biological tables, with an honest score.

`select`, `compare` and `validate` mirror the commands. The classes are scikit-learn estimators.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._core import VERSION
from ._messages import DataError, DataWarning, FormatError, MarkersiftError, SettingError

if TYPE_CHECKING:
    from ._classifiers import IEFS, PanelClassifier, RandomForestClassifier
    from ._commands import compare, select, validate
    from ._regressors import PanelRegressor, PanelSurvival, RandomForestRegressor, RandomSurvivalForest
    from ._result import Result, Validation, load
    from ._selectors import (
        FCBF,
        JMI,
        MRMR,
        RFRFE,
        SVMRFE,
        Anova,
        Boruta,
        Consensus,
        Discriminant,
        DiscriminantRanks,
        ElasticNet,
        Importance,
        MutualInformation,
        Preconditioned,
        Stability,
    )

__version__ = VERSION
__all__ = [
    "FCBF",
    "IEFS",
    "JMI",
    "MRMR",
    "RFRFE",
    "SVMRFE",
    "Anova",
    "Boruta",
    "Consensus",
    "DataError",
    "DataWarning",
    "Discriminant",
    "DiscriminantRanks",
    "ElasticNet",
    "FormatError",
    "Importance",
    "MarkersiftError",
    "MutualInformation",
    "PanelClassifier",
    "PanelRegressor",
    "PanelSurvival",
    "Preconditioned",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RandomSurvivalForest",
    "Result",
    "SettingError",
    "Stability",
    "Validation",
    "compare",
    "load",
    "select",
    "validate",
]


def __getattr__(name: str) -> Any:
    # Importing pandas and scikit-learn takes longer than most runs, and the command needs neither.
    if name in __all__:
        for module in ("._result", "._commands", "._selectors", "._classifiers", "._regressors"):
            if found := getattr(import_module(module, __name__), name, None):
                return globals().setdefault(name, found)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
