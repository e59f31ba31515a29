"""Several tables in one run, and an AnnData."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

import markersift
from conftest import command, found, make_study

QUICK = {"method": "anova", "size": 4, "folds": 3, "repeats": 1, "quiet": True}
WORDS = ["--method", "anova", "--size", 4, "--folds", 3, "--repeats", 1, "--label", "kind"]


def omics(seed=0, n=60):
    """Counts with uneven depths, logged proteins, and noise. The first two have two markers each."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    index = pd.Index([f"s{row}" for row in range(n)], name="sample")
    means = np.geomspace(1, 500, 80)[::-1] * rng.uniform(0.5, 2, (n, 1)) * rng.gamma(20, 1 / 20, (n, 80))
    means[:, 20:22] *= 1 + 1.5 * y[:, None]
    proteins = rng.normal(size=(n, 12)) + 2.5 * y[:, None] * (np.arange(12) < 2)
    values = {"rna": rng.poisson(means), "protein": proteins.round(3), "extra": rng.normal(size=(n, 30)).round(3)}
    tables = {name: pd.DataFrame(own, index=index).add_prefix(name[0]) for name, own in values.items()}
    return tables, pd.Series(np.array(["control", "case"])[y], index=index, name="kind")


def test_each_table_is_prepared_and_scored_in_its_own_way():
    tables, y = omics()
    result = markersift.select(tables, y, **QUICK)
    assert dict(result.panel[["feature", "table"]].values) == dict.fromkeys(["r20", "r21"], "rna") | dict.fromkeys(
        ["p0", "p1"], "protein"
    )
    scales = {own["name"]: own["scale"] for own in result.record["input"]["tables"]}
    assert scales == {"extra": "as given", "protein": "as given", "rna": "log2(1 + normalised count)"}
    folds = result.markers.dropna(subset="fold_change")
    assert set(folds["table"]) == {"rna"}
    for own in result.record["validation"]["tables"]:
        alone = markersift.select(tables[own["name"]], y, **QUICK).performance["estimate"].iloc[0]
        assert own["performance"]["balanced_accuracy"]["estimate"] == pytest.approx(alone, abs=0.07)
        assert f'the table "{own["name"]}" alone' in repr(result)


def test_files_in_any_order_and_either_way_up_give_what_frames_do(tmp_path):
    tables, y = omics()
    expected = found(markersift.select(tables, y, **QUICK))
    tables["rna"].T.rename_axis("gene").to_csv(tmp_path / "study_rna.csv")
    tables["protein"].iloc[::-1].assign(kind=y).to_csv(tmp_path / "study_protein.csv")
    tables["extra"].to_csv(tmp_path / "study_extra.csv")
    y.to_csv(tmp_path / "sheet.csv")
    paths = sorted(tmp_path.glob("study_*"))
    for given in (paths, [*paths[::-1], "--samples", tmp_path / "sheet.csv"]):
        done = command("select", *given, *WORDS, "-o", tmp_path / "out", "--force")
        assert done.returncode == 0, done.stderr
        record = found(markersift.load(tmp_path / "out"))
        assert all(record[key] == expected[key] for key in ("panel", "performance", "input", "validation"))

    done = command("predict", tmp_path / "out", f"b={paths[2]}", f"a={paths[1]}")
    by_command = pd.read_csv(io.StringIO(done.stdout), sep="\t", index_col="sample")
    by_frames = markersift.load(tmp_path / "out").predict(tables).set_index("sample")
    assert np.allclose(by_command["score_case"], by_frames.loc[by_command.index, "score_case"], atol=1e-4)


def test_a_sheet_joins_tables_that_have_ids_of_their_own(tmp_path):
    tables, y = omics()
    sheet = y.to_frame().assign(run=[f"run-{99 - row}x" for row in range(len(y))])
    sheet.to_csv(tmp_path / "sheet.csv")
    tables["rna"].set_axis(sheet["run"]).sort_index().to_csv(tmp_path / "rna.csv")
    tables["protein"].to_csv(tmp_path / "protein.csv")
    paths = [tmp_path / "rna.csv", tmp_path / "protein.csv"]
    result = markersift.select(paths, "kind", samples=tmp_path / "sheet.csv", **QUICK)
    assert set(result.panel["feature"]) == {"r20", "r21", "p0", "p1"}
    with pytest.raises(markersift.SettingError, match="series"):
        markersift.select(paths, y.to_numpy(), samples=tmp_path / "sheet.csv", **QUICK)


