"""What the estimators share: parameters as the core's options, and scikit-learn's rules for input."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from . import _core
from ._annotations import as_cells, index_of
from ._messages import DataError, Message, spell, tell
from ._options import as_text, document, thread_count
from ._outcomes import columns_of
from ._tables import as_table, column_names, to_data

# The options for which scikit-learn has a name.
KEYWORDS = {
    "label": "y",
    "seed": "random_state",
    "trees": "n_estimators",
    "drop": "step",
    "cost": "C",
    "neighbours": "n_neighbors",
    "threads": "n_jobs",
}
# An estimator's X and y are what its caller has chosen, and its caller validates it.
AS_GIVEN = {"features": "all", "no_validation": True, "bare": True}
# The parameters that are no settings of the core.
OWN = ("n_jobs", "verbose", "any_scale", "align", "max_samples", "outcome")

Class = TypeVar("Class", bound="type[Estimator]")


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
def estimator(cls: Class) -> Class:
    """Makes a class's annotated attributes its parameters, and documents them with the core's help."""
    dataclass(cls, repr=False, eq=False, kw_only=True)
    parameters = [parameter.name for parameter in fields(cls)]
    options = {keyword: option for option, keyword in cls._keywords.items()}
    cls._options = {name: options.get(name, name) for name in parameters if name not in OWN}
    document(cls, cls._keywords, parameters)
    return cls


@estimator
class Estimator(BaseEstimator):
    """A parameter that is None has the command line's default. That goes for `random_state` too."""

    _keywords: ClassVar[dict[str, str]] = KEYWORDS
    # Options that the class settles.
    _fixed: ClassVar[dict[str, Any]] = {}
    # The kind of outcome.
    _kind: ClassVar[str] = "classes"
    # The option behind each parameter.
    _options: ClassVar[dict[str, str]]

    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def _kind_of(self, y: Any) -> str:
        return self._kind

    def _settings(self, kind: str) -> _core.Settings:
        options = {option: getattr(self, name) for name, option in self._options.items()}
        if isinstance(self.random_state, np.random.RandomState):
            options["seed"] = self.random_state.randint(2**31)
        options["classes"] = "all" if kind == "classes" else None
        return _core.Settings(kind, False, as_text({**options, **AS_GIVEN, **self._fixed}))

    def _threads(self) -> int:
        return 1 if self.n_jobs is None else thread_count(self.n_jobs, "n_jobs")

    def _training_data(self, X: Any, y: Any, groups: Any) -> tuple[_core.Settings, _core.Data, NDArray[Any]]:
        """The settings, the core's copy of the data, and the outcomes in its order. Notes the features that were seen.

        `y` and `groups` go by position, since scikit-learn shuffles and renumbers them apart from `X`.
        """
        if y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        kind = self._kind_of(y)
        settings, X = self._settings(kind), as_table(X)
        if 0 in X.shape:
            check_array(X)
        index, names = index_of(X), column_names(X)
        columns = columns_of(y, kind)
        # Resampling repeats ids, and then only their positions tell rows apart.
        has_ids = index is not None and not isinstance(index, pd.RangeIndex) and index.is_unique
        data = to_data(X, list(map(str, index.tolist())) if has_ids else None)
        for role, values in columns.items():
            data.annotate(role, "y", as_cells(values, "y"))
        if groups is not None:
            data.annotate("groups", "groups", as_cells(groups, "groups"))
        self.n_features_in_, self._columns = X.shape[1], names
        self.__dict__.pop("feature_names_in_", None)
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.asarray(names, dtype=object)
        return settings, data, values

    def _tell(self, notes: Iterable[tuple[bool, Message]]) -> None:
        self.notes_ = [spell(message, self._keywords) for _, message in notes]
        tell(notes, self._keywords, quiet=not getattr(self, "verbose", False))


@estimator
class PanelEstimator(Estimator):
    """An estimator that chooses a panel."""

    rule: str | None = None
    fold_vote: str | None = None
    inner_folds: int | None = None
    counts: str | None = None
    log: str | None = None
    gaps: str | None = None
    verbose: bool = False

    def _plan(self, X: Any, y: Any, groups: Any) -> tuple[_core.Plan, NDArray[Any]]:
        settings, data, labels = self._training_data(X, y, groups)
        plan = _core.Plan(data, settings, self._threads())
        self._tell(plan.notes)
        return plan, labels

    def _keep_ranking(self, order: NDArray[np.intp], scores: NDArray[np.float64], size: int) -> None:
        self.ranking_, self.scores_ = np.empty_like(order), np.empty_like(scores)
        self.ranking_[order], self.scores_[order] = np.arange(1, len(order) + 1), scores
        self.support_, self.n_features_ = self.ranking_ <= size, size
