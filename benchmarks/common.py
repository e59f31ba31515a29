"""What the benchmarks share: data, timing, peers and printing."""

import argparse
import csv
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

PEERS = Path(__file__).parent / "peers"
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
METHODS = ["consensus", "rf-rfe", "iefs", "mi", "fcbf", "mrmr", "jmi", "anova", "svm-rfe", "elastic-net", "boruta"]

Table = tuple[pd.DataFrame, pd.Series]


def arguments(description: str | None, parts: Iterable[str], *, data: bool = True) -> argparse.Namespace:
    """Reads the data folder, and which parts to run."""
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument("data", type=Path, help="a folder of NAME.csv.gz: sample, class, then the features")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts), help="run only these parts")
    return parser.parse_args()


def load(folder: Path, name: str) -> Table:
    """One data set."""
    X = pd.read_csv(folder / f"{name}.csv.gz", index_col="sample")
    return X, X.pop("class").astype(str)


def logged(X: pd.DataFrame) -> pd.DataFrame:
    """What a careful user gives a peer: the logarithms of skewed amounts, as shares if the samples' totals differ."""
    if X.min(axis=None) < 0 or X.skew()[X.std() > 0].median() < 1:
        return X
    totals = X.sum(axis=1)
    X = X.div(totals, axis=0) if totals.max() > 3 * totals.min() else X
    return np.log(X + X[X > 0].min(axis=1).median())


def split(y: pd.Series, count: int, seed: int) -> pd.Series:
    """Each sample's fold."""
    folds = pd.Series(0, index=y.index, name="fold")
    for fold, (_, held) in enumerate(StratifiedKFold(count, shuffle=True, random_state=seed).split(y, y)):
        folds.iloc[held] = fold
    return folds


def simulate(sizes: Sequence[int], n_features: int, markers: int, shift: float, seed: int) -> Table:
    """Standard normal values. Each of the first `markers` features is higher by `shift` in one class."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(seed).standard_normal((len(y), n_features), dtype=np.float32)
    values[:, :markers] += shift * (y[:, None] == np.arange(markers) % len(sizes))
    index = pd.Index([f"s{row}" for row in range(len(y))], name="sample")
    X = pd.DataFrame(values, index=index, columns=[f"f{j}" for j in range(n_features)], copy=False)
    return X, pd.Series([f"c{label}" for label in y], index=index, name="class")


def write(table: Table, path: Path) -> Path:
    """Saves a table as plain CSV, with five significant digits."""
    X, y = table
    with path.open("w") as file:
        csv.writer(file, lineterminator="\n").writerow(["sample", "class", *X.columns])
        for sample, label, row in zip(X.index, y, X.to_numpy(), strict=True):
            print(sample, label, ",".join(["%.5g"] * len(row)) % tuple(row.tolist()), sep=",", file=file)
    return path


def seconds(work: Callable[[], object]) -> float:
    """The best time of as many runs as fit in two seconds, and of at least three unless one takes over ten."""
    times: list[float] = []
    while sum(times) < 2 or (len(times) < 3 and sum(times) < 10):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peer(script: str, *words: object) -> str:
    """Runs a script of `peers/` on one thread, and returns what it prints."""
    weka = ["java", "-XX:+UseSerialGC", "-cp", os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")]
    command = [*(weka if script.endswith(".java") else ["Rscript"]), str(PEERS / script), *map(str, words)]
    return subprocess.run(command, env=os.environ | ONE_THREAD, check=True, text=True, stdout=subprocess.PIPE).stdout


def glmnet(file: Path, job: str, folds: pd.Series) -> str:
    """What a job of `peers/glmnet.R` prints."""
    with tempfile.NamedTemporaryFile() as of_folds:
        np.savetxt(of_folds.name, folds)
        return peer("glmnet.R", file, job, of_folds.name)


def row(*cells: Any) -> None:
    """Prints a row of a Markdown table."""
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    """Starts a Markdown table."""
    print()
    row(*names)
    print("|---" * len(names) + "|")
