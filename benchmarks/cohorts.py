"""Models on other cohorts: whether `predict` stops when it should, and what aligning and portable models give.

The data folder has `cohorts/`, `sets/`, `survival/`, `numeric/` and `multiomics/`.
"""

import warnings
from collections.abc import Callable, Iterator
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import Table, arguments, header, load, row
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from threadpoolctl import threadpool_limits

import markersift

FAMILIES = {"er_affy_agilent": "ab", "prostate": "abc", "crc_microbiome": "abcd", "mammaprint": "ab"}
SIZE, SEEDS = 20, (1, 2, 3)
# These took no part in the choice of any constant.
SPLIT_SETS = (
    "lung arcene tox171 all_yeoh_2526 cirrhosis_metagenome crohn_microbiome plasma_metabolomics_sex "
    "cervical_mirna_counts"
)


def fit(X: pd.DataFrame, y: Any = None, **options: Any) -> Any:
    """A model, without its cross-validation."""
    return markersift.select(
        X, y, **{"size": SIZE, "no_validation": True, "bare": True, "groups": "none"} | options, quiet=True
    )


def is_stopped(model: Any, X: pd.DataFrame) -> bool:
    """Whether plain `predict` refuses the cohort."""
    try:
        model.predict(X)
    except markersift.DataError:
        return True
    return False


def score(model: Any, X: pd.DataFrame, y: Any = None, **options: Any) -> float:
    """The headline metric, in percent."""
    return 100 * float(model.evaluate(X, y, **options)["estimate"].iloc[0])


def standard(X: pd.DataFrame) -> NDArray[np.float64]:
    """A cohort's own z-scores, of logarithms if it has no negative value and many zeros."""
    if (X >= 0).all(axis=None) and (X == 0).mean(axis=None) > 0.1:
        X = np.log(X + X[X > 0].min(axis=None))
    return np.asarray(np.nan_to_num((X - X.mean()) / X.std()))


def lasso(train: Table, X: pd.DataFrame) -> Any:
    """The first features to enter the lasso, and a logistic regression, on each cohort's z-scores."""
    values, y = standard(train[0]), train[1]
    entered: dict[int, None] = {}
    for cost in np.geomspace(0.005, 10, 60):
        each = (
            LogisticRegression(C=cost, l1_ratio=1, solver="liblinear", class_weight="balanced", random_state=0)
            for _ in y.unique()
        )
        weights = [np.abs(own.fit(values, y == name).coef_[0]) for own, name in zip(each, y.unique(), strict=True)]
        entered |= dict.fromkeys(j for j in np.argsort(-np.max(weights, axis=0)) if np.max(weights, axis=0)[j] > 0)
        if len(entered) >= SIZE:
            break
    panel = list(entered)[:SIZE]
    model = LogisticRegression(C=0.1, class_weight="balanced").fit(values[:, panel], y)
    return model.predict(standard(X[train[0].columns])[:, panel])


