"""Studies with an artefact, each run with default settings from both Python and the shell."""

import numpy as np
import pandas as pd
import pytest

import markersift
from conftest import command

pytestmark = pytest.mark.filterwarnings("ignore::markersift.DataWarning")


@pytest.fixture
def select(tmp_path):
    """Runs a frame through Python and its file through the command, which must agree."""

    def run(table, sheet=None, **options):
        options = {"method": "anova", "size": 4} | options
        words = [f"--{name}={','.join(value) if isinstance(value, list) else value}" for name, value in options.items()]
        table.to_csv(tmp_path / "table.csv")
        if sheet is not None:
            sheet.to_csv(tmp_path / "sheet.csv")
            words += ["--samples", tmp_path / "sheet.csv"]
        done = command("select", tmp_path / "table.csv", "--label", "arm", *words, "-o", tmp_path / "out", "--force")
        assert done.returncode == 0, done.stderr
        result, saved = markersift.select(table, "arm", samples=sheet, **options), markersift.load(tmp_path / "out")
        assert panel(result) == panel(saved)
        assert score(result) == score(saved)
        return result

    return run


def score(result):
    return result.performance["estimate"]["balanced_accuracy"]


def panel(result):
    return result.panel["feature"].tolist()


def frame(values, is_case):
    index = pd.Index([f"x{row:03}" for row in range(len(values))], name="sample")
    return pd.DataFrame(values, index=index).add_prefix("v").assign(arm=np.where(is_case, "treated", "placebo"))


