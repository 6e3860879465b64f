"""Credibility, bands and connected territories, beside scikit-learn's connected Ward."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import spsolve
from scipy.spatial import Delaunay
from sklearn.cluster import AgglomerativeClustering, KMeans

from stepmeans.core.credibility import claim_credibility
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.scaling import center_and_spread
from stepmeans.core.spatial.cells import map_cells
from stepmeans.core.spatial.deviance import deviance_saved
from stepmeans.core.spatial.neighbors import gabriel_edges
from stepmeans.core.spatial.projection import fit_projection
from stepmeans.core.spatial.territories import connected_territories
from stepmeans.core.starts.one_feature import optimal_centroids
from tests.benchmarks.timing import Result, best_time, public_data
from tests.core.spatial.layouts import LAYOUTS, RISKS, country

K = 10
SEEDS = range(8)
WARD = "scikit-learn, connected Ward"


def standardized(theta, exposure):
    center, spread = center_and_spread(theta[exposure > 0], exposure[exposure > 0], "zscore")
    return prepare((theta[:, None] - center) / spread, exposure)


def bands(points):
    return run_lloyd(points, optimal_centroids(points, K)).labels


def connected(points, edges, seed=0):
    return connected_territories(points, edges, points.row_weights, K, seed=seed).labels[-1]


def links(edges, n):
    one_way = sparse.coo_array((np.ones(len(edges)), edges.T.astype(np.int32)), (n, n))
    return ((one_way + one_way.T) > 0).astype(float).tocsr()


def ward(values, edges):
    return AgglomerativeClustering(K, connectivity=links(edges, len(values))).fit_predict(values)


def cluster_means(values, weights, labels):
    return (np.bincount(labels, weights * values) / np.bincount(labels, weights))[labels]


def objectives(points, edges, labels):
    """Return the k-means objective and the number of cut edges."""
    values, weights = points.values[:, 0], points.row_weights
    cut = np.count_nonzero(labels[edges[:, 0]] != labels[edges[:, 1]])
    return np.array([weights @ (values - cluster_means(values, weights, labels)) ** 2, cut])


def by_postcode(policies):
    places = policies.groupby("postcode").agg({"expo": "sum", "nclaims": "sum", "long": "first", "lat": "first"})
    exposure, claims, longitude, latitude = places.to_numpy(float).T.copy()
    return exposure, claims, fit_projection(longitude, latitude).to_km(longitude, latitude)


def belgium(path):
    policies = pd.read_csv(path)
    place = pd.factorize(policies.postcode, sort=True)[0]
    saved, seconds, peer = {}, 0.0, 0.0
    for fold in range(5):
        unseen = ((policies.id - 1) % 5 == fold).to_numpy()
        exposure, claims, xy = by_postcode(
            policies.assign(expo=policies.expo * ~unseen, nclaims=policies.nclaims * ~unseen)
        )
        edges = gabriel_edges(xy)
        theta, alone = (claim_credibility(claims, exposure, graph).relativities for graph in (edges, None))
        points = standardized(theta, exposure)
        fits = {"alone": (alone, bands(standardized(alone, exposure))), "bands": (theta, bands(points))}
        took, labels = best_time(lambda p=points, e=edges: ward(p.values, e), 1)
        fits["ward"], peer = (theta, labels), peer + took
        for seed in SEEDS:
            took, labels = best_time(lambda p=points, e=edges, s=seed: connected(p, e, s), 1)
            fits[seed], seconds = (theta, labels), seconds + took / len(SEEDS)
        later = policies.nclaims.to_numpy()[unseen], policies.expo.to_numpy()[unseen] * claims.sum() / exposure.sum()
        for name, (values, labels) in fits.items():
            relativity = cluster_means(values, exposure, labels)[place[unseen]]
            saved[name] = saved.get(name, 0) + deviance_saved(relativity, *later).deviance
    ours = [saved[seed] for seed in SEEDS]
    remark = (
        f"deviance saved: {saved['bands']:.0f} as bands, {saved['alone']:.0f} without neighbors, "
        f"{min(ours):.0f} to {max(ours):.0f} connected over {len(SEEDS)} seeds; Ward {saved['ward']:.0f}"
    )
    return Result(f"Belgium, k = {K}, five folds", seconds, WARD, peer, remark)


def simulated(n, total_claims, risk):
    """Return one row for all layouts. Savings are those expected on as many new claims, as the truth is known."""
    saved, ratios, times, chance = [], [], [], 0
    for seed, layout in enumerate(LAYOUTS, 10):
        xy, exposure, mean, claims = country(layout, risk, n, total_claims, seed)
        edges = gabriel_edges(xy)
        credibility = claim_credibility(claims, exposure, edges)
        points = standardized(credibility.relativities, exposure)
        seconds, ours = best_time(lambda p=points, e=edges: connected(p, e), 1)
        peer, theirs = best_time(lambda p=points, e=edges: ward(p.values, e), 1)
        expected = exposure * mean.sum() / exposure.sum()
        rates = [cluster_means(credibility.relativities, exposure, labels) for labels in (bands(points), ours, theirs)]
        saved.append([deviance_saved(rate, mean, expected).deviance for rate in (*rates, mean / expected)])
        ratios.append(objectives(points, edges, ours) / objectives(points, edges, theirs))
        times.append((seconds, peer))
        chance += credibility.by_chance
    as_bands, joined, by_ward, truth = np.mean(saved, axis=0)
    losses = [name for name, row in zip(LAYOUTS, saved, strict=True) if row[1] < row[2] - 1]
    (low, _), (high, _), cut = np.min(ratios, axis=0), np.max(ratios, axis=0), np.mean(ratios, axis=0)[1]
    remark = (
        f"objective {low:.2f} to {high:.2f} of Ward's, cut edges {cut:.2f}; saved {as_bands:.0f} as bands, "
        f"{joined:.0f} connected, Ward {by_ward:.0f}, the truth {truth:.0f}; "
        f"saves less than Ward on: {', '.join(losses) or 'none'}; called chance {chance} of {len(LAYOUTS)}"
    )
    seconds, peer = np.mean(times, axis=0)
    return Result(f"Connected, {n:,} places, {risk} risk", seconds, WARD, peer, remark)


def write_policies(path, places, rows):
    xy, exposure, mean, _ = country("towns", "smooth", places, rows / 10, 0)
    random = np.random.default_rng(0)
    place = np.append(np.arange(places), random.choice(places, rows - places, p=exposure / exposure.sum()))
    years = random.uniform(0.2, 1, rows).round(3)
    columns = {"postcode": place, "expo": years, "nclaims": random.poisson(years * (mean / exposure)[place])}
    longitude, latitude = (xy[place] / (70, 111) + (3, 50)).round(5).T
    pd.DataFrame(columns | {"long": longitude, "lat": latitude}).to_csv(path, index=False)
    return xy


def script(path):
    """What an actuary might write. It smooths once, at a λ that is given, and has no least share."""
    exposure, claims, xy = by_postcode(pd.read_csv(path))
    corners = Delaunay(xy).simplices
    edges = np.concatenate([corners[:, :2], corners[:, 1:], corners[:, ::2]])
    expected = sparse.diags_array(exposure * claims.sum() / exposure.sum())
    return ward(spsolve((expected + 30 * laplacian(links(edges, len(xy)))).tocsc(), claims)[:, None], edges)


def from_file(path, joined):
    exposure, claims, xy = by_postcode(pd.read_csv(path))
    edges = gabriel_edges(xy)
    points = standardized(claim_credibility(claims, exposure, edges).relativities, exposure)
    return connected(points, edges) if joined else bands(points)


def million_policies():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "policies.csv")
        xy = write_policies(path, 30_000, 1_000_000)
        works = lambda: from_file(path, False), lambda: script(path), lambda: from_file(path, True)
        as_bands, peer, joined = np.min([[best_time(work, 1)[0] for work in works] for _ in range(3)], axis=0)
    same = "both read and sum with pandas; only Stepmeans estimates λ"
    yield Result("1,000,000 policies, 30,000 places, bands", as_bands, "pandas and connected Ward", peer, same)
    yield Result("The same, connected", joined, "pandas and connected Ward", peer)
    yield Result("Cells of the map, 30,000 places", best_time(lambda: map_cells(xy), 2)[0])


def one_feature(k):
    points = prepare(np.random.default_rng(0).lognormal(size=(1_000_000, 1)))
    seconds, run = best_time(lambda: run_lloyd(points, optimal_centroids(points, k)), 1)
    peer, theirs = best_time(lambda: KMeans(k, n_init=1, random_state=0).fit(points.values).inertia_, 1)
    remark = f"its objective is {theirs / run.objective - 1:.1%} above the optimum"
    return Result(f"Proven optimum, 1,000,000 values, k = {k}", seconds, "scikit-learn, 1 start", peer, remark)


def measure():
    xy, exposure, _, claims = country("even", "smooth", 100, 1000, 0)
    points = standardized(claim_credibility(claims, exposure).relativities, exposure)
    bands(points), connected(points, gabriel_edges(xy))  # The kernels are compiled before any clock starts.
    if path := public_data("beMTPL97.csv.gz"):
        yield belgium(path)
    yield from million_policies()
    for n, total_claims in (600, 15_000), (3_000, 40_000), (30_000, 100_000):
        for risk in RISKS:
            yield simulated(n, total_claims, risk)
    yield one_feature(10)
    yield one_feature(200)
