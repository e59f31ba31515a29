"""Balanced accuracy of our default and of the usual pipelines, on the same folds: 5 stratified folds, twice."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from common import Table, arguments, header, load, row
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

SETS = (
    "all_aml_4 lung gcm_1363 all_yeoh_2526 cppsite3 colon_alon srbct_khan cns_pomeroy tox171 cervical_mirna_counts "
    "crohn_microbiome gastric_metabolomics"
)
SIZES = [10, 20, 50]

# A column's name, and a value for it from one repeat.
Scores = Iterator[tuple[str, float]]


def ours(table: Table, folds: pd.Series) -> Scores:
    """The default at each size, and with the size left to it."""
    import markersift

    # The usual pipelines learn from near-copies too.
    options: dict[str, Any] = {"fold_column": folds, "groups": "none", "quiet": True}
    fixed = markersift.compare(*table, size=SIZES, **options).comparison.dropna(subset="size")
    for size, score in sorted(zip(fixed["size"], fixed["balanced_accuracy"], strict=True)):
        yield f"default, {size:.0f}", 100 * score
    free = markersift.select(*table, **options)
    yield "default, own size", 100 * free.record["performance"]["balanced_accuracy"]["estimate"]
    yield "own size", float(len(free.panel))


def usual(table: Table, folds: pd.Series) -> Scores:
    """Each usual pipeline at each size."""
    from usual import f_test, forest, mrmr, rf_rfe, svm_rfe

    X, y = table[0].to_numpy(), table[1].to_numpy()
    predicted: dict[str, Any] = defaultdict(y.copy)
    for held in (folds.to_numpy() == fold for fold in folds.unique()):
        prepare = make_pipeline(SimpleImputer(strategy="median"), VarianceThreshold(), StandardScaler())
        train, test = prepare.fit_transform(X[~held]), prepare.transform(X[held])
        for name, rank in {"F test": f_test, "SVM-RFE": svm_rfe, "mRMR": mrmr, "RF-RFE": rf_rfe}.items():
            ranking = rank(train, y[~held])
            models = {"logistic": LogisticRegression(class_weight="balanced", max_iter=2000)}
            for kind, model in (models | {"forest": forest()} if rank is rf_rfe else models).items():
                for size in SIZES:
                    model.fit(train[:, ranking[:size]], y[~held])
                    predicted[f"{name} + {kind}, {size}"][held] = model.predict(test[:, ranking[:size]])
    return ((name, 100 * balanced_accuracy_score(y, classes)) for name, classes in predicted.items())


def split(y: pd.Series, seed: int) -> pd.Series:
    """Each sample's fold."""
    folds = pd.Series(0, index=y.index, name="fold")
    for fold, (_, held) in enumerate(StratifiedKFold(5, shuffle=True, random_state=seed).split(y, y)):
        folds.iloc[held] = fold
    return folds


def main() -> None:
    """Prints a row a set, and the means."""
    parts = {"ours": ours, "usual": usual}
    given, scores = arguments(__doc__, parts), []
    for name in SETS.split():
        table = load(given.data, name)
        for folds in (split(table[1], seed) for seed in (0, 1)):
            scores += [(name, *score) for part in given.only for score in parts[part](table, folds)]
    means = pd.DataFrame(scores).pivot_table(index=0, columns=1, values=2, sort=False)
    header("set", *means.columns)
    for name, values in [*means.iterrows(), ("mean", means.mean()), ("median", np.median(means, axis=0))]:
        row(name, *map(float, values))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
