"""Whether our forest and Boruta differ from R's by more than R's differ from seed to seed."""

import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from common import Table, arguments, header, load, peer, row, write
from numpy.typing import NDArray

import markersift

Array = NDArray[Any]


def run_peer(script: str, table: Table, *words: object) -> Array:
    """The numbers that the peer prints: a row a seed."""
    with tempfile.TemporaryDirectory() as folder:
        return np.loadtxt(peer(script, write(table, Path(folder) / "table.csv"), *words).splitlines())


def spread(values: Any, digits: int) -> str:
    """The mean and the standard deviation."""
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


def likeness(ours: Array, theirs: Array, measure: Callable[[Array, Array], float]) -> list[str]:
    """How alike two of the peer's seeds are, and how alike one of ours and one of the peer's."""
    pairings = itertools.combinations(theirs, 2), itertools.product(ours, theirs)
    return [spread([measure(*pair) for pair in pairs], 3) for pairs in pairings]


def forest(data: Path) -> None:
    """Ten seeds of 500 trees on each side."""
    columns = "out-of-bag accuracy, %", "sum of importances", "correlation of importances with ranger's"
    header("set", *(f"{column}: {side}" for column in columns for side in ("ranger", "ours")))
    for name in ("cppsite3", "all_aml_3", "lung"):
        table = load(data, name)
        theirs = run_peer("ranger.R", table, "seeds", 10)
        fits = [markersift.RandomForestClassifier(balance="none", random_state=seed).fit(*table) for seed in range(10)]
        ours = np.array([[fit.oob_score_, *fit.permutation_importances_] for fit in fits])
        accuracies = [spread(100 * side[:, 0], 1) for side in (theirs, ours)]
        sums = [spread(side[:, 1:].sum(axis=1), 3) for side in (theirs, ours)]
        row(name, *accuracies, *sums, *likeness(ours[:, 1:], theirs[:, 1:], lambda a, b: np.corrcoef(a, b)[0, 1]))


def boruta(data: Path) -> None:
    """Four seeds on each side."""
    header("set", "confirmed: R", "confirmed: ours", "Jaccard index with R: R", "Jaccard index with R: ours")
    for name in ("all_aml_3", "colon_alon"):
        table = load(data, name)
        theirs = run_peer("boruta.R", table, 4)[:, 1:] > 0
        ours = np.array(
            [markersift.Boruta(balance="none", random_state=seed).fit(*table).support_ for seed in range(4)]
        )
        counts = [spread(side.sum(axis=1), 1) for side in (theirs, ours)]
        row(name, *counts, *likeness(ours, theirs, lambda a, b: (a & b).sum() / (a | b).sum()))


if __name__ == "__main__":
    parts = {"forest": forest, "boruta": boruta}
    given = arguments(__doc__, parts)
    for part in given.only:
        parts[part](given.data)