def test_samples_that_lack_a_table_are_left_out_and_counted():
    tables, y = omics()
    short = tables | {"rna": tables["rna"].iloc[3:], "protein": tables["protein"].drop("s9").iloc[::-1]}
    with pytest.warns(UserWarning, match='4 of 60 \\(1 not in "protein", 3 not in "rna"\\)'):
        result = markersift.select(short, y, **QUICK)
    complete = {name: own.drop(["s0", "s1", "s2", "s9"]) for name, own in tables.items()}
    assert found(result)["performance"] == found(markersift.select(complete, y, **QUICK))["performance"]
    assert result.record["input"]["n_left_out"] == 4
    with pytest.raises(markersift.SettingError, match="series"):
        markersift.select(short, y.to_numpy()[4:], **QUICK)


def test_predict_needs_only_the_tables_of_the_panel():
    (tables, y), (cohort, truth) = omics(), omics(seed=1)
    result = markersift.select(tables, y, classifier="logistic", **QUICK)
    needed = {name: cohort[name] for name in ("rna", "protein")}
    whole = result.predict(cohort | {"extra": cohort["extra"].iloc[:5]})
    assert whole.equals(result.predict(needed)) and (whole["predicted"] == truth.to_numpy()).mean() > 0.9
    assert np.array_equal(whole["score_case"], result.predict(pd.concat(needed.values(), axis=1))["score_case"])
    assert "size_factor_rna" in whole and "size_factor_rna" in result.formula.to_string()
    with pytest.raises(markersift.DataError, match='needs the table "protein"'):
        result.predict(cohort["rna"])

    moved = {"rna": np.log2(1 + cohort["rna"]), "protein": 2 ** cohort["protein"]}
    with pytest.raises(markersift.DataError, match='counts in "rna"'):
        result.predict(needed | {"rna": cohort["rna"] / 97 + 0.01})
    with pytest.raises(markersift.DataError, match="align"):
        result.predict(moved)
    assert markersift.validate(result, moved, truth, align="cohort", quiet=True).performance["estimate"].iloc[0] > 0.9


def test_tables_of_the_same_genes_are_told_apart_by_name():
    (X, y), (other, _) = make_study(), make_study(seed=1)
    age = np.random.default_rng(0).normal(50, 9, len(y))
    tables = {"rna": X.assign(age=age), "cnv": other.sample(frac=1, random_state=0).set_axis(X.index).assign(age=age)}
    result = markersift.select(tables, y, **QUICK | {"size": 3})
    assert set(result.panel["feature"]) == {"rna:g0", "rna:g1", "rna:g2"}
    assert result.record["input"]["n_features"] == 81
    assert (result.predict({"rna": X})["predicted"] == y.to_numpy()).all()
    with pytest.raises(markersift.DataError, match='which table is the model\'s "rna"'):
        result.predict({"cnv": X})


@pytest.mark.parametrize("method", ["consensus", "rf-rfe", "iefs", "boruta", "elastic-net"])
def test_a_wide_table_does_not_drown_a_narrow_one(method):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    narrow = pd.DataFrame(rng.normal(size=(60, 10)) + 0.9 * y[:, None] * (np.arange(10) < 5)).add_prefix("n")
    tables = {"narrow": narrow, "wide": pd.DataFrame(rng.normal(size=(60, 4000))).add_prefix("w")}
    panel = markersift.select(tables, y, method=method, size=5, no_validation=True, bare=True, quiet=True).panel
    assert set(panel["table"]) == {"narrow"}


def test_what_cannot_be_joined_is_refused():
    tables, y = omics()
    rna, protein = tables["rna"], tables["protein"]
    for X, given, error in [
        ({"a": rna, "b": protein.rename(index=lambda id: f"{id}z")}, y, "no sample is in every table"),
        ({"a": rna, "b": protein.iloc[1:].reset_index(drop=True)}, y, "only numbers"),
        ({"a": rna, "b": protein.rename(index={"s1": "s0"})}, y, "more than once"),
        ({"a": rna.assign(kind=y), "b": protein.assign(kind=y.to_numpy()[::-1])}, "kind", "disagree"),
        (tables, "kidn", "no column"),
    ]:
        with pytest.raises((markersift.DataError, markersift.SettingError), match=error):
            markersift.select(X, given, **QUICK)


