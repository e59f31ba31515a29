"""How time changes with a second thread, and with ten times the features or the samples; and the cap on trees."""

import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import METHODS, Table, arguments, header, load, row, seconds, simulate

import markersift


def timed(table: Table, threads: int, **options: Any) -> float:
    """The seconds of one `select`."""
    start = time.perf_counter()
    markersift.select(*table, threads=threads, quiet=True, **options)
    return time.perf_counter() - start


def threads(data: Path) -> None:
    """Whole runs on lung, with their validation."""
    table = load(data, "lung")
    header("method", "one thread, s", "two threads, s", "times as fast")
    for method in METHODS:
        one, two = (timed(table, count, method=method) for count in (1, 2))
        row(method, one, two, f"{one / two:.2f}")


def growth(_: Path) -> None:
    """Twenty features without validation, on one thread."""
    tables = [simulate([60 * tall, 40 * tall], 3000 * wide, 20, 1, 0) for tall, wide in [(1, 1), (1, 10), (10, 1)]]
    header("method", "100 x 3,000, ms", "ten times the features", "ten times the samples")
    for method in METHODS:
        base, *larger = (timed(table, 1, method=method, size=20, no_validation=True, bare=True) for table in tables)
        row(method, round(1000 * base), *(f"x{own / base:.1f}" for own in larger))


def cap(_: Path) -> None:
    """The accuracy on new rows of a forest that learned from 20,000, with and without the cap of 2,000 a tree."""
    X, rng = simulate([40_000], 20, 0, 0, 0)[0].to_numpy(), np.random.default_rng(1)
    signals = {"a sum of ten": X[:, :10].sum(axis=1), "five products": 2 * (X[:, :5] * X[:, 5:10]).sum(axis=1)}
    header("log odds", "capped, %", "whole, %", "times as fast")
    for name, signal in signals.items():
        y, scores, times = rng.logistic(size=len(X)) < signal, [], []
        for most in (2000, None):
            forest = markersift.RandomForestClassifier(max_samples=most)
            times.append(seconds(partial(forest.fit, X[::2], y[::2])))
            scores.append(100 * forest.score(X[1::2], y[1::2]))
        row(name, *scores, times[1] / times[0])


if __name__ == "__main__":
    warnings.simplefilter("ignore", markersift.DataWarning)
    parts = {"threads": threads, "growth": growth, "cap": cap}
    given = arguments(__doc__, parts)
    for part in given.only:
        parts[part](given.data)
