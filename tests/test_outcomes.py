"""Survival and numeric outcomes as studies have them, from Python and the shell."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import cross_val_score

import markersift as ms
from conftest import command, found

pytestmark = pytest.mark.filterwarnings("ignore::markersift.DataWarning")
SURVIVAL = {"time": "months", "event": "status"}
NUMBER = {"outcome": "dose"}


def study(n=90, p=30, seed=0, strength=1.0):
    """g0 raises the hazard and the dose, and g1 lowers them."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, p)).round(3)).add_prefix("g").add_prefix("s", axis=0).rename_axis("sample")
    signal = strength * (X["g0"] - X["g1"])
    death, loss = rng.exponential(20 * np.exp(-signal)), rng.exponential(40, n)
    follow_up = X.assign(months=np.minimum(death, loss).round(2), status=(death < loss).astype(int))
    return follow_up, X.assign(dose=(signal + rng.normal(size=n)).round(3))


def structured(table):
    return np.array(list(zip(table["status"] == 1, table["months"], strict=True)), dtype=[("died", bool), ("t", float)])


def words(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


@pytest.fixture
def select(tmp_path):
    """Runs a frame through Python and its file through the command, which must agree or refuse alike."""

    def run(table, **options):
        options = {"size": 2, "trees": 40, "repeats": 1} | options
        table.to_csv(tmp_path / "table.csv")
        done = command("select", tmp_path / "table.csv", *words(options), "-o", tmp_path / "out", "--force")
        try:
            result = ms.select(table, quiet=True, **options)
        except ms.MarkersiftError:
            assert done.returncode in (1, 2)
            raise
        assert done.returncode == 0, done.stderr
        assert result.performance.equals(ms.load(tmp_path / "out").performance)
        assert "NaN" not in done.stdout + (tmp_path / "out/report.html").read_text()
        return result

    return run


def score(result):
    return result.performance["estimate"].iloc[0]


@pytest.mark.parametrize(
    "coding",
    [(False, True), ("FALSE", "TRUE"), ("Alive", "Dead"), ("0:LIVING", "1:DECEASED"), ("no relapse", "Relapse")],
)
def test_event_codings_give_one_result_and_are_counted(select, coding):
    table, _ = study()
    result = select(table.assign(status=table["status"].map(dict(enumerate(coding)))), **SURVIVAL)
    assert result.performance.equals(select(table, **SURVIVAL).performance)
    assert f"{table['status'].sum()} events (status = {coding[1]})" in repr(result)


def test_an_unclear_coding_is_refused_until_the_event_is_named(select):
    table, _ = study()
    plain, competing = select(table, **SURVIVAL), np.where(table["status"], 1, 2 * (np.arange(90) % 2))
    for status, value in [(table["status"] + 1, 2), (competing, 1)]:
        with pytest.raises(ms.DataError, match=r"cannot be told which value.*`event_value`"):
            select(table.assign(status=status), **SURVIVAL)
        named = select(table.assign(status=status), event_value=value, **SURVIVAL)
        assert named.performance.equals(plain.performance)
    assert 'Taken as censored: "0", "2"' in repr(named)
    assert named.evaluate(table.assign(status=competing), **SURVIVAL).equals(plain.evaluate(table, **SURVIVAL))
    with pytest.raises(ms.DataError, match="cannot be told"):
        select(table.rename(columns={"status": "censored"}), time="months", event="censored")
    with pytest.raises(ms.SettingError, match='no value "7"'):
        select(table, event_value=7, **SURVIVAL)


def test_a_time_of_zero_counts_a_missing_one_is_left_out_and_a_negative_one_is_refused(select):
    table = study()[0].astype({"status": object})
    table.loc["s0", "months"], table.loc["s1", "months"], table.loc["s2", "status"] = 0, np.nan, "[Not Available]"
    result = select(table, **SURVIVAL)
    assert {"s0", "s1", "s2"} & set(result.predictions["sample"]) == {"s0"}
    assert '2 of 90 samples ("s1", "s2")' in result.warnings[0]
    table.loc["s5", "months"] = -1
    with pytest.raises(ms.DataError, match=r'"s5" has -1.*cannot be negative'):
        select(table, **SURVIVAL)


def test_a_word_among_numbers_is_refused_and_decimal_commas_are_read(select, tmp_path):
    _, table = study()
    plain = select(table, **NUMBER)
    table.to_csv(tmp_path / "european.csv", sep=";", decimal=",", float_format="%.3f")
    table.T.to_csv(tmp_path / "turned.tsv", sep="\t")
    for name in ("european.csv", "turned.tsv"):
        assert ms.select(tmp_path / name, size=2, trees=40, repeats=1, quiet=True, **NUMBER).performance.equals(
            plain.performance
        )
    with pytest.raises(ms.DataError, match='"s3" has ">10" as its "dose"'):
        select(table.assign(dose=table["dose"].astype(object).mask(table.index == "s3", ">10")), **NUMBER)


def test_few_events_get_fewer_folds_and_none_a_refusal(select):
    table, _ = study(60)
    with_events = lambda count: table.assign(status=(np.arange(60) < count).astype(int))  # noqa: E731
    result = select(with_events(4), **SURVIVAL)
    assert "has 4 folds, since 4 of the 60 samples have an event" in result.notes[0]
    assert list(result.predictions.groupby("fold")["event"].sum()) == [1, 1, 1, 1]
    assert result.performance.notna().all(axis=None)
    for count, reason in [(2, "too small to validate"), (0, "has no events")]:
        with pytest.raises(ms.DataError, match=reason):
            select(with_events(count), **SURVIVAL)


@pytest.mark.parametrize("options", [{"size": 1}, {"rule": "auto"}, {"size": 1, "method": "elastic-net"}])
def test_a_gene_that_orders_the_deaths_has_a_concordance_of_one(options):
    table, _ = study(strength=0)
    table["months"] += np.arange(90) / 1e4
    table["g7"] = np.linspace(-2, 2, 90)[(-table["months"]).rank(method="first").astype(int) - 1]
    result = ms.select(table, quiet=True, **SURVIVAL, **options)
    # On the scale of ranks, two samples beyond the training range tie.
    assert (list(result.panel["feature"]), score(result)) == (["g7"], pytest.approx(1, abs=5e-4))
    assert np.isfinite(result.ranking["score"]).all()
    assert result.performance["low"]["concordance"] < 1


def test_a_higher_score_is_a_higher_risk_and_a_reversed_cohort_is_not_flipped(select, tmp_path):
    result, (cohort, _) = select(study()[0], **SURVIVAL), study(seed=1)
    assert dict(result.panel[["feature", "direction"]].to_numpy()) == {"g0": "up", "g1": "down"}
    predicted = result.predict(cohort)
    assert predicted["risk_score"].corr(cohort["g0"] - cohort["g1"]) > 0.8
    assert predicted.groupby("risk_group")["risk"].min().idxmax() == "high"
    assert result.evaluate(study(seed=1, strength=-1)[0], **SURVIVAL)["high"]["concordance"] < 0.5
    cohort.to_csv(tmp_path / "cohort.csv")
    done = command("predict", tmp_path / "out", tmp_path / "cohort.csv", *words(SURVIVAL))
    assert done.stdout.startswith("sample\trisk_score\trisk\trisk_group\n")
    assert f"Concordance {result.evaluate(cohort, structured(cohort))['estimate'].iloc[0]:.2f}" in done.stderr


def test_past_the_follow_up_the_horizons_scores_are_undefined(select):
    table, _ = study()
    result = select(table, horizon=5000, **SURVIVAL)
    assert list(result.performance["estimate"].isna()) == [False, False, True, True]
    assert "At time 5000: AUC undefined, Brier score undefined." in repr(result)
    assert "risk" not in {*result.predict(table), *result.predictions}
    short = table.assign(status=table["status"] * (table["months"] < 5), months=table["months"].clip(upper=5))
    assert select(table, horizon=10, **SURVIVAL).evaluate(short, **SURVIVAL)["estimate"].isna().sum() == 2


def test_a_median_that_is_not_reached_is_printed_so(select):
    table, _ = study()
    early = table.assign(status=table["status"] * (table["months"] < 12), months=table["months"].clip(upper=12))
    result = select(early, **SURVIVAL)
    groups, held_out = result.record["validation"]["risk_groups"], result.predictions.groupby("risk_group")["event"]
    assert "median not reached): hazard ratio" in repr(result)
    assert {name: groups[name]["n_events"] for name in ("low", "high")} == dict(held_out.sum())


def test_another_endpoint_is_never_a_feature(select):
    table, _ = study(strength=0)
    rng = np.random.default_rng(1)
    relapse = table["months"] * np.where(rng.random(90) < 0.5, 1, rng.random(90))
    flag = table["status"] | (rng.random(90) < 0.2)
    others = {"PFS.time": relapse, "DSS_STATUS": flag, "t2": (30.44 * relapse).round(), "ev2": flag, "w": relapse / 20}
    result = select(table.assign(**others), **SURVIVAL)
    assert set(result.record["input"]["set_aside"]) == set(others)
    assert result.performance.equals(select(table, **SURVIVAL).performance)


def test_endpoints_are_told_from_markers_among_flags_and_by_their_gaps(select):
    table, _ = study(strength=0)
    rng, died = np.random.default_rng(1), table["status"] == 1
    some = (died & (rng.random(90) < 0.4)).astype(int)
    flags = table.assign(**{name: (table[name] > 0).astype(int) for name in table.filter(regex="^g")})
    others = {"DSS": some, "cancer_death": some, "k": died.astype(int)}
    assert set(select(flags.assign(**others), **SURVIVAL).record["input"]["set_aside"]) == set(others)
    others = {"age_at_death": (table["g0"] + 70).where(died), "cause": table["g1"].where(died), "CVD_death": some}
    assert set(select(table.assign(**others), **SURVIVAL).record["input"]["set_aside"]) == set(others)
    result = select(table.assign(TP53_mut=(died ^ (rng.random(90) < 0.12)).astype(int)), **SURVIVAL)
    assert result.panel["feature"][0] == "TP53_mut"
    assert any("possible leak" in warning and "TP53_mut" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("name", "coding"),
    [("relapse_free", ["no", "yes"]), ("no_event", [0, 1]), ("Survival", [0, 1]), ("os", ["0:DECEASED", "1:LIVING"])],
)
def test_a_status_that_may_count_the_survivors_is_refused(select, name, coding):
    table, _ = study()
    table[name] = np.array(coding)[table.pop("status")]
    with pytest.raises(ms.DataError, match="cannot be told which value"):
        select(table, time="months", event=name)


def test_a_code_among_the_times_is_missing_and_durations_are_days(select):
    table, _ = study()
    coded = table.assign(months=table["months"].mask(np.arange(90) < 4, 9999))
    assert select(coded, **SURVIVAL).performance.equals(select(table[4:], **SURVIVAL).performance)
    days = table.assign(months=pd.to_timedelta(table["months"], unit="D"))
    assert ms.select(days, size=2, trees=40, quiet=True, **SURVIVAL).record["input"]["follow_up"]["horizon"] < 30


def test_a_cohort_with_a_covariate_or_times_in_another_unit_is_noticed(select):
    table = study()[0].assign(age=np.arange(90) % 40 + 40)
    result = select(table, keep="age", **SURVIVAL)
    for age, reason in [(365 * table["age"], '"age" ran from 40 to 79'), (np.nan, "which is empty")]:
        with pytest.raises(ms.DataError, match=reason):
            result.predict(table.assign(age=age))
    for factor in (30, 1 / 12):
        with pytest.warns(ms.DataWarning, match="in the unit of training"):
            result.evaluate(table.assign(months=factor * table["months"]), **SURVIVAL)


def test_the_outcome_in_another_form_is_never_a_feature(select):
    _, table = study(strength=0)
    others = {"z": np.exp(table["dose"] / 3), "responder": (table["dose"] > 0).astype(int)}
    assert set(select(table.assign(**others), **NUMBER).record["input"]["set_aside"]) == set(others)


@pytest.mark.parametrize(("which", "outcome"), [(0, SURVIVAL), (1, NUMBER)])
def test_covariates_are_unpenalised_and_their_own_score_is_shown(select, which, outcome):
    table = study(200)[which].rename(columns={"g0": "age"}).drop(columns="g1")
    result = select(table, keep="age", **outcome)
    assert "With the covariates alone" in repr(result)
    assert "No reliable gain over the covariates" in repr(result)
    # The truth is 1, which the other marker's absence weakens in a hazard. A penalty would halve it.
    result = ms.select(table, keep="age", regressor="linear", size=2, quiet=True, **outcome)
    slope = result.predict(table.assign(age=1)).iloc[:, 1] - result.predict(table.assign(age=0)).iloc[:, 1]
    assert 0.6 < slope.mean() < 1.2


@pytest.mark.parametrize("strength", [0, 1])
def test_r2_comes_from_the_pooled_errors_and_can_be_negative(select, strength):
    result = select(study(p=300, seed=1, strength=strength)[1], **NUMBER)
    pairs = result.predictions["observed"], result.predictions["predicted"]
    expected = [metric(*pairs) for metric in (r2_score, root_mean_squared_error, mean_absolute_error)]
    assert list(result.performance["estimate"]) == pytest.approx(expected)
    assert result.record["performance"]["r2"]["estimate"] == score(result)
    assert ("R² on new samples: -0." in repr(result)) == ("No reliable signal" in repr(result)) == (strength == 0)


@pytest.mark.parametrize("method", ["preconditioned", "consensus", "rf-rfe", "anova", "elastic-net", "boruta", "mrmr"])
def test_a_skewed_outcome_or_a_wild_value_does_not_choose_the_panel(method):
    _, table = study(150, 200)
    wild = table["dose"].mask(table.index == "s4", 5000)
    for dose in (np.exp(1.5 * table["dose"]), wild):
        result = ms.select(table.assign(dose=dose), method=method, size=2, no_validation=True, quiet=True, **NUMBER)
        assert set(result.panel["feature"]) == {"g0", "g1"}
    assert '"s4: 5000"' in result.warnings[0]
    cohort = study(150, 200, seed=1)[1]
    assert result.evaluate(cohort, **NUMBER)["estimate"]["r2"] > 0.45


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"label": "months"}, r"looks continuous.*`outcome`"),
        ({"time": "months"}, "time: it needs `event`"),
        ({"label": "status", "outcome": "months"}, "a run has one outcome"),
        (SURVIVAL | {"classifier": "svm"}, "does not apply to survival; use `regressor`"),
        ({"outcome": "months", "horizon": 3}, "does not apply to a number"),
        ({"label": "status", "regressor": "linear"}, "does not apply to classes"),
    ],
)
def test_options_of_another_outcome_are_refused(select, options, reason):
    with pytest.raises(ms.MarkersiftError, match=reason):
        select(study()[0], **options)


