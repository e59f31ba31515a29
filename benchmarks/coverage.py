"""Checks by simulation that scores, intervals, verdicts and p-values mean what they say.

The intervals' constants were set on the `tuning` designs alone. Under an earlier release, `--only tuning apart` gives
the errors and widths to compare with.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import product
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
from common import arguments, header, row, simulate
from sklearn.linear_model import LogisticRegression

import markersift

N_MARKERS, N_STUDIES, N_NEW = 6, 200, 3000
QUICK = {"size": 10, "trees": 50}


@dataclass(eq=False)
class Design:
    """A population, how it is sampled, and the options of the run."""

    subjects: list[int]
    shift: float
    outcome: str = "classes"
    n_features: int = 100
    samples_each: int = 1
    is_paired: bool = False
    options: dict[str, Any] = field(default_factory=QUICK.copy)

    def draw(self, subjects: list[int], seed: int) -> tuple[pd.DataFrame, dict[str, Any], Any]:
        """The table, its outcome as keywords, and each sample's subject."""
        random, n = np.random.default_rng([seed, 1]), sum(subjects)
        X, y = simulate(subjects, self.n_features, N_MARKERS, self.shift * (self.outcome == "classes"), seed)
        effect = self.shift * X.to_numpy()[:, :N_MARKERS].sum(axis=1)
        columns = {"y": y.to_numpy()}
        if self.outcome == "number":
            columns = {"outcome": effect + random.standard_normal(n)}
        if self.outcome == "survival":
            death, end = random.exponential(np.exp(-effect)), random.exponential(2, n)
            columns = {"time": np.minimum(death, end), "event": death <= end}
        rows = np.repeat(np.arange(n), self.samples_each)
        values, groups = X.to_numpy()[rows], rows % subjects[0] if self.is_paired else rows
        if self.is_paired:
            values = values + random.standard_normal((subjects[0], self.n_features))[groups]
        if self.samples_each > 1:
            # A subject's samples share four fifths of their variance.
            values = values + random.standard_normal(values.shape) / 2
        return pd.DataFrame(values, columns=X.columns), {key: own[rows] for key, own in columns.items()}, groups


TUNING = {
    "none, 10 and 10": Design([10, 10], 0),
    "none, 30 and 30, tuned": Design([30, 30], 0, options={"trees": 50}),
    "none, 100 and 100, 20 features": Design([100, 100], 0, n_features=20),
    "none, ten classes of 3": Design([3] * 10, 0),
    "none, survival, 80": Design([80], 0, "survival"),
    "weak, 30 and 30": Design([30, 30], 0.6),
    "weak, 100 and 100": Design([100, 100], 0.35),
    "weak, 12 and 12 subjects of 3 samples": Design([12, 12], 1.0, samples_each=3),
    "weak, number, 60": Design([60], 0.35, "number"),
    "strong, 30 and 30, tuned": Design([30, 30], 1.1, options={"trees": 50}),
    "strong, 40, 14 and 6": Design([40, 14, 6], 1.6),
    "strong, 300 and 300": Design([300, 300], 0.6, n_features=50),
    "strong, survival, 150": Design([150], 0.5, "survival"),
}
APART = {
    "none, 45 and 15, 1,000 features": Design([45, 15], 0, n_features=1000),
    "none, 20 pairs": Design([20, 20], 0, is_paired=True),
    "none, 10 and 10 subjects of 4 samples": Design([10, 10], 0, samples_each=4),
    "none, six classes of 4": Design([4] * 6, 0),
    "none, number, 50": Design([50], 0, "number"),
    "weak, 40 and 20, RF-RFE": Design([40, 20], 0.7, options={"method": "rf-rfe", **QUICK}),
    "weak, 500 and 500": Design([500, 500], 0.2, n_features=50),
    "weak, eight classes of 5": Design([5] * 8, 2.0),
    "weak, survival, 100": Design([100], 0.3, "survival"),
    "strong, 10 and 10": Design([10, 10], 1.8),
    "strong, 25 pairs": Design([25, 25], 1.5, is_paired=True),
    "strong, 60 and 40, tuned F test": Design([60, 40], 0.9, options={"method": "anova"}),
    "strong, number, 200": Design([200], 0.6, "number"),
}
DESIGNS = TUNING | APART


def headline(result: Any) -> Any:
    """The first metric with its interval."""
    return result.performance.iloc[0]


@cache
def new_subjects(name: str) -> tuple[pd.DataFrame, dict[str, Any], Any]:
    """Those on which a model's true score is taken."""
    design = DESIGNS[name]
    each = N_NEW // len(design.subjects) // design.samples_each
    return design.draw([each] * len(design.subjects), N_STUDIES)


def study(name: str, seed: int) -> dict[str, Any]:
    """One study's headline and verdict, and its final model's true score."""
    warnings.simplefilter("ignore", markersift.DataWarning)
    design, (new, outcomes, _) = DESIGNS[name], new_subjects(name)
    X, outcome, groups = design.draw(design.subjects, seed)
    result = markersift.select(X, **outcome, groups=groups, **design.options, threads=1, quiet=True)
    is_chance = design.shift == 0 and design.outcome != "number"
    chance = 0.5 if design.outcome == "survival" else 1 / len(design.subjects)
    truth = chance if is_chance else result.evaluate(new, **outcomes, any_scale=True)["estimate"].iloc[0]
    return {**headline(result), "truth": truth, "record": result.record}


