import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import stepmeans
from stepmeans.sklearn import KMeans

RANDOM_STARTS = {"check_sample_weight_equivalence_on_dense_data": "Repeated rows change the random starts."}


@pytest.fixture
def policies():
    """Three groups of ages, beside a column of noise."""
    random = np.random.default_rng(0)
    groups = random.integers(3, size=300)
    return pd.DataFrame({"age": 25 + 20 * groups + random.normal(size=300), "noise": random.normal(size=300)}), groups


@parametrize_with_checks([KMeans(3, n_init=2)], expected_failed_checks=lambda _: RANDOM_STARTS)
def test_it_passes_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(5))
def test_from_one_start_it_agrees_with_scikit_learn_on_the_multiplied_rows(seed):
    random = np.random.default_rng(seed)
    values, new, weights = random.normal(size=(200, 3)), random.normal(size=(50, 3)), random.uniform(0.1, 2, 200)
    multipliers = np.array([2.0, 0.5, 1.0])
    ours = KMeans(4, multipliers=multipliers, init=values[:4]).fit(values, sample_weight=weights)
    peer = cluster.KMeans(4, init=values[:4] * multipliers, tol=0).fit(values * multipliers, sample_weight=weights)
    assert ours.labels_.tolist() == peer.labels_.tolist() == ours.predict(values).tolist()
    assert ours.cluster_centers_ * multipliers == pytest.approx(peer.cluster_centers_)
    assert ours.inertia_ == pytest.approx(peer.inertia_) == -ours.score(values, sample_weight=weights)
    assert ours.transform(new) == pytest.approx(peer.transform(new * multipliers))
    assert ours.score(new) == pytest.approx(peer.score(new * multipliers))


def test_from_given_centroids_weights_count_as_repeated_rows():
    random = np.random.default_rng(1)
    values, times = random.normal(size=(80, 2)), random.integers(4, size=80)
    weighted = KMeans(3, init=values[:3]).fit(values, sample_weight=times)
    repeated = KMeans(3, init=values[:3]).fit(values.repeat(times, axis=0))
    assert weighted.cluster_centers_ == pytest.approx(repeated.cluster_centers_)


def test_in_a_pipeline_it_gives_the_clusters_of_the_library(policies):
    frame, _ = policies
    pipeline = make_pipeline(StandardScaler(), KMeans(5, multipliers={"age": 1.5})).set_output(transform="pandas")
    labels = pipeline.fit_predict(frame)
    expected = stepmeans.fit(frame, 5, multipliers={"age": 1.5}, scale="zscore-population").labels
    assert adjusted_rand_score(labels, expected) == 1
    assert pickle.loads(pickle.dumps(pipeline)).predict(frame).tolist() == labels.tolist()
    assert list(pipeline.transform(frame)) == [f"kmeans{cluster}" for cluster in range(5)]


def test_a_grid_search_finds_k_and_the_multipliers(policies):
    grid = {"kmeans__n_clusters": [2, 3, 5], "kmeans__multipliers": [[1, 4], [1, 0]]}
    search = GridSearchCV(make_pipeline(StandardScaler(), KMeans()), grid, scoring="adjusted_rand_score", cv=3)
    assert search.fit(*policies).best_params_ == {"kmeans__n_clusters": 3, "kmeans__multipliers": [1, 0]}
    assert search.best_score_ == 1


def test_a_thorough_search_leaves_a_poor_optimum(policies):
    ages, start = policies[0][["age"]], [[24.0], [26.0], [55.0]]
    assert KMeans(3, init=start, thorough=True).fit(ages).inertia_ < KMeans(3, init=start).fit(ages).inertia_ / 10


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"multipliers": {"height": 2}}, "no column named 'height'"),
        ({"multipliers": [1]}, "one number for each feature"),
        ({"multipliers": [0, 0]}, "zero for every feature"),
        ({"multipliers": [1, -1]}, "Negative"),
        ({"init": "best"}, "init must be"),
        ({"init": [[0, 0]]}, "init has 1 centroids"),
        ({"n_clusters": 0}, "n_clusters"),
    ],
)
def test_a_bad_setting_is_named(policies, settings, words):
    with pytest.raises(ValueError, match=words):
        KMeans(**settings).fit(policies[0])
