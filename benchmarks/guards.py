"""Whether the guards act where they should, and only there, on simulated studies."""

import argparse
import warnings
from typing import Any

import numpy as np
import pandas as pd

import markersift

QUICK: dict[str, Any] = {"quiet": True, "size": 10, "trees": 100}


def clean_study(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Independent samples, with a sheet whose site, sex, age and batch all bear on the values."""
    rng = np.random.default_rng(seed)
    n, p = int(rng.choice([24, 40, 60, 100, 200])), int(rng.choice([20, 50, 200, 1000]))
    sheet = pd.DataFrame(
        {
            "outcome": rng.permutation(np.arange(n) % rng.choice([2, 2, 3])),
            "site": rng.integers(0, rng.integers(2, 9), n),
            "sex": rng.integers(0, 2, n),
            "age": rng.integers(25, 85, n),
            "batch": np.arange(n) // rng.choice([4, 6, 8, 12, 24]),
        },
        index=[f"s{row}" for row in range(n)],
    )
    values = rng.normal(size=(n, p)) + rng.normal(size=(n, 3)) @ rng.normal(0, rng.uniform(0, 0.8), (3, p))
    for column in ("site", "sex", "batch"):
        values += rng.normal(0, rng.uniform(0, 0.7), (sheet[column].max() + 1, p))[sheet[column]]
    values += np.outer(sheet["age"] - 55, rng.normal(0, 0.01, p))
    values[:, :5] += rng.uniform(0, 2.5) * (sheet[["outcome"]].to_numpy() == 1)
    levels = np.exp(0.4 * values + rng.normal(4, 1.5, p))
    kinds = [values, values + rng.normal(8, 2, p), levels, rng.poisson(levels * rng.lognormal(0, 0.3, (n, 1)))]
    return pd.DataFrame(kinds[seed % 4], index=sheet.index).add_prefix("g"), sheet


def misfires(studies: int) -> None:
    """Counts the clean studies that are refused or regrouped, or that lose a column or a sample."""
    counts = dict.fromkeys(["refused", "regrouped", "column set aside", "sample left out"], 0)
    for seed in range(studies):
        table, sheet = clean_study(seed)
        try:
            result = markersift.select(table, "outcome", samples=sheet, method="anova", size=3, quiet=True)
        except markersift.MarkersiftError:
            counts["refused"] += 1
            continue
        read = result.record["input"]
        counts["regrouped"] += any("a fold" in note for note in result.notes + result.warnings)
        counts["column set aside"] += bool(read["set_aside"])
        counts["sample left out"] += len(read["samples"]) < len(table)
    print(f"Of {studies} clean studies: {counts}")


def counts_study(seed: int, kind: str, ratio: float, markers: int) -> tuple[pd.DataFrame, Any]:
    """Negative binomial counts, in which the cases are `ratio` times as deep. Markers go up and down in turn."""
    rng = np.random.default_rng(seed)
    n, p, centre, shape, fold = (400, 1000, -0.7, 2.0, 2.2) if kind == "sparse" else (60, 600, 4.0, 10.0, 1.5)
    y, means = np.arange(n) % 2, rng.lognormal(centre, 1.5, p)
    means[:markers] = 0.7 if kind == "sparse" else 40
    changes = np.ones((2, p))
    changes[1, :markers] = fold ** ((-1.0) ** np.arange(markers))
    depths = rng.lognormal(0, 0.3, n) * ratio**y
    counts = rng.poisson(rng.gamma(shape, 1 / shape, (n, p)) * means * changes[y] * depths[:, None]).astype(float)
    if kind == "filtered, fractional":
        counts = (counts * rng.uniform(0.9, 1.1, (n, p)))[:, (means > 30) | (np.arange(p) < markers)]
    return pd.DataFrame(counts).add_prefix("g"), y


def depth(studies: int) -> None:
    """The score on counts without biology, and what is found of six markers, at several ratios of depth."""

    def score(result: markersift.Result) -> float:
        return 100 * float(result.performance["estimate"]["balanced_accuracy"])

    print("counts, depth ratio: score on noise; score with markers, and markers in the panel")
    for kind in ("bulk", "filtered, fractional", "sparse"):
        for ratio in (1, 1.3, 2, 3, 5):
            noise = [score(markersift.select(*counts_study(seed, kind, ratio, 0), **QUICK)) for seed in range(studies)]
            runs = [markersift.select(*counts_study(seed, kind, ratio, 6), **QUICK) for seed in range(studies // 2)]
            found = [run.panel["feature"].isin([f"g{j}" for j in range(6)]).sum() for run in runs]
            error = np.std(noise) / np.sqrt(studies)
            signal = np.mean(list(map(score, runs)))
            print(f"{kind}, {ratio}: {np.mean(noise):.1f} ± {error:.1f}; {signal:.1f}, {np.mean(found):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clean", type=int, default=200, help="clean studies")
    parser.add_argument("--counts", type=int, default=40, help="studies for each kind of counts and ratio of depth")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", markersift.DataWarning)
    misfires(arguments.clean)
    depth(arguments.counts)