def top_scoring_pairs(train: Table, X: pd.DataFrame) -> Any:
    """The vote of disjoint pairs (Tan et al. 2005), shared among the pairs of classes."""
    (known, y), votes = train, pd.DataFrame(0.0, index=X.index, columns=train[1].unique())
    rivals, used = list(combinations(votes.columns, 2)), np.zeros(known.shape[1], dtype=bool)
    new = X[known.columns].to_numpy()
    for first, second in rivals:
        above = [
            sum(1.0 * (own[:, None] > own) for own in known[y == name].to_numpy()) / (y == name).sum()
            for name in (first, second)
        ]
        gaps = above[0] - above[1]
        for _ in range(max(1, SIZE // 2 // len(rivals))):
            a, b = np.unravel_index(np.where(used[:, None] | used, -1, gaps).argmax(), gaps.shape)
            used[[a, b]] = True
            votes[first] += new[:, a] > new[:, b]
            votes[second] += new[:, a] <= new[:, b]
    return votes.idxmax(axis=1)


def transfer(train: Table, cohorts: list[Table]) -> Iterator[dict[str, float]]:
    """The scores on each cohort, for each seed."""
    peers = [
        {
            name: 100 * balanced_accuracy_score(y, peer(train, X))
            for name, peer in [("lasso", lasso), ("pairs", top_scoring_pairs)]
        }
        for X, y in cohorts
    ]
    for seed in SEEDS:
        plain, portable = fit(*train, seed=seed), fit(*train, seed=seed, portable=True)
        for (X, y), others in zip(cohorts, peers, strict=True):
            given, aligned, stops = (
                score(plain, X, y, any_scale=True),
                score(plain, X, y, align="cohort"),
                is_stopped(plain, X),
            )
            yield {
                "as given": given,
                "stopped": 100.0 * stops,
                "silent loss": 100.0 * (not stops and given < aligned - 10),
                "--align cohort": aligned,
                "lasso on z-scores": others["lasso"],
                "--portable": score(portable, X[portable.panel["feature"]], y),
                "top-scoring pairs": others["pairs"],
            }


def show(scores: dict[str, list[dict[str, float]]]) -> None:
    """A row for the mean of each entry, and one for the mean of those."""
    means = pd.DataFrame({name: pd.DataFrame(rows).mean() for name, rows in scores.items()}).T
    header("cohorts", *means.columns)
    for name, values in [*means.iterrows(), ("mean", means.mean())]:
        row(name, *map(float, values))


def transfers(data: Path) -> None:
    """Each cohort of a family predicts each other one. The genes of mammaprint were chosen on its first."""
    scores = {}
    for family, letters in FAMILIES.items():
        tables = [load(data / "cohorts", f"{family}_{letter}") for letter in letters]
        sources = tables[:1] if family == "mammaprint" else tables
        scores[family] = [own for train in sources for own in transfer(train, [t for t in tables if t is not train])]
    show(scores)


def others(data: Path) -> None:
    """The same on tables that took no part in any choice, with simulated offsets and slopes in the second cohort."""
    pairs = {}
    for table in ("mrna", "mirna"):
        read = [
            pd.read_csv(data / "multiomics" / f"tcga_breast_{part}_{own}.csv.gz", index_col=0)
            for part in ("train", "test")
            for own in (table, "labels")
        ]
        pairs[f"tcga_breast {table}"] = (read[0], read[1].iloc[:, 0]), (read[2], read[3].iloc[:, 0])
    for name in ("all_yeoh_2526", "srbct_khan", "plasma_metabolomics_sex"):
        X, y = load(data / "sets", name)
        X = X.fillna(X.median()).iloc[:, :2000]
        pairs[name] = (X[::2], y[::2]), (X[1::2], y[1::2])
    scores = {}
    for name, (train, (X, y)) in pairs.items():
        random, p = np.random.default_rng(1), X.shape[1]
        slopes = random.lognormal(0, 0.3, p)
        is_raw = (X >= 0).all(axis=None) and X.max(axis=None) > 100
        moved = X * slopes if is_raw else X.mean() + slopes * (X - X.mean()) + X.std() * random.normal(0.5, 0.7, p)
        scores[name] = list(transfer(train, [(moved, y)]))
    show(scores)


def tables_by_outcome(data: Path) -> Iterator[tuple[str, pd.DataFrame, dict[str, pd.Series]]]:
    """Real tables of each kind of outcome."""
    for name in SPLIT_SETS.split():
        X, y = load(data / "sets", name)
        yield name, X, {"y": y}
    X = pd.read_csv(data / "numeric" / "gdsc_mek.csv.gz", index_col=0)
    yield "gdsc_mek", X, {"outcome": X.pop("y")}
    X = pd.read_csv(data / "survival" / "dlbcl_lenz_a.csv.gz", index_col=0)
    yield "dlbcl_lenz_a", X, {"time": X.pop("time"), "event": X.pop("event")}


def same(data: Path) -> None:
    """Ten tables, each split at random ten times, with five cohorts of any size and mix from the half left out."""
    header("table", "cohorts", "largest", "stopped")
    for name, X, outcome in tables_by_outcome(data):
        first, stops, sizes = next(iter(outcome.values())), 0, []
        strata = first if "y" in outcome else pd.qcut(first, 3, labels=False)
        for seed in range(10):
            random = np.random.default_rng(seed)
            train = strata.groupby(strata).sample(frac=0.5, random_state=seed).index
            model = fit(
                X.loc[train], **{role: own[train] for role, own in outcome.items()}, size=random.choice([3, 10, 20, 50])
            )
            left = strata.drop(train)
            for _ in range(5):
                shares = dict(zip(left.unique(), random.dirichlet([0.5] * left.nunique()) + 1e-9, strict=True))
                chances = left.map(shares) / left.map(left.value_counts())
                sizes.append(min(len(left), int(200 ** random.uniform(0, 1.1)), 200))
                stops += is_stopped(
                    model, X.loc[random.choice(left.index, sizes[-1], replace=False, p=chances / chances.sum())]
                )
        row(name, len(sizes), max(sizes), stops)


def survival(data: Path) -> None:
    """Concordance in percent."""
    header("from", "to", "stopped", "as given", "--align cohort", "--portable")
    for family in ("breast_vdx_nki", "dlbcl_lenz"):
        for source, target in permutations([f"{family}_a", f"{family}_b"]):
            known, new = (pd.read_csv(data / "survival" / f"{name}.csv.gz", index_col=0) for name in (source, target))
            known = known.loc[:, ~known.columns.str.startswith("clin_")]
            plain, portable = (fit(known, time="time", event="event", portable=own) for own in (False, True))
            ways: list[Any] = [(plain, {"any_scale": True}), (plain, {"align": "cohort"}), (portable, {})]
            scores = [score(model, new, time="time", event="event", **how) for model, how in ways]
            row(source, target, "yes" if is_stopped(plain, new) else "no", *scores)


def batches(data: Path) -> None:
    """Each cohort of a family is held out in turn, and aligned. The others are pooled, with and without `--batch`."""
    for family in ("crc_microbiome", "prostate"):
        tables = {letter: load(data / "cohorts", f"{family}_{letter}") for letter in FAMILIES[family]}
        scores: dict[str, list[dict[str, float]]] = {}
        for held, (new, truth) in tables.items():
            X, y = (
                pd.concat({letter: own[part] for letter, own in tables.items() if letter != held}) for part in (0, 1)
            )
            batch, X, y = X.index.get_level_values(0).to_numpy(), X.droplevel(0), y.droplevel(0)
            for seed in SEEDS:
                models = {"pooled": fit(X, y, seed=seed), "--batch": fit(X, y, seed=seed, batch=batch)}
                ways: dict[str, dict[str, Any]] = {"": {"any_scale": True}, ", aligned": {"align": "cohort"}}
                own = {
                    name + way: score(model, new, truth, **how)
                    for name, model in models.items()
                    for way, how in ways.items()
                }
                scores.setdefault(f"{family}_{held}", []).append(own)
        show(scores)


def qpcr(data: Path) -> None:
    """Half of a table of log2 intensities trains. The other half becomes the panel's cycles.

    Each sample gets a loading offset with a deviation of 2 cycles, and each cell noise of 0.15.
    """
    scores: dict[str, list[dict[str, float]]] = {}
    for name in ("er_affy_agilent_a", "prostate_a"):
        X, y = load(data / "cohorts", name)
        for seed in range(10):
            random, train = np.random.default_rng(seed), y.groupby(y).sample(frac=0.5, random_state=seed).index
            known, new, truth = X.loc[train], X.drop(train), y.drop(train)
            cycles = 36 - new + random.normal(0, 2, (len(new), 1)) + random.normal(0, 0.15, new.shape)
            housekeepers = list(known.loc[:, known.mean() > known.mean().median()].std().nsmallest(3).index)
            own = {"plain, on the arrays": score(fit(known, y[train]), new, truth, any_scale=True)}
            ways: dict[str, dict[str, Any]] = {
                "--portable": {"portable": True},
                "--reference": {"reference": housekeepers},
            }
            for way, options in ways.items():
                model = fit(known, y[train], **options)
                own[f"{way}, on the arrays"] = score(model, new, truth)
                own[f"{way}, on cycles"] = score(model, cycles[model.panel["feature"]], truth, ct=True)
            scores.setdefault(name, []).append(own)
    show(scores)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts: list[Callable[[Path], None]] = [transfers, others, same, survival, batches, qpcr]
    given = arguments(__doc__, [part.__name__ for part in parts])
    with threadpool_limits(1):
        for part in parts:
            if part.__name__ in given.only:
                part(given.data)
