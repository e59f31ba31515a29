"""Time and peak memory on awkward shapes, through the command line and through Python, on every core."""

import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import METHODS, Table, arguments, header, row, simulate, write

import markersift


def mapped(change: Callable[[np.ndarray], np.ndarray]) -> Table:
    """500 samples by 20,000 features, changed."""
    X, y = simulate([300, 200], 20_000, 20, 0.7, 0)
    X[:] = change(X.to_numpy()).astype("float32")
    return X, y


SHAPES: dict[str, Callable[[], Table]] = {
    "30x50": lambda: simulate([18, 12], 50, 4, 1.5, 0),
    "100x850000": lambda: simulate([60, 40], 850_000, 20, 1.5, 0),
    "10000x2000": lambda: simulate([5000, 3000, 2000], 2000, 20, 0.5, 0),
    "30-classes": lambda: simulate([20] * 30, 5000, 120, 2, 0),
    "genotypes": lambda: mapped(lambda values: np.digitize(values, [0, 1.3])),
    "90%-zeros": lambda: mapped(lambda values: np.maximum(values - 1.28, 0)),
}


def command(file: Path, *options: str) -> str:
    """The seconds and the peak megabytes of `select`, by GNU time."""
    select = [os.environ.get("MARKERSIFT", "markersift"), "select", str(file), "--label", "class", "--force", "--quiet"]
    timed = ["time", "-f", "%e %M", *select, "-o", str(file.parent / "out"), *options]
    elapsed, peak = subprocess.run(timed, check=True, capture_output=True, text=True).stderr.split()[-2:]
    return f"{float(elapsed):.1f} s, {int(peak) * 1024 / 1e6:.0f} MB"


def call(table: Table, method: str) -> str:
    """The seconds of `select` in Python."""
    start = time.perf_counter()
    markersift.select(*table, method=method, size=20, no_validation=True, bare=True, quiet=True)
    return f"{time.perf_counter() - start:.1f} s"


def main() -> None:
    """The default run is whole. Each method picks 20 features without validation."""
    header("shape", "run", "command", "Python")
    for name in arguments(__doc__, SHAPES, data=False).only:
        with tempfile.TemporaryDirectory() as folder:
            table = SHAPES[name]()
            file = write(table, Path(folder) / "table.csv")
            row(name, "default", command(file), "")
            for method in METHODS:
                options = "--method", method, "--size", "20", "--no-validation", "--bare"
                row(name, method, command(file, *options), call(table, method))


if __name__ == "__main__":
    warnings.simplefilter("ignore", markersift.DataWarning)
    main()