@pytest.mark.parametrize(("which", "outcome", "figure"), [(0, SURVIVAL, "concordance"), (1, NUMBER, "r2")])
def test_compare_inspect_and_report_take_each_outcome(tmp_path, which, outcome, figure):
    study()[which].to_csv(file := tmp_path / "table.csv")
    lists = ["--method=anova,mrmr", "--regressor=linear,forest", "--size=2,8", "--trees=20"]
    assert command("compare", file, *words(outcome), *lists, "-o", tmp_path / "out").returncode == 0
    comparison = pd.read_csv(tmp_path / "out/comparison.tsv", sep="\t")
    assert len(comparison) == 10
    assert comparison[figure].is_monotonic_decreasing
    drawn = (tmp_path / f"out/figures/{figure}.svg").read_bytes()
    assert command("report", tmp_path / "out").returncode == 0
    assert (tmp_path / f"out/figures/{figure}.svg").read_bytes() == drawn
    inspection = json.loads(command("inspect", file, *words(outcome), "--json").stdout)
    assert (inspection["n_features"], len(inspection["range"]), "n_events" in inspection) == (30, 3, which == 0)


def test_the_report_draws_risk_groups_and_predictions(select, tmp_path):
    table, doses = study()
    result = select(table, **SURVIVAL)
    figure, groups = (tmp_path / "out/figures/risk-groups.svg").read_text(), result.record["validation"]["risk_groups"]
    assert f"Hazard ratio {groups['hazard_ratio']['estimate']:.3g}" in figure
    assert all(f"\n{len(groups[name]['times'])}\n" in figure for name in ("low", "high"))
    select(doses, **NUMBER)
    assert (tmp_path / "out/figures/predicted.svg").read_text().count("<circle") == 90
    assert not (tmp_path / "out/figures/risk-groups.svg").exists()


