"""Synthetic countries: where the places lie, their exposure and their true relativities."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

LAYOUTS = "even", "towns", "bay", "strip"
RISKS = "smooth", "patchy", "flat"


def places(layout, n, random):
    """Return (n, 2) kilometers."""
    xy = random.random((8 * n, 2))
    if layout == "towns":
        towns = random.uniform(0.1, 0.9, (12, 2))
        xy[::2] = towns[random.integers(12, size=4 * n)] + random.normal(0, 0.025, (4 * n, 2))
    elif layout == "bay":  # A horseshoe with a lake in it, and an island off its coast.
        x, y = (xy - 0.5).T
        ring = (np.hypot(x, y) < 0.45 + 0.04 * np.sin(5 * np.arctan2(y, x))) & ~((x > -0.02) & (abs(y) < 0.1))
        xy = xy[ring & (np.hypot(x + 0.24, y) > 0.11) | (np.hypot(x - 0.42, y - 0.44) < 0.055)]
    elif layout == "strip":
        xy = np.column_stack([0.12 * xy[:, 0] + 0.15 * np.sin(4 * xy[:, 1]), 1.5 * xy[:, 1]])
    return 300 * xy[:n]


def true_relativities(risk, xy, random):
    if risk == "flat":
        return np.ones(len(xy))
    if risk == "smooth":
        waves = np.sin(xy @ random.normal(0, 0.025, (2, 12)) + random.uniform(0, 2 * np.pi, 12)).sum(axis=1)
    else:
        capitals = xy[random.choice(len(xy), 14, replace=False)]
        waves = random.normal(size=14)[np.linalg.norm(xy[:, None] - capitals, axis=2).argmin(axis=1)]
    return np.exp(0.2 * (waves - waves.mean()) / waves.std())


def country(layout, risk, n, total_claims, seed):
    """Return kilometers, exposure, true expected claims and observed claims, for a frequency of about 0.1."""
    random = np.random.default_rng(seed)
    xy = places(layout, n, random)
    exposure = random.lognormal(0, 1, n)
    exposure *= 10 * total_claims / exposure.sum()
    mean = 0.1 * exposure * true_relativities(risk, xy, random)
    return xy, exposure, mean, random.poisson(mean).astype(float)


def awkward():
    """Return layouts that break a plain triangulation, by name."""
    random = np.random.default_rng(0)
    along, scatter = np.arange(40.0), random.random((30, 2))
    return {
        "one": np.array([[3.0, 4.0]]),
        "two": np.array([[0.0, 0.0], [1.0, 2.0]]),
        "one point": np.full((50, 2), 7.0),
        "line": np.column_stack([0.1 * along, 0.3 * along]),
        "upright line": np.column_stack([0 * along, along**1.5]),
        "grid": 0.1 * np.indices((6, 7)).reshape(2, -1).T,
        "circle": np.column_stack([np.cos(along * np.pi / 20), np.sin(along * np.pi / 20)]),
        "repeats": np.repeat(scatter, random.integers(1, 12, 30), axis=0),
        "nearly repeats": np.concatenate([scatter, scatter + 1e-13, scatter + 2e-6, scatter + 2e-6]),
        "far from zero": scatter + 5e6,
        "one far away": np.concatenate([scatter, [[4000.0, 9000.0]]]),
    }


def pieces(edges, labels):
    """Return how many connected pieces the clusters fall into."""
    inside = edges[labels[edges[:, 0]] == labels[edges[:, 1]]]
    return connected_components(coo_array((np.ones(len(inside)), inside.T), (len(labels),) * 2), directed=False)[0]
