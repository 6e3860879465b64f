"""The run that is kept, and the figures of its steps, on whole numbers with their ties and duplicates."""

from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

import stepmeans

AGES = (2, 7, 1, 5, 6, 6, 6, 10, 7, 2, 6, 8)


def squares(values):
    return sum((value - Fraction(sum(values), len(values))) ** 2 for value in values)


@pytest.mark.parametrize(("scale", "divisor"), [("zscore", 11), ("zscore-population", 12)])
def test_twelve_ages_reach_the_best_of_all_splits(scale, divisor):
    splits = (sides for sides in product((0, 1), repeat=12) if 0 < sum(sides) < 12)
    least = min(
        sum(squares([age for age, at in zip(AGES, sides, strict=True) if at == side]) for side in (0, 1))
        for sides in splits
    )
    result = stepmeans.fit(pd.DataFrame({"age": AGES}), 2, scale=scale)
    assert result.objective == pytest.approx(float(least * divisor / squares(AGES)), rel=1e-12)


def whole_numbers(seed):
    random = np.random.default_rng(seed)
    columns = {"x": random.integers(0, 8, 40), "y": random.integers(0, 4, 40), "v": random.integers(0, 4, 40)}
    return pd.DataFrame(columns | {"sex": random.choice(["F", "M"], 40)})


@pytest.mark.parametrize("seed", range(30))
def test_the_fit_is_the_best_restarts_own_run(seed):
    start = ("k-means++", "random-rows", "random-grouping")[seed % 3]
    settings = {"k": 2 + seed % 4, "features": ["x", "y"][: 1 + seed % 2], "start": start, "seed": seed}
    result = stepmeans.fit(frame := whole_numbers(seed), **settings)
    ends = result.summary()["restart_objectives"]
    assert result.objective == pytest.approx(min(ends), rel=1e-11)
    first = next(place for place, end in enumerate(ends) if end <= min(ends) * (1 + 1e-12))
    assert result.fit.run.iterations == result.fit.restarts[first].iterations
    assert result.steps.equals(stepmeans.fit(frame, restart=first + 1, **settings).steps)
    assert result.apply(frame).labels.equals(result.labels)


def test_variation_is_8_wherever_the_centroids_stand():
    frame = pd.DataFrame({"x": [0, 2, 8, 10]})
    for start in [0, 8], [-3, 12], [1, 9]:
        steps = stepmeans.fit(frame, centroids={"x": start}, scale="none", steps=True).summary()["steps"]
        assert {step["within_cluster_variation"] for step in steps} == {8}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "settings",
    [
        {"k": 4, "start": "random-rows", "multipliers": {"y": 2.5}},
        {"k": 6, "start": "random-grouping"},
        {"k": 3, "weight": "v", "holdout": 0.2},
        {"centroids": {"x": [0, 1, 99], "y": [0, 0, 99]}},
        {"k": 7, "segment": "sex", "start": "random-rows"},
    ],
    ids=["multiplier", "grouping", "weights", "refill", "segments"],
)
def test_variation_at_each_step_is_that_of_all_pairs_in_each_cluster(seed, settings):
    function = stepmeans.compress if "segment" in settings else stepmeans.fit
    result = function(whole_numbers(seed), features=["x", "y"], restarts=1, seed=seed, **settings)
    points = result.fit.points
    weights = np.ones(40) if points.weights_or_none is None else points.row_weights
    z = points.values * points.multipliers
    pairs = np.square(z[:, None] - z).sum(axis=2) * np.outer(weights, weights)
    for step, found in enumerate(result.steps["within_cluster_variation"]):
        clusters = [result.fit.labels(step) == cluster for cluster in range(result.fit.k)]
        wanted = sum(pairs[own][:, own].sum() / weights[own].sum() for own in clusters if weights[own].any())
        assert found == pytest.approx(wanted, rel=1e-9)