def intervals(designs: dict[str, Design]) -> None:
    """All figures are in percent. The error is the root mean square against the truth."""
    header("design", "truth", "estimate", "error", "width", "covered", "signal claimed")
    with get_context("spawn").Pool() as pool:
        for name in designs:
            found = pd.DataFrame(pool.map(partial(study, name), range(N_STUDIES)))
            error = np.sqrt(((found.estimate - found.truth) ** 2).mean())
            is_claimed = found.record.map(lambda record: record.get("verdict") == "signal")
            columns = [found.truth, found.estimate, error, found.high - found.low]
            columns += [found.truth.between(found.low, found.high), is_claimed]
            row(name, *(100 * float(np.mean(column)) for column in columns))


def gain() -> None:
    """Genes beside a strong covariate: how often the panel is credited."""
    header("samples", "markers' shift", "gain claimed, %")
    for n, shift in [(30, 0), (100, 0), (100, 0.6)]:
        verdicts = []
        for seed in range(N_STUDIES):
            X, y = simulate([n, n], 200, N_MARKERS, shift, seed)
            X["age"] = 60 + 8 * np.random.default_rng([seed, 1]).normal(1.5 * (y == "c1"))
            verdicts.append(markersift.select(X, y, keep="age", size=5, trees=50, quiet=True).record["verdict"])
        row(2 * n, shift, 100 * verdicts.count("signal") / N_STUDIES)


def winner() -> None:
    """Comparisons of 18 settings on noise, where the truth is 50%."""
    header("folds x repeats", "best setting", "corrected", "corrected AUC", "signal claimed")
    grid = {"method": ["anova", "mi", "mrmr"], "size": [1, 3, 9], "classifier": ["knn", "logistic"], "quiet": True}
    for folds, repeats in [(3, 1), (10, 1), (10, 3)]:
        found = []
        for seed in range(N_STUDIES):
            result = markersift.compare(*simulate([24, 24], 100, 0, 0, seed), folds=folds, repeats=repeats, **grid)
            best = result.comparison.dropna(subset="size")["balanced_accuracy"].max()
            corrected = result.performance["estimate"][["balanced_accuracy", "auc_macro"]]
            found.append([best, *corrected, result.record["verdict"] == "signal"])
        row(f"{folds} x {repeats}", *100 * np.mean(found, axis=0))


def calibration() -> None:
    """200 samples with 20% cases, and five markers among 500. Medians over 100 studies, on 5,000 new samples."""
    header("classifier", "size", "markers' shift", "slope, %", "mean risk, %")
    for classifier, size, shift in product(["blend", "logistic"], [None, 15], [0.7, 1.0]):
        (new, truth), found = simulate([4000, 1000], 500, 5, shift, N_STUDIES), []
        for seed in range(100):
            options = {"classifier": classifier, "size": size, "trees": 100, "no_validation": True, "quiet": True}
            risk = markersift.select(*simulate([160, 40], 500, 5, shift, seed), **options).predict(new)["risk_c1"]
            line = LogisticRegression(C=1e9).fit(np.log(risk / (1 - risk)).to_frame(), truth)
            found.append([line.coef_[0, 0], risk.mean()])
        row(classifier, size or "own", shift, *100 * np.median(found, axis=0))


def noise() -> None:
    """Ten tables of pure noise in the shape of Chen's."""
    header("method", "mean headline on noise, %", "mean best tuning score, %")
    for method in ("consensus", "rf-rfe"):
        results = [
            markersift.select(*simulate([45, 66], 500, 0, 0, seed), method=method, quiet=True) for seed in range(10)
        ]
        tunings = [result.record["tuning"] for result in results]
        best = [
            max([r["balanced_accuracy"] for r in t["thresholds"]] or [p["mean"] for p in t["curve"]]) for t in tunings
        ]
        row(method, 100 * np.mean([headline(result)["estimate"] for result in results]), 100 * np.mean(best))


def p_values() -> None:
    """With 19 shuffles, a fifth of the p-values should fall in each fifth, and a twentieth at 0.05."""
    options = {"size": 5, "trees": 50, "permutations": 19, "quiet": True}
    results = [markersift.select(*simulate([24, 16], 50, 0, 0, seed), **options) for seed in range(N_STUDIES)]
    found = np.array([result.record["validation"]["permutation"]["p_value"] for result in results])
    header("p on noise", "at 0.05", "to 0.2", "to 0.4", "to 0.6", "to 0.8", "to 1")
    row(f"of {N_STUDIES} studies", (found <= 0.05).sum(), *np.histogram(found - 1e-9, bins=5, range=(0, 1))[0])


if __name__ == "__main__":
    warnings.simplefilter("ignore", markersift.DataWarning)
    parts: dict[str, Callable[[], None]] = {"tuning": partial(intervals, TUNING), "apart": partial(intervals, APART)}
    parts |= {"gain": gain, "winner": winner, "calibration": calibration, "noise": noise, "p-values": p_values}
    for part in arguments(__doc__, parts, data=False).only:
        parts[part]()
