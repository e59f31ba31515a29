"""Several tables in one run: the joint panel beside each table's own, with a table of noise, and beside DIABLO.

The data folder has STUDY_labels.csv.gz, and STUDY_TABLE.csv.gz for each table.
"""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import arguments, header, logged, peer, row, split
from sklearn.metrics import balanced_accuracy_score

import markersift

STUDIES = {"tcga_breast_train": ("mrna", "mirna", "protein"), "crc_sinha": ("genera", "metabolites")}
SIZES, SEEDS, N_NOISE = (10, 20, None), range(5), 20_000


def ours(X: Any, y: pd.Series, folds: pd.Series, size: int | None) -> float:
    """The balanced accuracy in percent."""
    result = markersift.select(X, y, fold_column=folds, size=size, bare=True, groups="none", quiet=True)
    return 100 * float(result.performance["estimate"].iloc[0])


def diablo(tables: dict[str, pd.DataFrame], y: pd.Series, folds: pd.Series, size: int) -> float:
    """The same for DIABLO, which gets the logarithms of abundances."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{name}.csv" for name in ("sheet", *tables)]
        pd.DataFrame({"class": y, "fold": folds}).to_csv(paths[0])
        for X, path in zip(tables.values(), paths[1:], strict=True):
            logged(X).to_csv(path)
        return 100 * float(balanced_accuracy_score(y, peer("diablo.R", size, *paths).split()))


def scores(tables: dict[str, pd.DataFrame], y: pd.Series, size: int | None, seed: int) -> dict[str, float]:
    """Each approach on the same ten folds."""
    folds, rng = split(y, 10, seed), np.random.default_rng(seed)
    noise = pd.DataFrame(rng.standard_normal((len(y), N_NOISE), dtype=np.float32), index=y.index).add_prefix("noise")
    return {name: ours(X, y, folds, size) for name, X in tables.items()} | {
        "joint": ours(tables, y, folds, size),
        "noise": ours(tables | {"noise": noise}, y, folds, size),
        "pasted": ours(pd.concat([*tables.values(), noise], axis=1), y, folds, size) if size else np.nan,
        "diablo": diablo(tables, y, folds, size) if size else np.nan,
    }


def main() -> None:
    warnings.simplefilter("ignore")
    given = arguments(__doc__, STUDIES)
    header("study", "size", "each table alone", "joint", "with noise", "pasted into one, with noise", "DIABLO")
    for study in given.only:
        tables = {name: pd.read_csv(given.data / f"{study}_{name}.csv.gz", index_col=0) for name in STUDIES[study]}
        y = pd.read_csv(given.data / f"{study}_labels.csv.gz", index_col=0)["class"]
        for size in SIZES:
            mean = pd.DataFrame([scores(tables, y, size, seed) for seed in SEEDS]).mean()
            alone = ", ".join(f"{name} {mean[name]:.1f}" for name in tables)
            row(study, size or "tuned", alone, *mean.drop(list(tables)).astype(object).fillna(""))


if __name__ == "__main__":
    main()
