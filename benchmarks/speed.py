"""Times each job beside its fastest peer: one thread each, the same work, reading left out."""

import gzip
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import usual
from common import Table, arguments, header, load, peer, row, seconds, simulate, write
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import markersift

SCRATCH = tempfile.TemporaryDirectory()

# The job, our seconds, and each peer's.
Timings = Iterator[tuple[str, float, dict[str, float]]]


def saved(table: Table) -> Path:
    """The table as a file for a peer."""
    return write(table, Path(SCRATCH.name) / "table.csv")


def fitting(estimator: Any, table: Table) -> float:
    """The seconds that `fit` takes on plain arrays."""
    X, y = table[0].to_numpy(dtype="float32"), table[1].factorize(sort=True)[0]
    return seconds(lambda: estimator.fit(X, y))


def forests(data: Path) -> Timings:
    """sklearnex gives Gini importance only, which is less work."""
    tables = [(name, load(data, name)) for name in ("all_aml_3", "lung", "cppsite3")]
    for sizes, n_features in [([50] * 2, 20), ([50] * 2, 500), ([14] * 8 + [13] * 6, 16_063), ([400] * 5, 20_000)]:
        tables.append(
            (f"{len(sizes)} simulated classes", simulate(sizes, n_features, max(10, n_features // 100), 1, 0))
        )
    for name, table in tables:
        ours = fitting(markersift.RandomForestClassifier(balance="none"), table)
        peers = {"ranger": float(peer("ranger.R", saved(table), "time"))}
        peers["sklearnex"] = fitting(usual.forest(), table)
        yield f"500 trees with importance: {name}, {' x '.join(map(str, table[0].shape))}", ours, peers


def chen(_: Path) -> Timings:
    """The paper's own table is not public, so this one has its shape."""
    table = simulate([45, 66], 500, 10, 0.7, 0)
    ours = fitting(markersift.RFRFE(step=1, balance="none"), table)
    yield (
        "Chen's job: 111 x 500, ten folds, drop 1, vote",
        ours,
        {"ranger": float(peer("ranger.R", saved(table), "chen"))},
    )


def path(data: Path) -> Timings:
    """Both sides walk the same folds' paths. The last small 10% steps also reuse trees, which favours them."""
    table = load(data, "lung")
    one, tenth = (fitting(markersift.RFRFE(n_features_to_select=20, step=step), table) for step in (1, "10%"))
    yield "RF-RFE paths on lung, drop 1", one, {"our own with 10% drops": tenth}


def iefs(data: Path) -> Timings:
    """Ours also fits the all-features baseline and computes every metric."""
    table = load(data, "lung")
    options = {"method": "iefs", "rounds": 4, "size_per_class": 20, "classifier": "knn", "folds": 3}
    ours = seconds(lambda: markersift.compare(*table, threads=1, quiet=True, **options))
    yield "IEFS on lung: SMOTE, T = 4, 20 a class, 3 folds", ours, {"WEKA": float(peer("Iefs.java", saved(table)))}


def filters(data: Path) -> Timings:
    """Both sides cut the same ten equal-width bins."""
    table = load(data, "lung")
    for name, selector in {"mRMR": markersift.MRMR, "JMI": markersift.JMI}.items():
        ours = fitting(selector(n_features_to_select=50, binning="equal-width"), table)
        yield f"{name}, 50 of lung", ours, {"praznik": float(peer("praznik.R", saved(table), name.lower()))}


def boruta(data: Path) -> Timings:
    """Up to 99 forests of 500 trees."""
    table = load(data, "all_aml_3")
    theirs = float(peer("boruta.R", saved(table), 1).split()[0])
    yield "Boruta on all_aml_3", fitting(markersift.Boruta(balance="none"), table), {"R Boruta": theirs}


def linear(data: Path) -> Timings:
    """Asking for every feature makes ours walk the whole path, as glmnet does."""
    table = X, y = load(data, "lung")
    ours = fitting(markersift.SVMRFE(n_features_to_select=20, step="10%"), table)
    theirs = seconds(lambda: usual.svm_rfe(scale(X.to_numpy()), y.to_numpy(), 0.1))
    yield "SVM-RFE on lung, 10% steps", ours, {"scikit-learn": theirs}
    ours = fitting(markersift.ElasticNet(n_features_to_select=X.shape[1], l1_ratio=1, balance="none"), table)
    yield "multinomial lasso path on lung", ours, {"glmnet": float(peer("glmnet.R", saved(table), "path"))}


def reading(data: Path) -> Timings:
    """Ours is the whole command `inspect`, with the start of its process."""
    file = Path(SCRATCH.name) / "lung.csv"
    file.write_bytes(gzip.decompress((data / "lung.csv.gz").read_bytes()))
    command = [os.environ.get("MARKERSIFT", "markersift"), "inspect", str(file), "--label", "class"]
    single = os.environ | {"RAYON_NUM_THREADS": "1"}
    ours = seconds(lambda: subprocess.run(command, env=single, check=True, capture_output=True))
    yield "read lung as plain CSV", ours, {"data.table": float(peer("fread.R", file))}


def main() -> None:
    """Prints a row a job."""
    parts = {part.__name__: part for part in (forests, chen, path, iefs, filters, boruta, linear, reading)}
    given = arguments(__doc__, parts)
    header("job", "ours, ms", "peer, ms", "times as fast")
    for job, ours, peers in (timing for part in given.only for timing in parts[part](given.data)):
        theirs = "; ".join(f"{name} {1000 * time:,.0f}" for name, time in peers.items())
        row(job, 1000 * ours, theirs, "; ".join(f"{time / ours:.1f}" for time in peers.values()))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
