"""How time changes with a second thread, and with ten times the features or the samples."""

import time
import warnings
from pathlib import Path
from typing import Any

from common import METHODS, Table, arguments, header, load, row, simulate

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
        row(method, round(1000 * base), *(f"x{seconds / base:.1f}" for seconds in larger))


if __name__ == "__main__":
    warnings.simplefilter("ignore", markersift.DataWarning)
    parts = {"threads": threads, "growth": growth}
    given = arguments(__doc__, parts)
    for part in given.only:
        parts[part](given.data)
