"""Whole jobs of bands and connected territories, beside pandas and scikit-learn's connected Ward."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering, KMeans

import stepmeans
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.spatial.deviance import deviance_saved
from stepmeans.core.starts.one_feature import optimal_centroids
from stepmeans.data.tariff.derived import claim_experience
from stepmeans.data.tariff.location import places_of
from tests.benchmarks.processes import python
from tests.benchmarks.timing import Result, best_time, public_data
from tests.core.spatial.layouts import LAYOUTS, RISKS, country

K = 10
SEEDS = range(4)
WARD = "scikit-learn, connected Ward"

# What an actuary might write. It smooths once, at a λ that is given, and has no least share.
PEER_SCRIPT = """
import sys
import numpy as np, pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import spsolve
from scipy.spatial import Delaunay
from sklearn.cluster import AgglomerativeClustering
places = pd.read_csv(sys.argv[1]).groupby("postcode").agg(dict(expo="sum", nclaims="sum", long="first", lat="first"))
corners = Delaunay(places[["long", "lat"]].to_numpy() * (70, 111)).simplices
edges = np.concatenate([corners[:, :2], corners[:, 1:], corners[:, ::2]])
links = sparse.coo_array((np.ones(len(edges)), edges.T), (len(places),) * 2)
links = ((links + links.T) > 0).astype(float).tocsr()
expected = places.expo.to_numpy() * places.nclaims.sum() / places.expo.sum()
theta = spsolve((sparse.diags_array(expected) + 30 * laplacian(links)).tocsc(), places.nclaims.to_numpy(float))
labels = AgglomerativeClustering(10, connectivity=links).fit_predict(theta[:, None])
relativities = np.bincount(labels, expected * theta) / np.bincount(labels, expected)
places.assign(cluster=labels + 1, relativity=relativities[labels]).to_csv(sys.argv[2])
"""

# A child's peak memory starts from its parent's, so a small parent stands between.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def ward(fit):
    """Return its labels for the credible figures and the neighbors of this fit."""
    edges, n = places_of(fit.table).edges, len(fit.rows)
    one_way = sparse.coo_array((np.ones(len(edges)), edges.T.astype(np.int32)), (n, n))
    return AgglomerativeClustering(K, connectivity=(one_way + one_way.T).tocsr()).fit_predict(fit.points.values)


def relativities(fit, labels):
    return claim_experience(fit.table).by_cluster(fit.rows, labels.astype(np.int32), K)[labels]


def objectives(fit, labels):
    """Return the k-means objective and the number of cut edges."""
    values, weights, edges = fit.points.values[:, 0], fit.points.row_weights, places_of(fit.table).edges
    means = (np.bincount(labels, weights * values) / np.bincount(labels, weights))[labels]
    return np.array([weights @ (values - means) ** 2, np.count_nonzero(labels[edges[:, 0]] != labels[edges[:, 1]])])


def belgium(path):
    policies = pd.read_csv(path, usecols=["id", "postcode", "expo", "nclaims", "long", "lat"])
    place, saved = pd.factorize(policies.postcode, sort=True)[0], {}
    ways = {"bands": {}, "alone": {"exposure": "expo"}} | {seed: {"connected": True, "seed": seed} for seed in SEEDS}
    for fold in range(5):
        for name, way in ways.items():
            result = stepmeans.fit(policies, K, by="postcode", holdout_where=f"MOD(id - 1, 5) = {fold}", **way)
            saved[name] = saved.get(name, 0) + result.test().deviance_saved.iloc[0]
        held = ((policies.id - 1) % 5 == fold).to_numpy()
        expected = policies.expo[held].to_numpy() * policies.nclaims[~held].sum() / policies.expo[~held].sum()
        theirs = relativities(result.fit, ward(result.fit))[place[held]]
        saved["ward"] = saved.get("ward", 0) + deviance_saved(theirs, policies.nclaims[held].to_numpy(), expected)[0]
    ours = [saved[seed] for seed in SEEDS]
    remark = (
        f"deviance saved: {saved['bands']:.0f} as bands, {saved['alone']:.0f} without neighbors, "
        f"{min(ours):.0f} to {max(ours):.0f} connected over {len(SEEDS)} seeds; Ward {saved['ward']:.0f}"
    )
    return Result(f"Belgium, k = {K}, five folds", None, WARD, None, remark)


def simulated(n, total_claims, risk):
    """Return one row for all layouts. Savings are those expected on as many new claims, as the truth is known."""
    saved, ratios, chance = [], [], 0
    for seed, layout in enumerate(LAYOUTS, 10):
        xy, exposure, mean, claims = country(layout, risk, n, total_claims, seed)
        places = {"key": range(n), "easting": xy[:, 0], "northing": xy[:, 1], "exposure": exposure, "claims": claims}
        bands, fit = (stepmeans.fit(pd.DataFrame(places), K, by="key", connected=way).fit for way in (False, True))
        theirs, expected = ward(fit), exposure * mean.sum() / exposure.sum()
        rates = [relativities(fit, labels) for labels in (bands.run.labels, fit.run.labels, theirs)]
        saved.append([deviance_saved(rate, mean, expected).deviance for rate in (*rates, mean / expected)])
        ratios.append(objectives(fit, fit.run.labels) / objectives(fit, theirs))
        chance += claim_experience(fit.table).by_chance
    as_bands, joined, by_ward, truth = np.mean(saved, axis=0)
    rows = zip(LAYOUTS, saved, strict=True)
    losses = [f"{name} ({row[1] / row[2] - 1:.0%})" for name, row in rows if row[1] < row[2] - 1]
    (low, _), (high, _), cut = np.min(ratios, axis=0), np.max(ratios, axis=0), np.mean(ratios, axis=0)[1]
    remark = (
        f"objective {low:.2f} to {high:.2f} of Ward's, cut edges {cut:.2f}; saved {as_bands:.0f} as bands, "
        f"{joined:.0f} connected, Ward {by_ward:.0f}, the truth {truth:.0f}; "
        f"saves less than Ward on: {', '.join(losses) or 'none'}; called chance {chance} of {len(LAYOUTS)}"
    )
    return Result(f"Connected, {n:,} places, {risk} risk", None, WARD, None, remark)


def write_policies(path, places, rows):
    xy, exposure, mean, _ = country("towns", "smooth", places, rows / 10, 0)
    random = np.random.default_rng(0)
    place = np.append(np.arange(places), random.choice(places, rows - places, p=exposure / exposure.sum()))
    years = random.uniform(0.2, 1, rows).round(3)
    columns = {"postcode": place, "expo": years, "nclaims": random.poisson(years * (mean / exposure)[place])}
    longitude, latitude = (xy[place] / (70, 111) + (3, 50)).round(5).T
    pd.DataFrame(columns | {"long": longitude, "lat": latitude}).to_csv(path, index=False)


def whole_jobs(places, rows):
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "policies.csv"), Path(folder, "lookup.csv")
        write_policies(path, places, rows)
        ours = "main.py", "fit", path, "--by", "postcode", "-k", K, "--lookup-out", out
        commands = ("-c", PEER_SCRIPT, path, out), ours, (*ours, "--connected")
        runs = [[python("-c", WATCHER, *command).split() for command in commands] for _ in range(3)]
    (peer, peer_memory), *found = np.array(runs).astype(float).min(axis=0)
    for name, (seconds, memory) in zip(("bands", "connected"), found, strict=True):
        work = f"CSV to lookup, {rows:,} policies, {places:,} places, {name}"
        remark = f"peak memory {memory:,.0f} MB against {peer_memory:,.0f}; only Stepmeans estimates λ"
        yield Result(work, seconds, "a pandas and connected-Ward script", peer, remark)


def one_feature(k):
    points = prepare(np.random.default_rng(0).lognormal(size=(1_000_000, 1)))
    seconds, run = best_time(lambda: run_lloyd(points, optimal_centroids(points, k)), 1)
    peer, theirs = best_time(lambda: KMeans(k, n_init=1, random_state=0).fit(points.values).inertia_, 1)
    remark = f"its objective is {theirs / run.objective - 1:.1%} above the optimum"
    return Result(f"Proven optimum, 1,000,000 values, k = {k}", seconds, "scikit-learn, 1 start", peer, remark)


def measure():
    yield from whole_jobs(30_000, 1_000_000)
    if path := public_data("beMTPL97.csv.gz"):
        yield belgium(path)
    for n, total_claims in (600, 15_000), (3_000, 40_000), (30_000, 100_000):
        for risk in RISKS:
            yield simulated(n, total_claims, risk)
    yield one_feature(10)
    yield one_feature(200)
