"""Survival and numbers: accuracy, agreement and speed beside glmnet, ranger, survival and scikit-survival.

The data folder holds `survival/NAME.csv.gz` (sample, time, event, features) and `numeric/NAME.csv.gz` (sample, y,
features). Columns called `clin_*` are left out.
"""

import io
import os
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import arguments, header, peer, row, seconds
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, StratifiedKFold
from sksurv import metrics
from sksurv.util import Surv

import markersift

SURVIVAL = ["mcl", "breast_nki295", "breast_gse4335", "breast_vantveer", "dlbcl_lenz_a", "dlbcl_lenz_b", "lung_beer"]
OTHER_SURVIVAL = ["breast_gse7390", "breast_vdx_nki_a", "breast_vdx_nki_b"]
NUMERIC = ["gdsc_mek", "riboflavin", "vaginal_ph", "wheat_yield"]
METHODS = ["preconditioned", "consensus", "rf-rfe", "anova", "elastic-net", "boruta", "mrmr"]
SCRATCH = tempfile.TemporaryDirectory()


@dataclass
class Study:
    """Features without gaps, and the columns of the outcome."""

    X: pd.DataFrame
    outcome: pd.DataFrame

    @property
    def is_survival(self) -> bool:
        return "time" in self.outcome

    @property
    def y(self) -> Any:
        """As an estimator takes it."""
        return Surv.from_dataframe("event", "time", self.outcome) if self.is_survival else self.outcome["y"].to_numpy()

    @property
    def keywords(self) -> dict[str, Any]:
        """As `select` takes it."""
        return {"quiet": True, **(dict(self.outcome) if self.is_survival else {"outcome": self.outcome["y"]})}

    def saved(self) -> Path:
        self.outcome.join(self.X).to_csv(path := Path(SCRATCH.name) / "table.csv", float_format="%.7g")
        return path

    def numbers(self, *words: object) -> Any:
        """What the peers' script prints."""
        return np.array(peer("outcomes.R", self.saved(), *words).split(), dtype=float)


def load(data: Path, name: str) -> Study:
    """The peers take no gaps and no raw counts."""
    X = pd.read_csv(data / ("numeric" if name in NUMERIC else "survival") / f"{name}.csv.gz", index_col="sample")
    outcome = X[["y"] if name in NUMERIC else ["time", "event"]]
    X = X.drop(columns=[*outcome, *X.filter(regex="^clin_")])
    if name == "vaginal_ph":
        X = np.log2(1 + 1e6 * X.div(X.sum(axis=1), axis=0))
    return Study(pd.DataFrame(X.fillna(X.median()).to_numpy(float), X.index, X.columns), outcome)


