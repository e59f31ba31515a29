"""Risks, formulas, effects, signatures and the learning curve, against their truth, SciPy, and sums by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

import markersift as ms
from conftest import command, make_study

FIT = {"method": "anova", "size": 4, "no_validation": True, "quiet": True}


def cases(n, seed, share=0.2, shift=0.7, width=100):
    random = np.random.default_rng(seed)
    is_case = np.arange(n) < share * n
    X = pd.DataFrame(random.normal(size=(n, width))).add_prefix("g")
    X.iloc[:, :5] += shift * is_case[:, None]
    return X, pd.Series(np.where(is_case, "case", "control"))


def survival(n, seed):
    X, random = cases(n, seed, shift=0, width=12)[0], np.random.default_rng([seed, 1])
    death, end = random.exponential(np.exp(-0.8 * X["g0"])), random.exponential(2, n)
    return X, {"time": np.ceil(10 * np.minimum(death, end)), "event": death <= end}


def slope(risk, came):
    return LogisticRegression(C=1e9, tol=1e-9).fit(np.log(risk / (1 - risk)).to_frame(), came).coef_[0, 0]


@pytest.mark.parametrize("model", [{"classifier": "logistic"}, {"classifier": "blend", "trees": 100}])
def test_risks_are_calibrated_on_new_samples(model):
    new, truth = cases(4000, 99)
    fits = (ms.select(*cases(200, seed), **FIT | model | {"size": 15}) for seed in range(15))
    risks = [fit.predict(new)["risk_case"] for fit in fits]
    assert 0.8 < np.median([slope(risk, truth == "case") for risk in risks]) < 1.25
    assert np.median([risk.mean() for risk in risks]) == pytest.approx(0.2, abs=0.03)


def test_a_prevalence_multiplies_the_odds():
    (X, y), new = cases(100, 1), cases(50, 2)[0]
    usual, rare = ms.select(X, y, **FIT), ms.select(X, y, prevalence=0.01, **FIT)
    risks = [own["risk_case"] for own in (usual.predict(new), rare.predict(new), usual.predict(new, prevalence=0.01))]
    odds = [risk / (1 - risk) for risk in risks]
    np.testing.assert_allclose(odds[1], odds[0] * (0.01 / 0.99) / (0.2 / 0.8))
    np.testing.assert_allclose(odds[2], odds[1])


def test_a_validation_scores_risks_at_the_prevalence_that_they_are_for():
    model = ms.select(*cases(200, 1, share=0.5, shift=1), prevalence=0.05, **FIT)
    validation = ms.validate(model, *cases(400, 2, share=0.5, shift=1), quiet=True)
    own, sensitivity = validation.record["as_given"]["risks"], validation.performance["estimate"]["sensitivity_case"]
    specificity, value = validation.performance["estimate"]["specificity_case"], own["negative_predictive_value"]
    assert own["brier"]["estimate"] < own["brier_of_prevalence"] == pytest.approx(0.05 * 0.95)
    assert value["estimate"] == pytest.approx(1 / (1 + 0.05 * (1 - sensitivity) / (0.95 * specificity)))
    assert value["low"] > 0.975


def test_the_records_of_risks_are_those_of_the_outer_folds_predictions():
    result = ms.select(*cases(150, 3), method="anova", size=5, repeats=2, quiet=True)
    own, first = result.record["validation"]["risks"], result.predictions.query("repeat == 1")
    risk, came, called = first["risk_case"], first["class"] == "case", first["predicted"] == "case"
    assert own["brier"]["estimate"] == pytest.approx(brier_score_loss(came, risk))
    assert own["slope"]["estimate"] == pytest.approx(slope(risk, came), rel=1e-4)
    assert own["positive_predictive_value"]["estimate"] == pytest.approx(came[called].mean())
    assert own["net_benefits"][19] == pytest.approx([0.2, ((risk >= 0.2) * np.where(came, 1, -0.25)).mean(), 0])


def test_survival_has_one_brier_score_and_interval():
    X, outcome = survival(120, 1)
    record = ms.select(X, **outcome, size=2, trees=10, repeats=2, quiet=True).record
    assert record["validation"]["risks"]["brier"] == record["performance"]["brier"]


def by_hand(formula, X):
    """The sum of each class, as a spreadsheet would take it from the file."""
    words = {"log2": np.log2, "max": np.maximum}
    sums = {}
    for name, rows in formula.groupby(formula.get("class", pd.Series("", formula.index))):
        total = 0
        for row in rows.to_dict("records"):
            column, _, level = row["term"].partition("=")
            x = 1 if column == "(intercept)" else 1.0 * (X[column] == level) if level else X[column]
            if isinstance(row.get("transform"), str):
                x = eval(row["transform"], words | {"x": x, "size_factor": X.get("size_factor")})
            if column != "(intercept)":
                x = x.fillna(row["if_missing"]).clip(row.get("at_least"), row.get("at_most"))
            total += row["coefficient"] * x
        sums[name] = total
    return pd.DataFrame(sums)


@pytest.mark.parametrize("scale", [lambda X: 50 + 7 * X, np.exp, lambda X: (300 * np.exp2(X)).round()])
@pytest.mark.parametrize("classifier", ["logistic", "svm"])
def test_the_formula_by_hand_gives_predicts_risk_and_call(tmp_path, scale, classifier):
    (X, y), new = cases(120, 4, shift=1), scale(cases(60, 5, shift=1)[0])
    site = np.array(["a", "b", "c"] * 40)
    ms.select(scale(X), y, keep={"site": site}, classifier=classifier, out=tmp_path, **FIT)
    new.iloc[0, :3], formula = np.nan, pd.read_csv(tmp_path / "formula.tsv", sep="\t")
    predicted = ms.load(tmp_path).predict(new := new.assign(site=site[:60]))
    risk = 1 / (1 + np.exp(-by_hand(formula, new.join(predicted)).iloc[:, 0]))
    np.testing.assert_allclose(risk, predicted["risk_case"], atol=1e-5)
    assert ((risk > formula["cut_off"][0]) == (predicted["predicted"] == "case")).all()


def test_the_formula_says_what_stands_in_for_a_cell_below_detection():
    X, y = cases(120, 4, shift=1)
    result, new = ms.select(X + 9, y, **FIT), (X + 9).head()
    first = result.formula.iloc[1]
    marked, filled = (new.assign(**{first["term"]: cell}) for cell in ("<LOD", first["if_undetected"]))
    risk = 1 / (1 + np.exp(-by_hand(result.formula, filled).iloc[:, 0]))
    np.testing.assert_allclose(risk, result.predict(marked, any_scale=True)["risk_case"], atol=1e-5)


@pytest.mark.parametrize("text", ["g0, g1;g2", '"","x"\n"1","g0"\n"2","g1"\n"3","g2"\n', "Gene\ng0\ng1\ng2"])
def test_a_signature_is_read_as_people_save_it(tmp_path, text):
    (path := tmp_path / "list.csv").write_text(text)
    result = ms.select(*cases(40, 1, share=0.5), method="anova", size=1, folds=2, signature=[path, path], quiet=True)
    found = [(own["name"], own["size"], own["absent"]) for own in result.record["validation"]["signatures"]]
    assert found == [("list", 3, []), ("list 2", 3, [])]


def test_the_formula_serves_many_classes_numbers_and_survival():
    X, y = make_study()
    result = ms.select(X, y, **FIT)
    odds = np.exp(by_hand(result.formula, X))
    np.testing.assert_allclose(odds["a"] / odds.sum(axis=1), result.predict(X)["risk_a"], atol=1e-5)
    (X, outcome), new = survival(120, 1), survival(60, 2)[0]
    new.iloc[0] = 40
    result = ms.select(X, outcome=X["g1"] + 0.1 * outcome["time"], regressor="linear", **FIT)
    np.testing.assert_allclose(by_hand(result.formula, new).iloc[:, 0], result.predict(new)["predicted"], atol=1e-4)
    result = ms.select(X, **outcome, regressor="linear", **FIT)
    risk = 1 - np.exp(-np.exp(by_hand(result.formula, new).iloc[:, 0]))
    np.testing.assert_allclose(risk, result.predict(new)["risk"], atol=1e-5)
    assert ms.select(X, **outcome, regressor="blend", trees=5, **FIT).formula.empty


def markers(X, y=None, **options):
    return ms.select(X, y, **FIT | options).markers.set_index("feature").loc[X.columns]


def test_effects_agree_with_scipy():
    X, y = cases(60, 6, share=0.5, width=20)
    own, test = markers(X, y), stats.ttest_ind(X[:30], X[30:])
    expected = [X[:30].mean() - X[30:].mean(), *test.confidence_interval(), test.pvalue]
    expected += [stats.false_discovery_control(test.pvalue), [roc_auc_score(y == "case", X[name]) for name in X]]
    np.testing.assert_allclose(own[["effect", "effect_low", "effect_high", "p", "q", "auc"]].T, expected, rtol=1e-3)
    assert own["remark"].notna().sum() == 4
    paired = markers(X, y, groups=np.arange(60) % 30)
    np.testing.assert_allclose(paired["p"], stats.ttest_rel(X[:30], X[30:]).pvalue, rtol=1e-4)
    number = X["g0"] + X["g1"]
    lines = [stats.linregress(X[name], number) for name in X]
    np.testing.assert_allclose(markers(X, outcome=number)[["effect", "p"]], [(a.slope, a.pvalue) for a in lines], 1e-4)
    X, y = make_study()
    np.testing.assert_allclose(markers(X, y)["p"], stats.f_oneway(*(own for _, own in X.groupby(y))).pvalue, 1e-4)


def test_a_partly_paired_design_uses_its_pairs_and_its_singles():
    (X, y), groups = cases(60, 12, share=0.5, width=8), np.r_[0:30, 0:12, 42:60]
    before = markers(X, y, groups=groups)["effect"]
    for rows in (slice(30, 42), slice(42, 60)):
        lowered = X.copy()
        lowered.iloc[rows] -= 1
        assert (markers(lowered, y, groups=groups)["effect"] - before).between(0.15, 0.85).all()


def test_effects_are_adjusted_for_covariates():
    X, y = cases(60, 7, share=0.5, width=8)
    age = 50 + 5 * X["g0"] + np.arange(60) % 7
    design = np.c_[y == "case", np.ones(60), age]
    effects, squares, *_ = np.linalg.lstsq(design, X)
    t = effects[0] / np.sqrt(squares / 57 * np.linalg.inv(design.T @ design)[0, 0])
    own = markers(X, y, keep={"age": age})
    np.testing.assert_allclose(own[["effect", "p"]].T, [effects[0], 2 * stats.t.sf(abs(t), 57)], rtol=1e-3)


def test_a_hazard_ratio_maximises_efrons_likelihood():
    X, outcome = survival(80, 3)
    time, event, x = outcome["time"], outcome["event"], X["g0"].to_numpy()

    def loss(b):
        tied = [(np.exp(b * x[time >= t]).sum(), np.exp(b * x[event & (time == t)])) for t in set(time[event])]
        return sum(
            np.log(at_risk - np.arange(len(own)) * own.mean()).sum() - np.log(own).sum() for at_risk, own in tied
        )

    b = optimize.minimize_scalar(loss).x
    error = ((loss(b + 1e-3) - 2 * loss(b) + loss(b - 1e-3)) / 1e-6) ** -0.5
    own = markers(X, **outcome).loc["g0"]
    assert [own["effect"], own["p"]] == pytest.approx([np.exp(b), 2 * stats.norm.sf(abs(b) / error)], rel=1e-3)


@pytest.mark.parametrize(
    "groups", [np.arange(60) % 30, np.arange(60) // 5, np.minimum(np.arange(60), 55) // 4, np.r_[0:30, 0:12, 42:60]]
)
def test_p_is_uniform_on_noise_with_pairs_or_groups(groups):
    X, y = cases(60, 8, share=0.5, shift=0, width=2000)
    X += 2 * np.random.default_rng(9).normal(size=(60, 2000))[groups]
    assert stats.kstest(markers(X, y, groups=groups)["p"], "uniform").pvalue > 0.01


def test_a_signature_is_scored_on_the_same_folds_under_its_name(tmp_path):
    X, y = cases(100, 10, share=0.5, shift=1, width=40)
    X.assign(status=y).to_csv(tmp_path / "table.csv", index_label="sample")
    (tmp_path / "true five.txt").write_text("\ufeff# a comment\r\ng0\r\nG1\tsecond\r\n\r\ng2\r\ng3\r\ng4\r\nBRCA1\r\n")
    words = ["--label", "status", "--method", "anova", "--size", "1", "-o", tmp_path / "out"]
    done = command("select", tmp_path / "table.csv", *words, "--signature", tmp_path / "true five.txt")
    assert all(said in done.stdout for said in ['"true five" (5 features; 1 absent)', "BRCA1", "flattered"])
    record = ms.load(tmp_path / "out").record
    (own,) = record["validation"]["signatures"]
    scores = [record["performance"], own["performance"]]
    gain = np.subtract(*(score["balanced_accuracy"]["estimate"] for score in scores))
    assert own["gain"]["estimate"] == pytest.approx(gain)
    assert own["gain"]["high"] < 0
    whole = ms.select(X, y, method="anova", size=1, signature={"all": X.columns}, quiet=True).record["validation"]
    assert whole["signatures"][0]["performance"] == whole["all_features"]["performance"]
    with pytest.raises(ms.SettingError, match="no feature"):
        ms.select(X, y, signature={"other": ["TP53"]})


def test_the_learning_curve_rises_and_the_figures_can_be_had(tmp_path):
    result = ms.select(*cases(200, 11, share=0.5, width=1000), size=5, trees=30, learning_curve=True, quiet=True)
    validation = result.record["validation"]
    points = validation["learning_curve"]
    assert [point["n_samples"] for point in points] == pytest.approx([45, 90, 135, 180], abs=2)
    assert points[0]["gain"]["estimate"] > 0.05
    assert validation["plain_formula"]["performance"]["balanced_accuracy"]["low"] > 0.55
    assert {"learning", "calibration", "decision", "roc"} <= result.figures.keys()
    assert result._repr_html_().count("<figure") == len(result.figures)
    result.figures["roc"].save(tmp_path / "roc.png")
    assert (tmp_path / "roc.png").read_bytes().startswith(b"\x89PNG")