def cells(n_cells=1200, n_genes=60, n_donors=12):
    rng, donor = np.random.default_rng(0), np.arange(n_cells) % n_donors
    means = np.geomspace(2, 0.01, n_genes) * rng.gamma(20, 1 / 20, (n_donors, n_genes))[donor]
    means[:, 5] *= 1 + 3 * (donor % 2)
    obs = {"donor": [f"d{own}" for own in donor], "kind": np.where(donor % 2, "case", "control")}
    obs = pd.DataFrame(obs | {"type": rng.choice(["T", "B"], n_cells)}).astype("category").rename(index=str)
    var = pd.DataFrame({"gene_symbols": [f"SYM{j}" for j in range(n_genes)]}).rename(index="g{}".format)
    return AnnData(sparse.csr_matrix(rng.poisson(means).astype(np.float32)), obs=obs, var=var)


def test_an_anndata_gives_what_its_frame_and_obs_do():
    adata = cells()
    result = markersift.select(adata, "kind", **QUICK)
    assert (
        found(result)["performance"]
        == found(markersift.select(adata.to_df(), "kind", samples=adata.obs, **QUICK))["performance"]
    )
    assert tuple(result.panel.loc[0, ["feature", "description"]]) == ("g5", "SYM5")
    assert result.record["input"]["groups_column"] == "donor"
    assert np.array_equal(result.predict(adata[:, ::-1])["score_case"], result.predict(adata.to_df())["score_case"])


def test_a_sparse_anndata_is_never_dense_in_python():
    adata = cells(n_cells=1200, n_genes=300)
    wide = AnnData(sparse.hstack([adata.X, sparse.csr_matrix((1200, 40_000), dtype=np.float32)]).tocsr(), obs=adata.obs)
    tracemalloc.start()
    markersift.select(wide, "kind", no_validation=True, bare=True, method="anova", size=2, quiet=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * wide.n_obs * wide.n_vars / 3


def test_cells_are_summed_by_donor():
    adata = cells()
    sums, sheet = (
        adata.to_df().groupby(adata.obs["donor"].astype(str)).sum(),
        adata.obs.astype(str).groupby("donor").first(),
    )
    expected = found(markersift.select(sums, sheet["kind"], **QUICK))
    adata.layers["counts"], adata.X = adata.X, adata.X.log1p()
    record = found(markersift.select(adata, "kind", sum_by="Donor", measure="counts", **QUICK))
    assert (record["performance"], record["input"]["digest"]) == (expected["performance"], expected["input"]["digest"])
    by_type = markersift.select(adata, "type", sum_by=["donor", "type"], measure="counts", **QUICK).record["input"]
    assert (len(by_type["samples"]), by_type["n_groups"]) == (24, 12)
    for label, options, error in [
        ("kind", {}, "raw counts"),
        ("type", {"measure": "counts"}, 'differ in "type"'),
        ("kind", {"measure": "raw"}, "counts"),
    ]:
        with pytest.raises(markersift.SettingError, match=error):
            markersift.select(adata, label, sum_by="donor", **options, **QUICK)


def test_sums_take_a_column_of_the_cells_or_a_sheet_of_the_donors():
    adata = cells()
    expected = found(markersift.select(adata, "kind", sum_by="donor", **QUICK))["performance"]
    kinds = adata.obs.pop("kind")
    sheet = kinds.groupby(adata.obs["donor"].astype(str)).first().to_frame()
    assert found(markersift.select(adata, kinds, sum_by="donor", **QUICK))["performance"] == expected
    assert found(markersift.select(adata, "kind", samples=sheet, sum_by="donor", **QUICK))["performance"] == expected


def test_files_are_never_joined_on_row_numbers_and_options_take_a_tables_name(tmp_path):
    (X, y), (other, _) = make_study(), make_study(seed=1)
    paths = {"rna": tmp_path / "rna.csv", "cnv": tmp_path / "cnv.csv"}
    X.assign(kind=y).to_csv(paths["rna"])
    other.to_csv(paths["cnv"])
    result = markersift.select(paths, "kind", keep="rna:g0", ignore=["rna:g1", "cnv:g1"], **QUICK)
    assert result.record["input"]["covariates"] == ["rna:g0"] and not result.markers["feature"].str.endswith("g1").any()
    assert (result.predict(paths)["predicted"] == y.to_numpy()).all()
    X.assign(kind=y).reset_index(drop=True).to_csv(paths["rna"])
    other.reset_index(drop=True).to_csv(paths["cnv"])
    with pytest.raises(markersift.DataError, match="no sample ids"):
        markersift.select(paths, "kind", **QUICK)


def test_repeated_ids_are_groups_however_few_the_features():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3))).assign(
        sample=[f"s{row % 12}" for row in range(120)]
    )
    assert markersift.select(X, np.arange(120) % 2, **QUICK | {"size": 2}).record["input"]["n_groups"] == 12