def simulate(n: int, p: int, *, is_survival: bool, strength: float, seed: int) -> Study:
    """The first five of `p` standard normal features add to the number, or to the log hazard. A third is censored."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.standard_normal((n, p), dtype=np.float32)).add_prefix("f").add_prefix("s", axis=0)
    signal = strength * X.iloc[:, :5].sum(axis=1).astype(float)
    if not is_survival:
        return Study(X, pd.DataFrame({"y": signal + rng.normal(size=n)}))
    death, loss = rng.exponential(np.exp(-signal)), rng.exponential(2, n)
    return Study(X, pd.DataFrame({"time": np.minimum(death, loss), "event": (death < loss).astype(int)}, X.index))


def held_out_score(study: Study, predicted: Any, folds: Any) -> float:
    """R² of all folds together, or the concordance of the pairs within folds."""
    if not study.is_survival:
        return float(r2_score(study.y, predicted))
    y, predicted = study.y, np.asarray(predicted)
    each = (metrics.concordance_index_censored(y["event"][at], y["time"][at], predicted[at]) for at in masks(folds))
    right, wrong, tied = np.sum([counts[1:4] for counts in each], axis=0)
    return float((right + tied / 2) / (right + wrong + tied))


def masks(folds: Any) -> list[Any]:
    return [folds == fold for fold in np.unique(folds)]


def panels(study: Study, seed: int) -> dict[str, float]:
    """Our default and glmnet on one set of folds."""
    kind, strata = (StratifiedKFold, study.outcome["event"]) if study.is_survival else (KFold, None)
    folds = np.zeros(len(study.X), dtype=int)
    for fold, (_, held) in enumerate(kind(5, shuffle=True, random_state=seed).split(study.X, strata)):
        folds[held] = fold
    # glmnet learns from near-copies too.
    options = {"fold_column": folds, "groups": "none", **study.keywords}
    fixed = markersift.compare(study.X, size=[10, 20], **options).comparison.dropna(subset="size").sort_values("size")
    free = markersift.select(study.X, **options).performance["estimate"]
    ours = [*fixed[free.index[0]], free.iloc[0]]
    np.savetxt(file := Path(SCRATCH.name) / "folds.txt", folds)
    theirs = pd.read_csv(io.StringIO(peer("outcomes.R", study.saved(), "panels", file)))
    scores = dict(zip(["ours 10", "ours 20", "ours, own size"], ours, strict=True))
    return scores | {name: held_out_score(study, theirs[name], folds) for name in theirs}


def accuracy(data: Path) -> None:
    """Five folds, twice."""
    for title, names in {"concordance": SURVIVAL, "on other sets": OTHER_SURVIVAL, "R²": NUMERIC}.items():
        each = {name: pd.DataFrame(panels(load(data, name), seed) for seed in (0, 1)).mean() for name in names}
        scores = 100 * pd.DataFrame(each).T
        header(title, *scores.columns)
        for name, values in [*scores.iterrows(), ("mean", scores.mean())]:
            row(name, *map(float, values))


def forest(study: Study, **options: Any) -> Any:
    return (markersift.RandomSurvivalForest if study.is_survival else markersift.RandomForestRegressor)(**options)


def forests(data: Path) -> None:
    """The mean out-of-bag score of ten seeds, and the deviation between them."""
    header("set", "ours", "ranger", "ranger, maxstat")
    for name in ["mcl", "breast_gse7390", "breast_vantveer", "lung_beer", "breast_vdx_nki_b", *NUMERIC]:
        study = load(data, name)
        ours = np.array([forest(study, random_state=seed).fit(study.X, study.y).oob_score_ for seed in range(10)])
        rules = ["logrank", "maxstat"] if study.is_survival else ["variance"]
        each = [ours, *(study.numbers("seeds", 10, rule) for rule in rules)]
        row(name, *(f"{100 * scores.mean():.1f} ± {100 * scores.std(ddof=1):.1f}" for scores in each))


def agreement(data: Path) -> None:
    """Of the first 30 features to enter glmnet's path, how many enter ours at the same λ; and the metrics' gaps."""
    header("set", "lasso", "elastic net", "concordance", "Uno's", "AUC", "Brier score")
    for name in ["mcl", "dlbcl_lenz_a", "breast_gse7390", "riboflavin", "gdsc_mek"]:
        study, same = load(data, name), []
        if not study.is_survival:
            low, high = np.sort(study.y)[[len(study.y) // 4, -1 - len(study.y) // 4]]
            study.outcome = study.outcome.clip(3 * low - 2 * high, 3 * high - 2 * low)
        for alpha in (1, 0.5):
            ours = markersift.ElasticNet(n_features_to_select=60, l1_ratio=alpha, counts="no").fit(study.X, study.y)
            theirs = study.numbers("entries", alpha) / (1 if study.is_survival else study.y.std())
            first = np.argsort(-theirs)[:30]
            same.append(int(np.isclose(ours.scores_[first], theirs[first], rtol=1e-3).sum()))
        row(name, *same, *(f"{gap:.0e}" for gap in (metric_gaps(study) if study.is_survival else [])))


def metric_gaps(study: Study) -> list[float]:
    """Ours less scikit-survival's, for a model on its own samples."""
    result = markersift.select(study.X, size=5, no_validation=True, bare=True, **study.keywords)
    y, horizon, predicted = study.y, result.record["input"]["follow_up"]["horizon"], result.predict(study.X)
    theirs = [
        metrics.concordance_index_censored(y["event"], y["time"], predicted["risk_score"])[0],
        metrics.concordance_index_ipcw(y, y, predicted["risk_score"])[0],
        metrics.cumulative_dynamic_auc(y, y, predicted["risk_score"], horizon)[0][0],
        metrics.brier_score(y, y, 1 - predicted["risk"], horizon)[1][0],
    ]
    return list(np.abs(result.evaluate(study.X, y)["estimate"] - theirs))