def noise(n=70, p=90, seed=0):
    """The second half are the cases."""
    return frame(np.random.default_rng(seed).normal(size=(n, p)).round(4), np.arange(n) >= n // 2)


def is_case(table):
    return (table["arm"] == "treated").to_numpy()


def repeated(n_subjects, each, within, seed=0):
    rng, subject = np.random.default_rng(seed), np.arange(n_subjects * each) // each
    values = rng.normal(size=(n_subjects, 150))[subject] + within * rng.normal(size=(len(subject), 150))
    return frame(values.round(4), subject % 2 == 1), [f"k{number}" for number in subject]


def counts(n=64, p=400, centre=4.0, ratio=1.0, folds=(), seed=0):
    """Negative binomial counts whose cases are `ratio` times as deep. The first features change by `folds`."""
    rng, cases = np.random.default_rng(seed), np.arange(n) % 2 == 1
    means = np.tile(np.random.default_rng(99).lognormal(centre, 1.3, p), (n, 1))
    means[:, : len(folds)] = np.exp(centre + 1) * np.where(cases[:, None], folds, 1)
    depths = rng.lognormal(0, 0.25, n) * ratio**cases
    return frame(rng.poisson(means * depths[:, None] * rng.gamma(8, 1 / 8, (n, p))), cases)


@pytest.mark.parametrize(("name", "in_sheet"), [("Participant ID", False), ("mouse", True), ("origin", True)])
def test_a_column_of_subjects_gives_the_groups(select, name, in_sheet):
    table, subjects = repeated(22, 5, within=0.8)
    table[name] = subjects
    given = (table.drop(columns=["arm", name]), table[["arm", name]]) if in_sheet else (table,)
    result = select(*given, size=20)
    assert result.record["input"]["groups_column"] == name
    assert "No reliable signal" in str(result)
    assert f'"{name}" gives the groups' in str(result)
    assert score(select(*given, size=20, groups="none")) > score(result) + 0.15


def test_near_copies_share_a_fold_without_a_column(select):
    table, subjects = repeated(30, 2, within=0.2)
    folds = select(table).predictions.pivot(index="sample", columns="repeat", values="fold")
    assert (folds.loc[table.index].groupby(subjects).nunique() == 1).all(axis=None)


def test_given_folds_that_divide_near_copies_learn_nothing_from_them(select):
    table = repeated(40, 2, within=0.2)[0].assign(part=np.arange(80) % 5)
    by_part = {"fold_column": "part", "size": 20}
    assert "No reliable signal" in str(markersift.select(table, "arm", method="anova", **by_part))
    assert score(markersift.select(table, "arm", method="anova", groups="none", **by_part)) > 0.8


def test_ids_that_begin_with_their_subject_give_the_groups(select):
    table, subjects = repeated(14, 9, within=1.5)
    table.index = pd.Index([f"trial-{subject}_w{row % 9}" for row, subject in enumerate(subjects)], name="sample")
    assert select(table).record["input"]["n_groups"] == 14


def test_subjects_that_are_named_only_in_their_first_rows_are_refused():
    table, subjects = repeated(12, 4, within=1.5)
    table["volunteer"] = [subject if row % 4 == 0 else None for row, subject in enumerate(subjects)]
    with pytest.raises(markersift.DataError, match=r'"volunteer".*groups="none"'):
        markersift.select(table, "arm")


def test_site_sex_and_batch_are_no_subjects(select):
    table, rows = noise(), np.arange(70)
    sheet = table[["arm"]].assign(site=rows % 7, sex=np.array(["F", "M"])[rows % 2], batch=rows // 5)
    sheet["animal"] = np.array(["hen", "duck", "goose"])[rows % 3]
    shifts = np.random.default_rng(1).normal(0, 0.5, (7, 90))[rows % 7]
    assert select(table.drop(columns="arm") + shifts, sheet).record["input"]["n_groups"] is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("record_no", lambda cases, rng: 5001 + np.arange(70)),
        ("lfd", lambda cases, rng: 300 + np.arange(70)),
        ("Plate Number", lambda cases, rng: 1 + np.arange(70) // 18),
        ("days_to_relapse", lambda cases, rng: rng.gamma(4, np.where(cases, 50, 300)).round(1)),
        ("hba", lambda cases, rng: np.sort(rng.normal(48, 6, 70)).round(2)),
        ("total_counts", lambda cases, rng: rng.normal(2.0 * cases).round(3)),
        ("flag", lambda cases, rng: cases.astype(int)),
    ],
)
def test_a_column_that_is_no_measurement_is_set_aside_and_can_be_brought_back(select, name, values):
    table = noise()
    table[name] = values(is_case(table), np.random.default_rng(1))
    result = select(table)
    assert result.record["input"]["set_aside"] == [name]
    assert name in str(result)
    assert "No reliable signal" in str(result)
    assert panel(select(table, features=name))[0] == name
    assert score(select(table, keep=name)) > 0.75


def test_a_perfect_marker_among_like_features_stays(select):
    table = noise()
    table["v7"] += 9 * is_case(table)
    assert panel(select(table))[0] == "v7"


@pytest.mark.parametrize("kind", ["abundant", "whole among several units"])
def test_a_marker_that_only_looks_odd_stays(select, kind):
    table = noise(p=24)
    table["v7"] += 2 * is_case(table)
    if kind == "abundant":
        table["v7"] += 12
    else:
        table.iloc[:, :-1] = (table.iloc[:, :-1] + 6) * np.geomspace(0.05, 90, 24)[::-1]
        table["v7"] = table["v7"].round()
    assert panel(select(table))[0] == "v7"


def test_logged_values_that_all_lie_higher_in_one_class_are_refused(select):
    table = noise(p=250)
    table.iloc[:, :-1] += 20 + 0.7 * is_case(table)[:, None]
    with pytest.raises(markersift.DataError, match=r'higher in "treated".*counts="no"'):
        markersift.select(table, "arm")
    assert score(select(table, counts="no")) > 0.6


def test_columns_of_test_statistics_are_no_samples(tmp_path):
    table = counts(n=20)
    by_gene = table.drop(columns="arm").T.assign(logFC=0.3, PValue=0.2, FDR=0.9).rename_axis("gene")
    by_gene.to_csv(tmp_path / "genes.csv")
    read = markersift.select(tmp_path / "genes.csv", table["arm"], method="anova", size=2)
    assert len(read.record["input"]["samples"]) == 20
    assert read.record["input"]["counts"]


@pytest.mark.parametrize("kind", ["bulk", "filtered", "fractional", "beside a covariate", "sparse"])
def test_depth_is_no_marker(select, kind):
    def study(seed):
        table = counts(n=200, centre=-0.5, ratio=3, seed=seed) if kind == "sparse" else counts(ratio=3, seed=seed)
        values, rng = table.drop(columns="arm"), np.random.default_rng(seed)
        if kind == "filtered":
            values = values.loc[:, values.min() > 20]
        if kind == "fractional":
            values = (values * rng.uniform(0.9, 1.1, values.shape)).round(2)
        if kind == "beside a covariate":
            values = values.assign(purity_z=rng.normal(size=len(values)).round(3))
        return values.assign(arm=table["arm"])

    results = [select(study(seed), size=15) for seed in range(3)]
    assert all(result.record["input"]["counts"] for result in results)
    assert np.mean([score(result) for result in results]) < 0.6
    assert score(select(study(0), size=15, counts="no")) > 0.85


@pytest.mark.parametrize(("kind", "written"), [("amounts", 0), ("amounts", np.nan), ("counts", np.nan)])
def test_gaps_do_not_give_the_level_away(select, kind, written):
    def study(seed, folds=()):
        table = counts(n=100, centre=1.0 if kind == "counts" else 9.0, ratio=2.5, folds=folds, seed=seed)
        values = table.drop(columns="arm") / (1 if kind == "counts" else 0.0137)
        return values.round(2).where(values > values.stack().quantile(0.2), written).assign(arm=table["arm"])

    assert np.mean([score(select(study(seed), size=15)) for seed in range(3)]) < 0.6
    assert "v0" in panel(select(study(0, folds=[0.2])))
    on_off = study(0)
    on_off["v1"] = on_off.drop(columns="arm").mean(axis=1).round().where(is_case(on_off), written)
    assert panel(select(on_off))[0] == "v1"


@pytest.mark.parametrize("scale", [lambda values: values, np.log1p, lambda values: np.log2(1 + values)])
def test_sparse_counts_that_were_scaled_are_refused_only_at_unequal_depth(select, scale):
    def study(ratio):
        table = counts(centre=-0.5, ratio=ratio)
        values = table.drop(columns="arm")
        return scale(1e4 * values.div(values.sum(axis=1), axis=0)).round(4).assign(arm=table["arm"])

    with pytest.raises(markersift.DataError, match="raw counts"):
        markersift.select(study(2.5), "arm")
    assert "No reliable signal" in str(select(study(1)))


def test_faint_markers_are_found_at_unequal_depth(select):
    result = select(counts(n=300, centre=-1.2, ratio=3, folds=[5, 5, 5]), size=3)
    assert sorted(panel(result)) == ["v0", "v1", "v2"]


def test_a_dominant_gene_bends_no_other_and_a_panel_with_depths_still_predicts(select):
    table, cohort = counts(folds=[400]), counts(folds=[400], seed=1)
    others = select(table, keep="v0", size=10).panel
    assert 2 <= (others["direction"] == "down").sum() <= 8
    result = select(table, size=1)
    part = cohort[["v0"]].assign(total=cohort.drop(columns="arm").sum(axis=1))
    assert (result.predict(part, depth="total")["predicted"].to_numpy() == cohort["arm"].to_numpy()).all()


def test_a_kept_gene_is_normalised_like_the_rest(select):
    result = select(counts(ratio=4), keep=["v1", "v2", "v3"])
    assert result.record["validation"]["covariates_alone"]["performance"]["balanced_accuracy"]["estimate"] < 0.7


def test_whole_number_intensities_are_no_counts(select):
    rng, cases = np.random.default_rng(0), np.arange(50) % 2 == 1
    values = rng.normal(rng.uniform(200, 3000, 300), 25, (50, 300))
    values[:, :2] += 120 * cases[:, None]
    result = select(frame(values.round().astype(int), cases), size=2)
    assert not result.record["input"]["counts"]
    assert sorted(panel(result)) == ["v0", "v1"]


def test_skewed_amounts_get_a_log_unless_told_otherwise(select):
    table = noise()
    table = np.exp(1.5 * table.drop(columns="arm")).round(4).assign(arm=table["arm"])
    assert "log2" in select(table).record["input"]["scale"]
    assert "log2" not in select(table, log="no").record["input"]["scale"]


@pytest.mark.parametrize("written", [np.nan, "<LLOQ", "n.d.", "< 0.2 ng/L"])
def test_a_marker_below_detection_in_one_class_is_found_and_marked(select, written):
    table = noise()
    table["v5"] = (table["v5"] + 3 * ~is_case(table)).astype(object).where(lambda own: own > 1.5, written)
    result = select(table, size=1)
    assert panel(result) == ["v5"]
    assert score(result) > 0.85
    assert "Of the values" in str(result)
    assert "missing" in result.panel["remark"][0]


def test_an_undetermined_cycle_is_late(select):
    table = noise()
    table = (table.drop(columns="arm") + 28).round(3).assign(arm=table["arm"])
    table["v3"] = (table["v3"] + 5).round(3).astype(object).where(~is_case(table), "Undetermined")
    first = select(table).panel.iloc[0]
    assert (first["feature"], first["marks"], first["direction"]) == ("v3", "treated", "up")


def test_a_code_for_no_value_hides_no_marker(select):
    table = noise()
    table["v2"] += 2.5 * is_case(table)
    table.loc["x050", "v2"] = -99999
    result = select(table)
    assert panel(result)[0] == "v2"
    assert "-99999 in v2 of x050" in str(result)


def test_empty_samples_pools_and_placeholders_are_left_out(select):
    table = noise()
    table.iloc[0, :-1] = np.nan
    table.loc[table.index[1:7], "arm"] = "Pooled QC"
    table.loc[table.index[7:13], "arm"] = ["[Not Available]", "unknown", "not reported"] * 2
    read = select(table).record["input"]
    assert [(own["name"], own["size"]) for own in read["classes"]] == [("placebo", 22), ("treated", 35)]
    assert len(select(table, classes="Pooled QC,placebo,treated").record["input"]["classes"]) == 3


@pytest.mark.parametrize(
    ("case", "control"),
    [("Metastatic", "Blood Derived Normal"), ("PDAC", "HC"), ("Non-Hodgkin lymphoma", "Healthy"), ("Dead", "Alive")],
)
def test_the_control_is_known_by_its_words_however_rare(select, case, control):
    read = select(noise().assign(arm=[control] * 20 + [case] * 50), specificity=0.8).record["input"]
    assert read["classes"][read["positive"]]["name"] == case


def test_a_specificity_needs_to_know_the_control():
    with pytest.raises(markersift.SettingError, match="positive"):
        markersift.select(noise().assign(arm=["east"] * 20 + ["west"] * 50), "arm", specificity=0.8)


def test_repeated_names_are_told_apart_by_their_ids_or_refused(tmp_path):
    def save(name, seed, order, with_ids=True):
        table = noise(p=30, seed=seed)
        table["v1"] += 6 * is_case(table)
        by_gene = table.drop(columns="arm").T.rename_axis("probe").reset_index()
        by_gene.insert(0, "symbol", ["KRAS", "KRAS", *(f"S{j}" for j in range(28))])
        by_gene[::order].drop(columns=[] if with_ids else "probe").to_csv(tmp_path / name, index=False)
        return table["arm"]

    labels = save("train.csv", 0, 1)
    result = markersift.select(tmp_path / "train.csv", labels, method="anova", size=1)
    save("reversed.csv", 1, -1)
    assert (result.predict(tmp_path / "reversed.csv")["predicted"].to_numpy() == labels.to_numpy()).mean() > 0.95
    save("bare.csv", 1, -1, with_ids=False)
    with pytest.raises(markersift.DataError, match="KRAS"):
        result.predict(tmp_path / "bare.csv")
