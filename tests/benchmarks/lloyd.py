"""Lloyd's algorithm from one start to convergence, and k-means++, beside the float64 peers and faiss."""

import importlib.util
import statistics

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans, kmeans_plusplus

from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.starts.draws import kmeans_plus_plus
from tests.benchmarks.portfolio import blobs
from tests.benchmarks.timing import Result, best_time, public_data


def standardized(table):
    return np.ascontiguousarray(((table - table.mean()) / table.std()).to_numpy(float))


def shapes():
    random = np.random.default_rng(1)
    yield "5,000 × 6, k = 5", blobs(5_000, 6, 8), None, 5
    yield "100,000 × 2, k = 100", blobs(100_000, 2, 100, spread=8), None, 100
    yield "1,000,000 × 10, k = 8", blobs(1_000_000, 10, 12), None, 8
    yield "200,000 × 50, k = 20", blobs(200_000, 50, 30), None, 20
    yield "100,000 × 10, k = 500", blobs(100_000, 10, 200), None, 500
    yield "300,000 × 8, k = 12, row weights", blobs(300_000, 8, 20), random.uniform(0.05, 1, 300_000), 12
    if path := public_data("freMTPL2freq.csv.gz"):
        motor = pd.read_csv(path)
        values = standardized(motor[["VehPower", "VehAge", "DrivAge", "BonusMalus", "Density"]])
        yield "freMTPL2freq, 678,013 × 5, k = 10", values, None, 10
        yield "freMTPL2freq, k = 25, exposure", values, motor.Exposure.to_numpy(copy=True), 25
    if path := public_data("life/pv.csv"):
        yield "life, 10,000 × 5, k = 1,000", standardized(pd.read_csv(path, index_col=0)), None, 1000


def peers():
    yield "scikit-learn lloyd", KMeans, "lloyd"
    yield "scikit-learn elkan", KMeans, "elkan"
    if importlib.util.find_spec("sklearnex"):
        from sklearnex.cluster import KMeans as IntelKMeans

        yield "scikit-learn-intelex", IntelKMeans, "lloyd"


def beside_faiss(name, values, start, run, seconds):
    import faiss

    singles = values.astype(np.float32)
    k = len(start)
    model = faiss.Kmeans(
        values.shape[1], k, niter=run.iterations, min_points_per_centroid=1, max_points_per_centroid=10**9
    )
    peer, _ = best_time(lambda: model.train(singles, init_centroids=start.astype(np.float32)), 2)
    return Result(name, seconds, "faiss, float32", peer, "as many iterations")


def compare(name, values, weights, k):
    # Off the rows by a hair: on an exact tie the peers' labels depend on their rounding.
    start = (
        kmeans_plusplus(values, k, random_state=0)[0]
        + np.random.default_rng(0).normal(size=(k, values.shape[1])) * 1e-6
    )
    repeats = 15 if len(values) <= 10_000 else 3
    seconds, run = best_time(lambda: run_lloyd(prepare(values, weights), start), repeats + 2)
    timings = []
    for peer, estimator, algorithm in peers():
        model = estimator(k, init=start, n_init=1, tol=0, max_iter=10_000, algorithm=algorithm)
        elapsed, _ = best_time(lambda model=model: model.fit(values, sample_weight=weights), max(1, repeats - 2))
        timings.append((elapsed, peer, int((model.labels_ != run.labels).sum())))
    elapsed, peer, differing = min(timings)
    labels = f"{differing:,} labels differ" if differing else "same labels"
    plain = f"{timings[0][0] / seconds:.1f}× scikit-learn lloyd"
    yield Result(name, seconds, peer, elapsed, f"{run.iterations} iterations, {labels}; {plain}")
    if k >= 500 and importlib.util.find_spec("faiss"):
        yield beside_faiss(name, values, start, run, seconds)


def measure():
    ratios = []
    for shape in shapes():
        results = list(compare(*shape))
        ratios.append(results[0].peer_seconds / results[0].seconds)
        yield from results
    yield Result("Geometric mean over the shapes", None, remark=f"{statistics.geometric_mean(ratios):.1f}× the fastest")
    for n, p, k in (5_000, 6, 5), (1_000_000, 10, 8), (200_000, 50, 20), (100_000, 10, 500):
        values = blobs(n, p, 12)
        ours, _ = best_time(lambda v=values, k=k: kmeans_plus_plus(prepare(v), k, np.random.default_rng(0)))
        peer, _ = best_time(lambda v=values, k=k: kmeans_plusplus(v, k, random_state=0))
        yield Result(f"k-means++, {n:,} × {p}, k = {k}", ours, "scikit-learn", peer)
