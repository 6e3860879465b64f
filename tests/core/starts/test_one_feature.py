from fractions import Fraction

import numpy as np
import pytest

from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.starts import one_feature
from stepmeans.core.starts.one_feature import optimal_centroids

SHAPES = {
    "skewed": lambda random: random.lognormal(0, 2, 40),
    "evenly spaced": lambda random: np.arange(40.0),
    "repeated": lambda random: random.integers(15, size=40) * 0.1,
    "far from zero": lambda random: 1e9 + random.normal(size=40),
    "far apart": lambda random: 1e9 * random.integers(-1, 3, size=40) + random.normal(size=40),
    "tiny": lambda random: 1e-80 * random.normal(size=40),
}


def least_objectives(values, weights):
    """Return the least objective for each k from 1, by the plain dynamic program on exactly computed runs."""
    rows = sorted((Fraction(x), Fraction(w)) for x, w in zip(values.tolist(), weights.tolist(), strict=True) if w)
    error = np.full((len(rows) + 1,) * 2, np.inf)
    for start in range(len(rows)):
        weight = total = squares = 0
        for end, (x, w) in enumerate(rows[start:], start + 1):
            weight, total, squares = weight + w, total + w * x, squares + w * x * x
            error[start, end] = squares - total * total / weight
    best = [error[0]]
    while len(best) < len({x for x, _ in rows}):
        best.append((best[-1][:, None] + error).min(axis=0))
    return [line[-1] for line in best]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(4))
def test_every_k_reaches_the_least_objective_and_lloyd_stays_there(shape, seed, monkeypatch):
    monkeypatch.setattr(one_feature, "_BATCH", 7)
    random = np.random.default_rng(seed)
    values = SHAPES[shape](random)
    weights = random.lognormal(0, seed, 40) * (random.random(40) > 0.1) if seed else np.ones(40)
    points = prepare(values[:, None], weights if seed else None)
    rounding = weights.sum() * np.spacing(np.abs(values).max()) ** 2
    for k, least in enumerate(least_objectives(values, weights), 1):
        centroids = optimal_centroids(points, k)
        assert centroids.shape == (k, 1) and (np.diff(centroids[:, 0]) > 0).all()
        reached = weights @ np.square(values - centroids).min(axis=0)
        assert reached == pytest.approx(least, rel=1e-9, abs=rounding)
        assert run_lloyd(points, centroids).objective == pytest.approx(least, rel=1e-9, abs=4 * rounding)


def test_many_clusters_of_evenly_spaced_values_are_as_equal_as_can_be():
    values = np.arange(20_000.0)
    sizes = np.bincount(run_lloyd(values[:, None], optimal_centroids(prepare(values[:, None]), 3000)).labels)
    assert len(sizes) == 3000 and set(sizes) == {6, 7}


def test_too_few_values_are_refused_and_a_cancel_is_heard():
    with pytest.raises(Refusal, match="2 different values"):
        optimal_centroids(prepare(np.array([[1.0], [1.0], [2.0], [3.0]]), np.array([1.0, 1, 1, 0])), 3)
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Canceled):
        optimal_centroids(prepare(np.arange(50.0)[:, None]), 5, progress)