def speed(data: Path) -> None:
    """One thread each. Asking for every feature makes ours walk the whole path, as glmnet does."""
    header("job", "set", "ours, ms", "peer, ms", "times as fast")
    for job, names in {"forest": [*SURVIVAL, *NUMERIC], "path": SURVIVAL}.items():
        for name in names:
            study = load(data, name)
            X, y = study.X.to_numpy("float32"), study.y
            lasso = markersift.ElasticNet(n_features_to_select=X.shape[1], l1_ratio=1, counts="no")
            ours = seconds(partial((lasso if job == "path" else forest(study)).fit, X, y))
            theirs = float(study.numbers(job)[0])
            row(job, name, 1000 * ours, 1000 * theirs, theirs / ours)


def shapes(_: Path) -> None:
    """The seconds of the default `select` on all cores. The shell's include reading the file and drawing the report."""
    header("outcome", "table", "shell", "Python")
    for is_survival in (True, False):
        for n, p in [(40, 50), (200, 20_000), (100, 200_000), (10_000, 500)]:
            study = simulate(n, p, is_survival=is_survival, strength=0.5, seed=0)
            named = ["--time", "time", "--event", "event"] if is_survival else ["--outcome", "y"]
            command = [os.environ.get("MARKERSIFT", "markersift"), "select", str(study.saved()), *named, "--force"]
            shell = seconds(partial(subprocess.run, [*command, "-o", SCRATCH.name], check=True, capture_output=True))
            python = seconds(partial(markersift.select, study.X, **study.keywords))
            row("survival" if is_survival else "number", f"{n:,} x {p:,}", f"{shell:.2f}", f"{python:.2f}")


def noise(_: Path) -> None:
    """Each method's mean score on 20 tables of noise, and its share of five planted markers; and the log-rank test."""
    header("method", "concordance", "R²", "markers, survival", "markers, number")
    for method in METHODS:
        scores, found, trees = [], [], 100 if method in ("preconditioned", "consensus", "rf-rfe", "boruta") else None
        for is_survival in (True, False):
            draw = partial(simulate, is_survival=is_survival)
            tables = (draw(100, 500, strength=0, seed=seed) for seed in range(20))
            runs = (markersift.select(own.X, method=method, trees=trees, **own.keywords) for own in tables)
            scores.append(np.mean([run.performance["estimate"].iloc[0] for run in runs]))
            tables = (draw(200, 2000, strength=0.6, seed=seed) for seed in range(10))
            runs = (
                markersift.select(own.X, method=method, size=10, no_validation=True, bare=True, **own.keywords)
                for own in tables
            )
            found.append(np.mean([run.panel["feature"].str.fullmatch("f[0-4]").sum() / 5 for run in runs]))
        row(method, *(f"{score:.3f}" for score in scores), *(f"{share:.0%}" for share in found))
    header("noise", "log-rank p under 0.05", "a signal is claimed")
    for n, p in [(60, 2000), (200, 20), (200, 500)]:
        tables = (simulate(n, p, is_survival=True, strength=0, seed=seed) for seed in range(400))
        records = [markersift.select(own.X, size=10, trees=100, **own.keywords).record for own in tables]
        is_low = [record["validation"]["risk_groups"]["p_value"] < 0.05 for record in records]
        is_claimed = [record["performance"]["concordance"]["low"] > 0.5 for record in records]
        row(f"{n} x {p:,}", f"{np.mean(is_low):.1%}", f"{np.mean(is_claimed):.1%}")


def main() -> None:
    """Prints a table or more a part."""
    parts = {part.__name__: part for part in (accuracy, forests, agreement, speed, shapes, noise)}
    given = arguments(__doc__, parts)
    warnings.simplefilter("ignore", markersift.DataWarning)
    for part in given.only:
        parts[part](given.data)


if __name__ == "__main__":
    main()
