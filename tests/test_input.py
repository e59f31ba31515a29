"""Every kind of table gives the same result, and samples are never mismatched."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import markersift as ms
from conftest import MARKERS, found, make_study

QUICK = {"method": "anova", "size": 3, "quiet": True}
TABLES = {
    "column-major": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": lambda X: np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape),
    "float32": lambda X: X.astype(np.float32),
    "big-endian": lambda X: X.astype(">f8"),
    "int8": lambda X: X.astype(np.int8),
    "lists": np.ndarray.tolist,
    "csr": sparse.csr_array,
    "coo": sparse.coo_matrix,
    "pandas": lambda X: pd.DataFrame(X).add_prefix("x"),
    "nullable": lambda X: pd.DataFrame(X).add_prefix("x").astype("Int64"),
    "arrow": lambda X: pd.DataFrame(X).add_prefix("x").astype("double[pyarrow]"),
    "polars": lambda X: pl.DataFrame(X, schema=[f"x{column}" for column in range(X.shape[1])]),
    "pyarrow": lambda X: pa.table(pd.DataFrame(X).add_prefix("x")),
    "record batch": lambda X: pa.record_batch(pd.DataFrame(X).add_prefix("x")),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_layout_gives_the_same_result(kind, monkeypatch):
    X, y = (part.to_numpy() for part in make_study(n_samples=300, n_features=11))
    X = np.ascontiguousarray(X.round())
    expected = found(ms.select(X, y, **QUICK))
    monkeypatch.setattr("markersift._tables.BLOCK_CELLS", 1200)
    assert found(ms.select(TABLES[kind](X), y, **QUICK)) == expected


def test_every_mark_of_a_missing_value_is_one(study):
    X, y = study[0].to_numpy(), study[1].to_numpy()
    gaps = np.random.default_rng(0).random(X.shape) < 0.1
    frame = pd.DataFrame(X).add_prefix("x").mask(gaps)
    tables = [np.ma.array(X, mask=gaps), np.where(gaps, None, X), frame.astype("Float64"), pl.from_pandas(frame)]
    tables.append(pa.table(frame))
    assert all(found(ms.select(table, y, **QUICK)) == found(ms.select(frame, y, **QUICK)) for table in tables)


@pytest.mark.parametrize("kind", ["float32", "strided", "int8", "csr", "pandas"])
def test_python_holds_no_second_copy(kind, monkeypatch):
    monkeypatch.setattr("markersift._tables.BLOCK_CELLS", 1 << 19)
    X = np.zeros((100, 100_000))
    X[:, :50] = np.random.default_rng(0).integers(9, size=(100, 50))
    table, selector = TABLES[kind](X), ms.Anova(n_features_to_select=1)
    tracemalloc.start()
    selector.fit(table, np.arange(100) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size * 4 * 0.75


def test_a_sparse_matrix_past_the_limit_is_refused():
    with pytest.raises(ms.DataError, match="limit"):
        ms.select(sparse.eye(50_000), np.arange(50_000) % 2)


def test_series_are_matched_by_id(study, tmp_path):
    X, y = study
    patients = pd.Series(np.arange(60) // 2, X.index, name="patient")
    expected = found(ms.select(X, y, groups=patients, **QUICK))
    more = pd.concat([y, pd.Series({"other": "a"})]).rename(y.name).sample(frac=1, random_state=0)
    assert found(ms.select(X, more, groups=patients.sample(frac=1, random_state=1), **QUICK)) == expected
    sheet = pd.DataFrame({"kind": more, "patient": patients})
    assert found(ms.select(X, "kind", groups="patient", samples=sheet, **QUICK)) == expected
    with_ids = X.assign(kind=y).reset_index()
    for table in (with_ids, pl.from_pandas(with_ids), pa.table(with_ids)):
        assert found(ms.select(table, "kind", id="index", groups=patients[::-1], **QUICK)) == expected
    assert found(ms.select(with_ids, with_ids.kind, id="index", ignore="kind", groups=patients, **QUICK)) == expected
    X.to_csv(tmp_path / "X.csv", index_label="sample")
    assert found(ms.select(tmp_path / "X.csv", more, groups=patients, **QUICK)) == expected


def test_a_pyarrow_table_is_matched_by_its_names(study):
    X, y = study[0].reset_index(drop=True), study[1].to_numpy()
    table, backwards = pa.table(X), pa.table(X.iloc[:, ::-1])
    result = ms.select(table, y, **QUICK)
    assert set(result.panel.feature) == MARKERS
    assert result.predict(backwards).equals(result.predict(X))
    for model in (ms.PanelClassifier(method="anova", size=3), ms.RandomForestClassifier(20)):
        assert np.array_equal(model.fit(table, y).predict_proba(backwards), model.predict_proba(X))
    selector = ms.Anova(n_features_to_select=3).fit(table, y)
    assert np.array_equal(selector.transform(table), X[["g0", "g1", "g2"]])
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(backwards)


@pytest.mark.filterwarnings("ignore::markersift.DataWarning")
def test_a_pyarrow_column_of_categories_keeps_its_gaps(study):
    X = study[0].assign(kind=pd.Categorical([None, *study[1][1:]])).reset_index(drop=True)
    assert found(ms.select(pa.table(X), "kind", **QUICK)) == found(ms.select(X, "kind", **QUICK))


def test_indexes_that_cannot_be_matched_are_refused(study):
    X, y, fit = *study, ms.select
    with pytest.raises(ms.DataError, match=r"y lacks 1 of the samples, such as \['s7'\]"):
        fit(X, y.drop("s7"))
    with pytest.raises(ms.DataError, match="repeats ids"):
        fit(X, pd.concat([y, y]))
    with pytest.raises(ms.DataError, match="only numbers its rows"):
        fit(X.reset_index(drop=True), y.reset_index(drop=True).sample(frac=1, random_state=0))
    with pytest.raises(ms.DataError, match="59 values for 60 samples"):
        fit(X, y.to_numpy()[1:])


@pytest.mark.parametrize("cell", ["high", np.inf, pd.Timestamp("2024-09-02")])
def test_a_bad_value_is_named_with_its_place(study, cell):
    X, y = study
    X = X.astype({"g5": object})
    X.loc["s3", "g5"] = cell
    with pytest.raises(ms.DataError, match=f'"s3" has "?{cell}"? in the feature "g5"'):
        ms.select(X, y, **QUICK)
    assert set(ms.select(X, y, ignore="g5", **QUICK).panel.feature) == MARKERS


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
@pytest.mark.parametrize("column", [["Oslo"] * 60, pd.date_range("2024", periods=60)])
def test_a_column_of_words_or_dates_is_no_feature(study, convert, column):
    X, y = study
    for table, labels in [(X, y), (X.assign(kind=y), "kind")]:
        result = ms.select(convert(table.assign(other=column)), labels, **QUICK)
        assert result.record["input"]["n_features"] == 40
        assert any('"other"' in note for note in result.notes)


def test_covariates_come_by_name_or_as_arrays(study):
    X, y = study
    sheet = pd.DataFrame({"age": np.arange(60) % 7, "sex": ["f", "m"] * 30}, X.index)
    table = X.join(sheet)
    result = ms.select(table, y, keep=["age", "sex"], **QUICK)
    assert result.record["input"]["covariates"] == ["age", "sex"]
    assert table.equals(X.join(sheet))
    for keep in (sheet[::-1], sheet.to_dict("list")):
        assert found(ms.select(X, y, keep=keep, **QUICK)) == found(result)
    assert result.predict(X, keep=sheet).equals(result.predict(X.join(sheet)))
    with pytest.raises(ms.SettingError, match='no column or row "age"'):
        result.predict(X)


def test_a_cohort_without_names_must_be_whole(study):
    X, y = (part.to_numpy() for part in study)
    result = ms.select(X, y, **QUICK)
    assert (result.predict(X).predicted == y).mean() > 0.9
    with pytest.raises(ms.DataError, match="all 40 features"):
        result.predict(X[:, 1:])


def test_features_of_one_name_are_told_apart(study):
    X, y = study
    X = X.iloc[:, ::-1].rename(columns={"g9": "TP53", "g0": "TP53"})
    result, model = ms.select(X, y, **QUICK), ms.PanelClassifier(method="anova", size=3).fit(X, y)
    assert set(result.panel.feature) == {"TP53#2", "g1", "g2"}
    with pytest.raises(ms.DataError, match="cannot be told which"):
        result.predict(X)
    named = X.set_axis([*X.columns[:-1], "TP53#2"], axis=1)
    assert (result.predict(named).predicted == y).mean() == model.score(named, y) > 0.9


def test_depth_is_no_marker_and_a_panel_of_counts_needs_it():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    rates = np.tile(rng.lognormal(2, 1.5, 200), (60, 1))
    rates[:, 0] = 20 + 60 * (1 - y)
    X = pd.DataFrame(rng.poisson(rates * (1 + 2 * y[:, None]))).add_prefix("g")
    with pytest.warns(ms.DataWarning, match="differs by class"):
        result = ms.select(X, y, **QUICK | {"size": 1})
        model = ms.PanelClassifier(method="anova", size=1).fit(X, y)
    assert list(result.panel.feature) == list(model.panel_.feature) == ["g0"]
    assert any('counts="no"' in note for note in result.notes)
    assert (result.predict(X[["g0"]], depth=X.sum(axis=1)).predicted == result.predict(X).predicted).mean() > 0.95
    assert np.abs(model.predict_proba(X[["g0"]], depth=X.sum(axis=1)) - model.predict_proba(X)).mean() < 0.05
    for predict in (result.predict, model.predict):
        with pytest.raises(ms.DataError, match="`depth`"):
            predict(X[["g0"]])


def test_a_column_is_found_whatever_its_case_as_in_a_file(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, 4)), columns=["a", "b", "SEX", "Noise"]).assign(Dx=["ill", "well"] * 15)
    frame.to_csv(tmp_path / "table.csv", index=False)
    options = {"ignore": "noise", "method": "anova", "size": 3, "no_validation": True}
    for table in (frame, tmp_path / "table.csv"):
        assert set(ms.select(table, "dx", **options).panel["feature"]) == {"a", "b", "SEX"}


CAPPED = """
import os, resource, numpy as np, markersift
X, selector = np.broadcast_to(np.arange(2000.0)[:, None], (2000, 20_000)), markersift.Anova()
mapped = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (mapped + (450 << 20),) * 2)
selector.fit(X, np.arange(2000) % 2)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells its limits")
def test_a_table_that_can_be_copied_but_not_run_is_refused():
    ended = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True, check=False)
    assert "DataError: the table does not fit in memory: it takes 152 MB" in ended.stderr
