import tracemalloc

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.validation import judging
from stepmeans.analysis.validation.judging import silhouette_of, stability_of, stability_verdict
from stepmeans.core.errors import Canceled
from stepmeans.core.quality.sampling import sample_by_cluster
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import Progress
from tests.tables import fit_of, random_table, table_of


def table_with(values, **more):
    return table_of(**{f"x{j + 1}": column.tolist() for j, column in enumerate(values.T)}, **more)


def weighted_fit(values, weights, k):
    fit = fit_of(table_with(values, v=weights.tolist()), k=k)
    return make_fit(fit.table, fit.recipe.with_feature("v", enabled=False).but(row_weight="v"))


def groups(rows, k, apart=12.0, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, k)) + apart * np.eye(k)[np.arange(rows) % k]


@pytest.mark.parametrize(("n", "p", "k"), [(5, 2, 4), (31, 2, 2), (33, 3, 12), (64, 2, 5), (700, 20, 7)])
def test_silhouette_equals_scikit_learns_row_by_row(n, p, k):
    fit = fit_of(random_table(n, n, p), {"x1": 2.5, "x2": 0 if p == 3 else 1}, k=k)
    expected = metrics.silhouette_samples(fit.points.values * fit.points.multipliers, fit.run.labels)
    found = silhouette_of(fit)
    assert found.exact
    assert found.widths == approx(expected[found.sample.rows], abs=1e-10)
    assert found.mean == approx(expected.mean())
    assert found.by_cluster == approx([expected[fit.run.labels == cluster].mean() for cluster in range(k)])


def test_weighted_silhouette_follows_its_definition_and_ignores_weightless_rows():
    random = np.random.default_rng(0)
    weights = random.random(80) * (np.arange(80) % 9 > 0)
    fit = weighted_fit(random.normal(size=(80, 2)), weights, 3)
    z, labels, widths = fit.points.values, fit.run.labels, []
    for row in range(80):
        distances, others = np.linalg.norm(z - z[row], axis=1), weights * (np.arange(80) != row)
        means = [np.average(distances, weights=others * (labels == cluster)) for cluster in range(3)]
        own = means.pop(labels[row])
        widths.append((min(means) - own) / max(min(means), own))
    assert silhouette_of(fit).mean == approx(np.average(widths, weights=weights))
    assert silhouette_of(fit).sample.population == np.count_nonzero(weights)


def test_one_cluster_has_no_silhouette_and_is_stable():
    fit = fit_of(random_table(0), k=1)
    assert silhouette_of(fit) is None
    assert stability_of(fit).jaccard == approx([1])


def test_a_large_table_gets_a_marked_sample_that_keeps_its_smallest_cluster(monkeypatch):
    values = groups(6000, 3, apart=4)
    values[:3] += 400
    fit = fit_of(table_with(values), k=4, scale="none")
    exact = silhouette_of(fit)
    monkeypatch.setattr(judging, "EXACT_SILHOUETTE_ROWS", 5999)
    monkeypatch.setattr(judging, "SILHOUETTE_SAMPLE", 1500)
    sampled = silhouette_of(fit)
    assert not sampled.exact
    assert "sample of 1,50" in sampled.note
    assert {0, 1, 2} <= set(sampled.sample.rows)
    assert sampled.by_cluster == approx(exact.by_cluster, abs=0.02)
    assert sampled.mean == silhouette_of(fit).mean == approx(exact.mean, abs=0.01)


def test_a_sample_keeps_the_heaviest_rows_and_each_clusters_weight():
    weights = np.where(np.arange(3000) < 5, 1e4, 1.0)
    fit = weighted_fit(groups(3000, 2), weights, 2)
    sample = sample_by_cluster(fit.points, fit.run.labels, 2, 200, 200, 0)
    assert set(range(5)) <= set(sample.rows)
    assert np.bincount(fit.run.labels[sample.rows], sample.weights) == approx(np.bincount(fit.run.labels, weights))


def test_silhouette_needs_no_table_of_pairs():
    fit = fit_of(random_table(0, 8000, 2), k=3)
    silhouette_of(fit)
    tracemalloc.start()
    silhouette_of(fit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 200


@pytest.mark.parametrize("seed", range(3))
def test_stability_tells_groups_from_noise(seed):
    clear = stability_of(fit_of(table_with(groups(300, 5, seed=seed)), k=5))
    noise = stability_of(fit_of(table_with(groups(300, 5, apart=0, seed=seed)), k=5))
    assert clear.jaccard.min() > 0.95
    assert clear.summary.startswith("Every cluster is stable")
    assert noise.jaccard.mean() < 0.6
    assert noise.dissolved.mean() > 0.3


def test_only_the_halves_of_a_split_group_are_unstable():
    values = np.random.default_rng(0).normal(size=(500, 6))
    values[:100, 0] -= 30
    found = stability_of(fit_of(table_with(values), k=3, scale="none"))
    assert found.verdicts[0] == "Stable"
    assert "Clusters 2 and 3 are not stable" in found.summary


def test_stability_is_the_same_on_any_threads_in_any_numbering_and_unit_of_weight(monkeypatch):
    values, weights = groups(200, 3, apart=2), np.random.default_rng(1).random(200)
    fit = weighted_fit(values, weights, 4)
    expected = stability_of(fit).jaccard
    assert stability_of(weighted_fit(values, weights * 365, 4)).jaccard == approx(expected)
    other = make_fit(fit.table, fit.recipe.but(order_by=Measure("x3")))
    assert not np.array_equal(other.run.labels, fit.run.labels)
    assert stability_of(other).jaccard[other.run.labels] == approx(expected[fit.run.labels])
    monkeypatch.setattr(threads, "count", 1)
    assert np.array_equal(stability_of(fit).jaccard, expected)


def test_stability_copes_with_resamples_that_have_fewer_distinct_rows_than_k():
    assert stability_of(fit_of(table_of(x=[0.5, 2, 8, 10]), k=4)).jaccard == approx([1] * 4)


def test_verdicts_change_at_the_stated_levels():
    assert list(map(stability_verdict, [0.75, 0.749, 0.6, 0.599])) == ["Stable", "Doubtful", "Doubtful", "Unstable"]


@pytest.mark.parametrize("work", [silhouette_of, stability_of])
def test_both_can_be_canceled(work):
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Canceled):
        work(fit_of(random_table(0, 4000)), progress)
