"""Redoes the experiments of Chen et al. (2018) and Yang et al. (2016)."""

import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from common import arguments, header, load, row

import markersift

IEFS_FOLDS = {"all_aml_3": 3, "all_aml_4": 3, "lung": 3, "gcm_1363": 10, "all_yeoh_2526": 10}


def chen(data: Path) -> None:
    """Table 3, with the scores that the paper does not give."""
    table = load(data, "cppsite3")
    header("rule", "features", "tuning score", "folds' test scores", "their mean", "outer score")

    def show(rule: str, line: dict[str, Any], tests: list[float], outer: dict[str, Any], positive: int) -> None:
        tuning = [line["balanced_accuracy"], line["sensitivities"][positive], line["sensitivities"][1 - positive]]
        scores = [outer["balanced_accuracy"], *map(outer["by_class"][positive].get, ("sensitivity", "specificity"))]
        each, mean = " ".join(f"{score:.0f}" for score in tests), sum(tests) / len(tests) if tests else ""
        held = " / ".join(f"{100 * score['estimate']:.1f}" for score in scores)
        row(rule, line["size"], " / ".join(f"{100 * score:.1f}" for score in tuning), each, mean, held)

    rules = ["best", "within:90"]
    for rule in rules:
        record = markersift.select(*table, method="rf-rfe", drop=1, balance="none", rule=rule, quiet=True).record
        tuning, positive = record["tuning"], record["input"]["positive"]
        chosen = next(line for line in tuning["thresholds"] if line["chosen"])
        show(rule, chosen, [100 * fold["test_score"] for fold in tuning["folds"]], record["performance"], positive)
        if rule == "best":
            rules.append(f"fixed:{chosen['size']}")
    show("no selection", tuning["thresholds"][-1], [], record["validation"]["all_features"]["performance"], positive)


def iefs_cells(data: Path) -> None:
    """Ranking with 20 features a class, as the mean of five draws of the folds."""
    settings = [("none", 1), ("smote", 1), ("smote", 4)]
    header("set", *(f"{kind}, {sampler}, T = {rounds}" for kind in ("knn", "svm") for sampler, rounds in settings))
    options = {"method": "iefs", "sampler": ["none", "smote"], "rounds": [1, 4], "classifier": ["knn", "svm"]}
    for name, folds in IEFS_FOLDS.items():
        table = load(data, name)
        found = markersift.compare(
            *table, size_per_class=20, balance="none", counts="no", folds=folds, repeats=5, quiet=True, **options
        )
        scores = found.comparison.set_index(["classifier", "sampler", "rounds"])["balanced_accuracy"].to_dict()
        row(name, *(100 * scores[kind, *setting] for kind in ("knn", "svm") for setting in settings))


def iefs(data: Path) -> None:
    """Each cell is accuracy / weighted AUC, averaged over the 20 sizes and both classifiers."""
    filters, sizes, columns = ["mi", "fcbf", "mrmr"], range(5, 101, 5), {}
    for name, folds in IEFS_FOLDS.items():
        found: pd.DataFrame = markersift.compare(
            *load(data, name),
            method=["iefs", *filters],
            sampler=["none", "under", "smote"],
            filter=filters,
            rounds=[1, 4],
            window=50,
            size_per_class=sizes,
            size=sizes,
            classifier=["knn", "svm"],
            balance="none",
            counts="no",
            folds=folds,
            quiet=True,
        ).comparison
        keys = [found[key].astype(object).fillna("") for key in ("method", "filter", "sampler", "rounds")]
        means = 100 * found[["accuracy", "auc_weighted"]].groupby([key.astype(str) for key in keys]).mean()
        columns[name] = {" ".join(key).strip(): f"{a:.1f} / {b:.1f}" for key, (a, b) in means.iterrows()}
    header("method, filter, sampler, T", *columns)
    for setting in columns[name]:
        row(setting, *(column[setting] for column in columns.values()))


if __name__ == "__main__":
    warnings.simplefilter("ignore", markersift.DataWarning)
    parts = {"chen": chen, "iefs-cells": iefs_cells, "iefs": iefs}
    given = arguments(__doc__, parts)
    for part in given.only:
        parts[part](given.data)