def test_arrays_and_a_structured_y_give_what_names_do():
    table, _ = study()
    X, options = table.drop(columns=["months", "status"]), {"size": 2, "trees": 20, "quiet": True}
    named = ms.select(table, **SURVIVAL, **options)
    assert found(ms.select(X, time=table["months"][::-1], event=table["status"], **options)) == found(named)
    assert ms.select(X, structured(table), **options).performance.equals(named.performance)
    model = pickle.loads(pickle.dumps(ms.PanelSurvival(size=2, n_estimators=20).fit(X, structured(table))))
    assert np.array_equal(model.predict(X[["g1", "g0"]]), named.predict(X)["risk_score"])
    assert np.array_equal(model.predict_risk(X), named.predict(X)["risk"])
    assert model.score(X, structured(table)) == named.evaluate(table, **SURVIVAL)["estimate"]["concordance"]


def test_the_estimators_and_selectors_work_in_cross_val_score():
    table, doses = study(200, 10)
    X, y = table.iloc[:, :10], structured(table)
    for panel, forest, outcome, floor in [
        (ms.PanelSurvival(n_estimators=30), ms.RandomSurvivalForest(200), y, 0.65),
        (ms.PanelRegressor(n_estimators=30), ms.RandomForestRegressor(200), doses["dose"], 0.45),
    ]:
        assert cross_val_score(panel, X, outcome).mean() > floor
        assert cross_val_score(forest, X, outcome).mean() == pytest.approx(forest.fit(X, outcome).oob_score_, abs=0.06)
        assert forest.oob_score_ > floor
        assert set(np.argsort(-forest.permutation_importances_)[:2]) == {0, 1}
        assert list(ms.ElasticNet(n_features_to_select=2).fit(X, outcome).get_feature_names_out()) == ["g0", "g1"]
    whole = ms.Anova(n_features_to_select=2, outcome="numeric").fit(X, (10 * doses["dose"]).astype(int))
    assert list(whole.get_feature_names_out()) == ["g0", "g1"]
