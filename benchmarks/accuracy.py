"""Balanced accuracy of our default and of the usual pipelines, on the same folds: 5 stratified folds, twice."""

import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Table, arguments, glmnet, header, load, logged, row, split, write
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

SETS = {
    "set aside": "arcene cirrhosis_metagenome plasma_metabolomics_sex sarcoma_nakayama hapmap_snp prostate_b "
    "crc_microbiome_c mammaprint_b er_affy_agilent_b tcga_breast_mirna crc_sinha_genera",
    "chosen on": "all_aml_4 lung gcm_1363 all_yeoh_2526 cppsite3 colon_alon srbct_khan cns_pomeroy tox171 "
    "cervical_mirna_counts crohn_microbiome gastric_metabolomics",
}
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

    table = logged(table[0]), table[1]
    with tempfile.TemporaryDirectory() as folder:
        entries = glmnet(write(table, Path(folder) / "table.csv"), "entries", folds).splitlines()
    X, y = table[0].to_numpy(), table[1].to_numpy()
    predicted: dict[str, Any] = defaultdict(y.copy)
    for fold, of_lasso in enumerate(entries):
        held = folds.to_numpy() == fold
        prepare = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
        train, test = prepare.fit_transform(X[~held]), prepare.transform(X[held])
        varying = np.flatnonzero(np.ptp(train, axis=0))
        methods = {"F test": f_test, "SVM-RFE": svm_rfe, "mRMR": mrmr, "RF-RFE": rf_rfe}
        rankings = {name: varying[rank(train[:, varying], y[~held])] for name, rank in methods.items()}
        for name, ranking in (rankings | {"lasso": np.array(of_lasso.split(), dtype=int)}).items():
            models = {f"C = {C}": LogisticRegression(C=C, class_weight="balanced", max_iter=2000) for C in (1, 0.1)}
            for kind, model in (models | {"forest": forest("balanced")} if name == "RF-RFE" else models).items():
                for size in SIZES:
                    model.fit(train[:, ranking[:size]], y[~held])
                    predicted[f"{name}, {kind}, {size}"][held] = model.predict(test[:, ranking[:size]])
    return ((name, 100 * balanced_accuracy_score(y, classes)) for name, classes in predicted.items())


def main() -> None:
    """Prints, for each group of sets, a row a pipeline and size."""
    parts = {"ours": ours, "usual": usual}
    given = arguments(__doc__, parts)
    for title, names in SETS.items():
        scores = []
        for name in names.split():
            table = load(given.data, name)
            for folds in (split(table[1], 5, seed) for seed in (0, 1)):
                scores += [(name, *score) for part in given.only for score in parts[part](table, folds)]
        means = pd.DataFrame(scores).pivot_table(index=1, columns=0, values=2, sort=False)
        header(title, "mean", *means.columns)
        for name, values in means.iterrows():
            row(name, float(values.mean()), *map(float, values))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
