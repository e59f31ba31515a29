"""`--method stability` beside R's stabs and the ipss package, on simulated tables whose true features are known."""

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from common import Table, arguments, header, peer, row, write
from threadpoolctl import threadpool_limits

import markersift

RATE = 0.1
# ipss takes too long for as many.
N_STUDIES = {"ours": 40, "stabs": 40, "ipss": 5}

# The seconds, and the features that were chosen.
Found = tuple[float, set[str]]


class Design(NamedTuple):
    """Neighbours correlate along a chain, or in blocks of 20. True features cause the class, or are shifted by it."""

    n_samples: int
    n_features: int
    n_true: int
    correlation: float
    in_blocks: bool = False
    are_shifted: bool = False
    are_neighbours: bool = False


DESIGNS = {
    "independent": Design(200, 1000, 10, 0),
    "chain-0.5": Design(200, 1000, 10, 0.5),
    "chain-0.8": Design(200, 1000, 10, 0.8),
    "blocks-0.5": Design(200, 1000, 10, 0.5, in_blocks=True),
    "blocks-0.8": Design(300, 500, 10, 0.8, in_blocks=True),
    "tall": Design(500, 200, 20, 0.5),
    "neighbours": Design(200, 1000, 10, 0.5, are_neighbours=True),
    "shifted": Design(100, 2000, 10, 0.6, in_blocks=True, are_shifted=True),
    "noise": Design(100, 1000, 0, 0.5, in_blocks=True),
    "tall-noise": Design(500, 1000, 0, 0),
}


def study(design: Design, seed: int) -> tuple[Table, set[str]]:
    """A table, and its true features."""
    n, p, n_true, link = design[:4]
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((n, p))
    if design.in_blocks:
        values = np.sqrt(1 - link) * values + np.sqrt(link) * rng.standard_normal((n, p // 20)).repeat(20, axis=1)
    for j in range(1, 0 if design.in_blocks else p):
        values[:, j] = link * values[:, j - 1] + np.sqrt(1 - link**2) * values[:, j]
    true = np.arange(n_true) if design.are_neighbours else rng.choice(p, n_true, replace=False)
    signs = np.ones(n_true) if design.are_neighbours else rng.choice([-1.0, 1.0], n_true)
    y = rng.logistic(size=n) < (0 if design.are_shifted else 1.5 * values[:, true] @ signs)
    values[:, true] += design.are_shifted * np.outer(y, signs)
    X = pd.DataFrame(values, index=pd.Index([f"s{row}" for row in range(n)], name="sample")).add_prefix("f")
    return (X, pd.Series(y, index=X.index).astype(int)), set(X.columns[true])


def timed(choose: Callable[[pd.DataFrame, pd.Series], object]) -> Callable[[list[Table], Design], list[Found]]:
    """Runs a function of Python on each table."""

    def one(table: Table) -> Found:
        start, chosen = time.perf_counter(), choose(*table)
        return time.perf_counter() - start, set(np.asarray(chosen).tolist())

    return lambda tables, _: list(map(one, tables))


def ours(X: pd.DataFrame, y: pd.Series) -> object:
    return markersift.Stability(fdr=RATE).fit(X, y).get_feature_names_out()


def by_ipss(X: pd.DataFrame, y: pd.Series) -> object:
    from ipss import ipss

    return X.columns[ipss(X.to_numpy(), y.to_numpy(), selector="l1", target_fdr=RATE)["selected_features"]]


def by_stabs(tables: list[Table], design: Design) -> list[Found]:
    """stabs bounds the number of false features. It may have as many as the rate allows beside all the true ones."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [write(table, Path(folder) / f"{place}.csv") for place, table in enumerate(tables)]
        lines = peer("stabs.R", RATE * max(design.n_true, 1), *paths).splitlines()
    return [(float(line.split()[0]), set(line.split()[1:])) for line in lines]


def main() -> None:
    """Each cell has the mean number of true features found, the mean share of false ones, and the median seconds."""
    methods = {"ours": timed(ours), "stabs": by_stabs, "ipss": timed(by_ipss)}
    header("design", *methods)
    for name in arguments(__doc__, DESIGNS, data=False).only:
        cells = []
        for who, method in methods.items():
            studies = [study(DESIGNS[name], seed) for seed in range(N_STUDIES[who])]
            found = method([table for table, _ in studies], DESIGNS[name])
            pairs = [(chosen, true) for (_, chosen), (_, true) in zip(found, studies, strict=True)]
            n_true = np.mean([len(chosen & true) for chosen, true in pairs])
            false = np.mean([len(chosen - true) / max(len(chosen), 1) for chosen, true in pairs])
            cells.append(f"{n_true:.1f}; {100 * false:.0f}%; {np.median([seconds for seconds, _ in found]):.2f} s")
        row(name, *cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
