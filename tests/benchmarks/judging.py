"""The silhouette, a range of k and stability, beside the same work in scikit-learn."""

import numpy as np
import pyarrow as pa
from sklearn import metrics
from sklearn.cluster import KMeans

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.analysis.validation import judging
from stepmeans.analysis.validation.choosing_k import score_range
from stepmeans.data.status import RowStatus
from stepmeans.data.table import Column, Table
from tests.benchmarks.portfolio import blobs
from tests.benchmarks.timing import Result, best_time

KS = range(2, 13)


def generated(n, p=8, groups=8):
    values = blobs(n, p, groups)
    cells = pa.chunked_array([pa.repeat("", n)])
    columns = tuple(Column(f"x{j}", "number", cells, np.ascontiguousarray(x)) for j, x in enumerate(values.T))
    return (
        values,
        Table("blobs", columns, RowStatus.in_use(n)),
        Recipe(tuple(Feature(column.name) for column in columns), 8, "none"),
    )


def silhouette():
    values, table, recipe = generated(30_000)
    fit = make_fit(table, recipe)
    seconds, ours = best_time(lambda: judging.silhouette_of(fit).mean)
    peer, theirs = best_time(lambda: metrics.silhouette_score(values, fit.run.labels), 2)
    return Result("Exact silhouette, 30,000 × 8", seconds, "scikit-learn", peer, f"differ by {abs(ours - theirs):.0e}")


def peer_scores(values):
    for k in KS:
        labels = KMeans(k, n_init=10, random_state=0).fit_predict(values)
        metrics.silhouette_score(values, labels, sample_size=judging.SILHOUETTE_SAMPLE, random_state=0)
        metrics.calinski_harabasz_score(values, labels)
        metrics.davies_bouldin_score(values, labels)


def measure():
    yield silhouette()
    values, table, recipe = generated(100_000)
    list(score_range(table, recipe, [2]))
    peer, _ = best_time(lambda: peer_scores(values), 1)
    quick, _ = best_time(lambda: list(score_range(table, recipe, KS, resample=False)), 2)
    full, _ = best_time(lambda: list(score_range(table, recipe, KS)), 2)
    same = f"10 restarts, Calinski-Harabasz, Davies-Bouldin, silhouette of {judging.SILHOUETTE_SAMPLE:,} rows in both"
    yield Result("k = 2 to 12, 100,000 × 8", quick, "scikit-learn", peer, same)
    yield Result("The same, plus gap statistic and stability", full, "scikit-learn, without those", peer)

    _, table, recipe = generated(20_000, 6, 12)
    for k in 1_000, 4_000:
        fit = make_fit(table, recipe.but(k=k, restarts=1))
        yield Result(f"Stability, 20,000 × 6, k = {k:,}", best_time(lambda fit=fit: judging.stability_of(fit), 1)[0])

    _, table, recipe = generated(1_000_000)
    fit = make_fit(table, recipe)
    yield Result("Stability, 1,000,000 × 8, k = 8", best_time(lambda: judging.stability_of(fit))[0])
    yield Result(
        "Every score, k = 2 to 12, 1,000,000 × 8", best_time(lambda: list(score_range(table, recipe, KS)), 1)[0]
    )
