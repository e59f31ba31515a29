"""Other cohorts from Python: the same as from the command."""

import pickle

import pandas as pd
import pytest

import markersift
from conftest import command, found, make_study


@pytest.fixture(scope="module")
def result():
    return markersift.select(*make_study(), method="anova", size=3, quiet=True)


@pytest.fixture
def shifted():
    X, y = make_study(seed=1)
    return 2 * X + 20, y


def test_a_shifted_cohort_is_refused_in_pythons_words_and_can_be_aligned(result, shifted):
    X, y = shifted
    with pytest.raises(markersift.DataError, match=r"align=.cohort"):
        result.predict(X)
    assert (result.predict(X, align="cohort")["predicted"] == y).mean() > 0.95
    by_name = result.predict(X.assign(kind=y), align_on="kind=a")
    pd.testing.assert_frame_equal(result.predict(X, align_on=(y, "a")), by_name)
    assert (by_name["predicted"] == y).mean() > 0.95
    with pytest.raises(markersift.SettingError, match="use cohort"):
        result.predict(X, align="batch")


def test_validate_gives_what_the_command_does(result, shifted, tmp_path):
    X, y = shifted
    result.save(tmp_path / "model")
    X.assign(kind=y).to_csv(tmp_path / "cohort.csv", index_label="sample")
    assert (
        command(
            "validate", tmp_path / "model", tmp_path / "cohort.csv", "--label", "kind", "-o", tmp_path / "a"
        ).returncode
        == 0
    )
    with pytest.warns(markersift.DataWarning, match="biased"):
        validation = markersift.validate(result, X.round(3), y, out=tmp_path / "b", quiet=True)
    assert found(validation) == found(markersift.load(tmp_path / "a")) == found(markersift.load(tmp_path / "b"))
    scores = [own["estimate"].iloc[0] for own in (validation.as_given, validation.aligned, validation.discovery)]
    assert scores[0] < 0.9 < 0.95 < min(scores[1:])
    assert list(validation.markers["replicated"]) == ["yes"] * 3
    assert repr(pickle.loads(pickle.dumps(validation))) == repr(validation)


def test_estimators_can_be_portable_or_align(shifted):
    X, y = shifted
    portable = markersift.PanelClassifier(portable=True, size=6).fit(*make_study())
    assert portable.score(X[portable.panel_["feature"]], y) > 0.8
    assert markersift.PanelClassifier(align="cohort", size=3).fit(*make_study()).score(X, y) > 0.95
