"""The default `select` beside `cv.glmnet` in the same ten outer folds and on all samples, on one thread each.

The data folder has `sets/`, `survival/` and `numeric/`. Both sides are warm, and neither counts reading the file.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import outcomes
import pandas as pd
from common import arguments, glmnet, header, load, logged, row, seconds, split, write

import markersift

FILE = Path(outcomes.SCRATCH.name) / "classes.csv"

# A set's name, its features, the keywords of its outcome, its folds, and glmnet's file.
Jobs = Iterator[tuple[str, pd.DataFrame, dict[str, Any], pd.Series, Path]]


def classes(data: Path) -> Jobs:
    for name in sorted(path.name.removesuffix(".csv.gz") for path in data.glob("sets/*.csv.gz")):
        X, y = load(data / "sets", name)
        yield name, X, {"y": y, "quiet": True}, split(y, 10, 0), write((logged(X), y), FILE)


def others(names: list[str], data: Path) -> Jobs:
    for name in names:
        study = outcomes.load(data, name)
        strata = study.outcome["event"] if study.is_survival else 0 * study.outcome["y"]
        yield name, study.X, study.keywords, split(strata.astype(int), 10, 0), study.saved()


def main() -> None:
    """Prints a row a set, and the geometric mean."""
    parts: dict[str, Callable[[Path], Jobs]] = {
        "classes": classes,
        "numbers": partial(others, outcomes.NUMERIC),
        "survival": partial(others, ["mcl", "breast_vantveer", "lung_beer", "breast_gse4335", "breast_gse7390"]),
    }
    given = arguments(__doc__, parts)
    for part in given.only:
        header(part, "samples x features", "ours, s", "cv.glmnet, s", "times as fast")
        ratios = []
        for name, X, outcome, folds, file in parts[part](given.data):
            ours = seconds(partial(markersift.select, X, fold_column=folds, groups="none", threads=1, **outcome))
            theirs = float(glmnet(file, "nested", folds))
            ratios.append(theirs / ours)
            row(name, f"{X.shape[0]} x {X.shape[1]:,}", f"{ours:.2f}", theirs, ratios[-1])
        row("geometric mean", "", "", "", geometric_mean(ratios))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
