"""The estimators: scikit-learn's contract, and agreement with `select`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import markersift as ms
from conftest import MARKERS, make_study
from markersift import _core

SELECTORS = {
    "consensus": ms.Consensus(n_estimators=10),
    "preconditioned": ms.Preconditioned(n_estimators=10),
    "rf-rfe": ms.RFRFE(n_estimators=10),
    "svm-rfe": ms.SVMRFE(),
    "boruta": ms.Boruta(n_estimators=10),
    "stability": ms.Stability(n_features_to_select=1),
    "importance": ms.Importance(n_estimators=20),
    "discriminant": ms.Discriminant(),
    "discriminant-ranks": ms.DiscriminantRanks(),
    "elastic-net": ms.ElasticNet(),
    "anova": ms.Anova(),
    "mi": ms.MutualInformation(),
    "mrmr": ms.MRMR(),
    "jmi": ms.JMI(),
    "fcbf": ms.FCBF(),
}
CLASSIFIERS = [ms.RandomForestClassifier(n_estimators=20), ms.IEFS(), ms.PanelClassifier(n_estimators=10)]
REGRESSORS = [ms.RandomForestRegressor(n_estimators=20), ms.PanelRegressor(n_estimators=10)]


@pytest.mark.filterwarnings("ignore::markersift.DataWarning", "ignore:invalid value encountered in cast")
@estimator_checks.parametrize_with_checks([*SELECTORS.values(), *CLASSIFIERS, *REGRESSORS])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [ms.RandomSurvivalForest(20), ms.PanelSurvival(n_estimators=10)])
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimators_unfitted,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_valid_tag_types,
    ],
)
def test_scikit_learns_checks_that_need_no_y_of_their_own(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_scikit_learns_checks_of_names(check):
    check("MRMR", ms.MRMR())


def test_every_method_and_option_has_its_estimator():
    options = {name.replace("-", "_"): words for name, _, _, words, _ in _core.options()}
    assert set(options["method"]) == {*SELECTORS, "iefs"}
    # An estimator neither validates nor changes y, and `predict` must agree with `predict_proba`.
    apart = {"classes", "merge", "positive", "folds", "repeats", "permutations", "no_validation", "specificity"}
    apart |= {"features", "event_value", "bare", "prevalence", "learning_curve"}
    offered = [*ms.PanelClassifier._options.values(), *ms.PanelSurvival._options.values()]
    assert {name.replace("-", "_") for name in offered} == set(options) - apart


@pytest.mark.parametrize("size", [None, 5])
@pytest.mark.parametrize("method", SELECTORS)
def test_a_selector_ranks_as_select_does(study, method, size):
    X, y = study
    selector = type(SELECTORS[method])(**SELECTORS[method].get_params())
    selector.set_params(n_features_to_select=size, random_state=7).fit(X, y)
    trees = getattr(selector, "n_estimators", None)
    result = ms.select(X, y, method=method, size=size, trees=trees, seed=7, no_validation=True, quiet=True)
    order = selector.ranking_.argsort()
    assert list(X.columns[order]) == list(result.ranking.feature)
    assert list(selector.scores_[order]) == list(result.ranking.score)
    assert set(selector.get_feature_names_out()) == set(result.panel.feature)


def test_a_grid_search_routes_groups_to_a_selector_in_a_pipeline(study):
    X, y = study
    with config_context(enable_metadata_routing=True):
        selector = ms.Anova().set_fit_request(groups=True).set_output(transform="pandas")
        grid = {"anova__n_features_to_select": [1, 3]}
        search = GridSearchCV(make_pipeline(selector, LogisticRegression()), grid, cv=GroupKFold(3))
        search.fit(X, y, groups=np.arange(60) // 3)
    assert set(search.best_estimator_[-1].feature_names_in_) == MARKERS


def test_a_panel_classifier_needs_only_its_panel_in_any_order(study):
    X, y = study
    model = pickle.loads(pickle.dumps(ms.PanelClassifier(method="mrmr", size=3).fit(X, y)))
    cohort, truth = make_study(seed=1)
    assert set(model.panel_.feature) == MARKERS
    scores = model.predict_proba(cohort[["g2", "g0", "g1"]].assign(site="Oslo"))
    assert np.array_equal(scores, model.predict_proba(cohort))
    expected = ms.select(X, y, method="mrmr", size=3, quiet=True).predict(cohort)
    assert list(model.classes_) == ["C", "a", "b"]
    assert np.array_equal(scores, expected[["score_C", "score_a", "score_b"]])
    assert model.score(cohort, truth) > 0.9
    with pytest.warns(UserWarning, match="feature names"):
        assert np.array_equal(scores, model.predict_proba(cohort.to_numpy()))
    with pytest.raises(ms.DataError, match=r'lacks 1 of the panel.*"g1"'):
        model.predict(cohort[["g2", "g0"]])
    with pytest.raises(ms.DataError, match=r"another scale.*any_scale=True"):
        model.predict(cohort * 100 + 1000)


def test_the_forest_ignores_the_order_of_named_rows_and_columns(study):
    X, y = study
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1).assign(flat=1.0)
    forest = ms.RandomForestClassifier().fit(X, y)
    other = ms.RandomForestClassifier(n_jobs=2).fit(X.iloc[::-1, ::-1], y[::-1])
    assert np.array_equal(forest.predict_proba(X), other.predict_proba(X))
    assert forest.oob_score_ == other.oob_score_ > 0.8
    for name in ("feature_importances_", "permutation_importances_"):
        importances = pd.Series(getattr(forest, name), X.columns)
        assert list(importances) == list(getattr(other, name)[::-1])
        assert set(importances.nlargest(3).index) == MARKERS
        assert importances["flat"] == 0
    assert forest.feature_importances_.sum() == pytest.approx(1)
    with pytest.raises(ms.DataError, match="g3"):
        forest.predict(X.drop(columns="g3"))


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_numbers_are_names_too_and_a_cohort_may_have_gaps(study, model):
    X, y = study[0].set_axis(range(7000, 7040), axis=1) + 100, study[1]
    model = clone(model).fit(X, y)
    assert np.array_equal(model.predict_proba(X.iloc[:, ::-1]), model.predict_proba(X))
    gaps = X.copy()
    gaps.iloc[0, 0] = np.nan
    assert model.predict_proba(gaps) == pytest.approx(model.predict_proba(gaps.fillna(X.median())), abs=1e-4)


def test_the_forest_keeps_a_group_out_of_the_bag_together():
    rng, patients = np.random.default_rng(0), np.arange(120) // 3
    X, y = rng.normal(size=(40, 30))[patients] + 0.01 * rng.normal(size=(120, 30)), patients % 2
    forest = ms.RandomForestClassifier(n_estimators=100)
    assert forest.fit(X, y).oob_score_ > 0.95
    assert forest.fit(X, y, groups=patients).oob_score_ < 0.7


def test_a_tall_forest_scores_only_the_rows_with_a_vote():
    y = np.arange(100_000) % 2
    X = np.random.default_rng(0).normal(size=(len(y), 4)) + 20 * y[:, None]
    for forest in (ms.RandomForestClassifier(50), ms.RandomForestClassifier(50, max_samples=100)):
        assert forest.fit(X, y).oob_score_ == 1
        assert forest.notes_ == ["A tree's permutation importances come from 1024 of its out-of-bag samples."]
    tree = ms.RandomForestClassifier(1).fit(X, y)
    assert tree.oob_score_ == 1
    assert "leaves out 63" in tree.notes_[0]


def test_max_samples_is_a_count_or_a_share_and_none_is_no_cap():
    X, y = np.random.default_rng(0).normal(size=(20_000, 2)), np.arange(20_000) % 2

    def scores(max_samples):
        return ms.RandomForestClassifier(1, max_samples=max_samples).fit(X, y).predict_proba(X)

    # On noise, a tree knows the rows that it drew and guesses the others.
    for max_samples, drawn in [(None, 1), (0.5, 0.5), (2000, 0.1)]:
        assert np.mean(scores(max_samples).argmax(axis=1) == y) == pytest.approx(1 - np.exp(-drawn) / 2, abs=0.015)
    assert np.array_equal(scores(0.5), scores(10_000))
    assert np.array_equal(scores(1.0), scores(None))
    for wrong in (0, -0.5, np.nan, "half"):
        with pytest.raises(ms.SettingError, match=r"^max_samples: use"):
            scores(wrong)


def test_a_permutation_test_finds_a_true_signal(study):
    model = ms.PanelClassifier(method="anova", size=3)
    assert permutation_test_score(model, *study, cv=3, n_permutations=19)[2] == 0.05


def test_columns_go_by_position_whatever_their_index(study):
    X, y = study
    groups, weights = pd.Series(np.arange(60) // 3, X.index), pd.Series(np.arange(60.0), X.index)
    other_y, other_groups, other_weights = (part.set_axis(np.roll(X.index, 1)) for part in (y, groups, weights))
    forest, other = (ms.RandomForestClassifier(20).fit(X, *given) for given in [(y, groups), (other_y, other_groups)])
    assert np.array_equal(forest.predict_proba(X), other.predict_proba(X))
    cohort = make_study(seed=1)[0] * 2
    assert forest.score(cohort, other_y, other_weights) == np.average(forest.predict(cohort) == y, weights=weights)
    with pytest.raises(ms.DataError, match="59 values for 60 samples"):
        forest.fit(X, y[1:])

    counts = (2 ** (X + 6)).round()
    model, depth = ms.PanelClassifier(method="anova", size=3, counts="yes").fit(counts, y), counts.sum(axis=1)
    assert np.array_equal(model.predict_proba(counts, depth.set_axis(X.index[::-1])), model.predict_proba(counts))


def test_a_pipeline_may_renumber_the_rows(study):
    X, y = study
    steps = StandardScaler(), ms.Anova(n_features_to_select=3), ms.RandomForestClassifier(20)
    assert make_pipeline(*steps).set_output(transform="pandas").fit(X.to_numpy(), y).score(X.to_numpy(), y) == 1


@pytest.mark.parametrize("model", [ms.PanelClassifier(method="anova", size=3), ms.IEFS(size_per_class=1)])
def test_a_panel_classifier_names_its_features(study, model):
    X, y = study
    assert list(clone(model).fit(X.iloc[:, ::-1], y).get_feature_names_out()) == ["g2", "g1", "g0"]
    unnamed = clone(model).fit(X.to_numpy(), y)
    assert list(unnamed.get_feature_names_out()) == ["x0", "x1", "x2"]
    assert list(unnamed.get_feature_names_out(X.columns)) == ["g0", "g1", "g2"]


@pytest.mark.parametrize("share", [0.1, np.float32(0.1)])
def test_a_step_below_one_is_a_share(study, share):
    given, percent, single = (list(ms.SVMRFE(step=step).fit(*study).scores_) for step in (share, "10%", 1))
    assert given == percent != single


def test_resampled_rows_may_repeat_their_ids(study):
    X, y = study
    rows = np.random.default_rng(0).integers(60, size=60)
    with pytest.warns(ms.DataWarning, match="identical"):
        assert set(ms.Anova(n_features_to_select=3).fit(X.iloc[rows], y.iloc[rows]).get_feature_names_out()) == MARKERS


@pytest.mark.parametrize("labels", [[10, 2, -1], [1.0, 2.0, 0.0], [True, False, False], ["x", "Y", "z"]])
def test_predictions_are_the_users_own_labels(study, labels):
    y = np.array(labels * 20)
    assert cross_val_score(ms.PanelClassifier(method="anova", size=3), study[0], y).mean() > 0.9


def test_messages_use_the_estimators_own_parameters(study):
    with pytest.raises(ms.SettingError, match=r"^n_features_to_select: the table has only 40"):
        ms.MRMR(n_features_to_select=41).fit(*study)
    with pytest.raises(ms.SettingError, match=r'^n_estimators: it does not apply to method="mi" with classifier="'):
        ms.PanelClassifier(method="mi", n_estimators=5).fit(*study)
    with pytest.raises(ms.SettingError, match=r"^n_jobs"):
        ms.MRMR(n_jobs=0).fit(*study)
