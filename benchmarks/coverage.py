"""Checks by simulation that scores, intervals and p-values mean what they say."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from common import Table, arguments, header, row, simulate
from sklearn.metrics import balanced_accuracy_score

import markersift

N_FEATURES, N_MARKERS, N_STUDIES = 100, 6, 100


class Design(NamedTuple):
    """A population, and how it is sampled."""

    subjects: list[int]
    shift: float
    samples_each: int = 1

    def draw(self, subjects: list[int], seed: int) -> Table:
        """A subject's samples share four fifths of their variance."""
        own, _ = simulate(subjects, N_FEATURES, N_MARKERS, self.shift, seed)
        X, y = simulate([count * self.samples_each for count in subjects], N_FEATURES, 0, 0, seed + 10**6)
        return X / 2 + np.repeat(own.to_numpy(), self.samples_each, axis=0), y


DESIGNS = {
    "no signal, 30 and 30": Design([30, 30], 0),
    "signal, 30 and 30": Design([30, 30], 0.9),
    "signal, 24 patients x 3 samples": Design([12, 12], 1.2, 3),
    "signal, 40, 14 and 6": Design([40, 14, 6], 1.6),
}


def headline(result: Any) -> Any:
    """The balanced accuracy with its interval."""
    return result.performance.loc["balanced_accuracy"]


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


def intervals() -> None:
    """The truth is the final model's balanced accuracy on 1,000 new subjects a class."""
    header("method", "design", "mean truth, %", "mean estimate, %", "mean width", f"covered, of {N_STUDIES}")
    for method in ("consensus", "rf-rfe"):
        for name, design in DESIGNS.items():
            new, classes = design.draw([1000] * len(design.subjects), N_STUDIES)
            studies = []
            for seed in range(N_STUDIES):
                X, y = design.draw(design.subjects, seed)
                groups = np.arange(len(y)) // design.samples_each
                result = markersift.select(X, y, groups=groups, method=method, trees=100, quiet=True)
                truth = balanced_accuracy_score(classes, result.predict(new)["predicted"])
                studies.append([truth, *headline(result)[["estimate", "low", "high"]]])
            truths, estimates, lows, highs = 100 * np.array(studies).T
            row(
                method,
                name,
                truths.mean(),
                estimates.mean(),
                (highs - lows).mean(),
                ((lows <= truths) & (truths <= highs)).sum(),
            )


def p_values() -> None:
    """With 19 shuffles, a fifth of the p-values should fall in each fifth, and a twentieth at 0.05."""
    options = {"size": 5, "trees": 50, "permutations": 19, "quiet": True}
    results = [markersift.select(*simulate([24, 16], 50, 0, 0, seed), **options) for seed in range(N_STUDIES)]
    found = np.array([result.record["validation"]["permutation"]["p_value"] for result in results])
    header("p on noise", "at 0.05", "to 0.2", "to 0.4", "to 0.6", "to 0.8", "to 1")
    row(f"of {N_STUDIES} studies", (found <= 0.05).sum(), *np.histogram(found - 1e-9, bins=5, range=(0, 1))[0])


if __name__ == "__main__":
    warnings.simplefilter("ignore", markersift.DataWarning)
    parts = {"noise": noise, "intervals": intervals, "p-values": p_values}
    for part in arguments(__doc__, parts, data=False).only:
        parts[part]()
