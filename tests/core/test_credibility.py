import numpy as np
import pytest

from stepmeans.core.credibility import claim_credibility, loss_credibility
from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.spatial.neighbors import gabriel_edges
from tests.core.spatial.layouts import LAYOUTS, awkward, country

either_way = pytest.mark.parametrize("located", [False, True])


def portfolio(risk, located, n=150, total=6000, seed=0, layout="even"):
    xy, exposure, mean, claims = country(layout, risk, n, total, seed)
    return claims, exposure, gabriel_edges(xy) if located else None, mean


def losses_of(mean, exposure, random, rows=40):
    """Return each group's losses and squares, from rows with heavy-tailed claims."""
    counts = random.poisson(np.tile(mean / rows, (rows, 1)))
    losses = np.bincount(
        np.repeat(np.arange(counts.size), counts.ravel()), random.lognormal(7, 1.5, counts.sum()), counts.size
    )
    losses = losses.reshape(counts.shape)
    return losses.sum(axis=0), ((losses - losses.sum() / exposure.sum() * exposure / rows) ** 2).sum(axis=0)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("risk", ["smooth", "patchy"])
def test_with_neighbors_it_solves_the_equations_at_the_best_strength(layout, risk):
    claims, exposure, edges, _ = portfolio(risk, True, n=80, layout=layout)
    result = claim_credibility(claims, exposure, edges)
    differences = np.eye(80)[edges[:, 0]] - np.eye(80)[edges[:, 1]]

    def solve(strength):
        matrix = np.diag(exposure * claims.sum() / exposure.sum()) + strength * differences.T @ differences
        theta = np.linalg.solve(matrix, claims)
        return claims @ theta + 79 * np.log(strength) - np.linalg.slogdet(matrix)[1], theta

    assert not result.by_chance
    assert result.relativities == pytest.approx(solve(result.strength)[1])
    assert result.strength == pytest.approx(max(np.geomspace(1, 1000, 700), key=lambda s: solve(s)[0]), rel=0.04)


def test_without_neighbors_the_strength_is_one_over_the_variance_between_groups():
    random = np.random.default_rng(0)
    exposure = random.lognormal(5, 1, 4000)
    claims = random.poisson(0.1 * exposure * random.gamma(20, 1 / 20, 4000)).astype(float)
    result = claim_credibility(claims, exposure)
    assert result.strength == pytest.approx(20, rel=0.12)
    assert result.relativities == pytest.approx((claims + result.strength) / (result.expected + result.strength))


@either_way
@pytest.mark.parametrize("total", [40, 6000])
def test_noise_is_called_chance_and_is_flat_but_distinct(located, total):
    _, exposure, edges, mean = portfolio("flat", located, total=total)
    random = np.random.default_rng(1)
    results = [claim_credibility(random.poisson(mean).astype(float), exposure, edges) for _ in range(40)]
    flat = [result.relativities for result in results if result.by_chance]
    assert len(flat) >= 38
    assert np.abs(np.array(flat) - 1).max() < 0.02
    assert min(len(np.unique(theta.round(9))) for theta in flat) > 100


@either_way
def test_large_losses_are_called_chance_and_real_differences_are_not(located):
    random = np.random.default_rng(2)
    _, exposure, edges, mean = portfolio("flat", located, total=1500)
    draws = (losses_of(mean, exposure, random) for _ in range(30))
    assert sum(loss_credibility(losses, exposure, squares, edges).by_chance for losses, squares in draws) >= 28

    _, exposure, edges, mean = portfolio("smooth", located, total=60_000)
    losses, squares = losses_of(mean, exposure, random)
    result = loss_credibility(losses, exposure, squares, edges)
    truth = mean / exposure * exposure.sum() / mean.sum()
    assert not result.by_chance
    assert np.std(result.relativities - truth) < 0.8 * min(np.std(losses / result.expected - truth), np.std(truth))
    in_cents = loss_credibility(100 * losses, exposure, 1e4 * squares, edges)
    assert in_cents.relativities == pytest.approx(result.relativities)
    assert in_cents.strength == pytest.approx(100 * result.strength)


@either_way
def test_one_claim_on_a_day_of_exposure_is_no_evidence(located):
    claims, exposure, edges, _ = portfolio("flat", located)
    claims[0], exposure[0] = 1, 1 / 365
    assert claim_credibility(claims, exposure, edges).by_chance


@either_way
@pytest.mark.parametrize("strength", [None, 0.0, 5.0, 1e300])
@pytest.mark.parametrize("name", awkward())
def test_relativities_are_always_finite_and_above_zero(located, strength, name):
    xy, random = awkward()[name], np.random.default_rng(0)
    edges = gabriel_edges(xy) if located else None
    some, zeros = random.integers(2, size=len(xy)) * 50.0, np.zeros(len(xy))
    for claims, exposure in (random.integers(2, size=len(xy)) * 9.0, some), (zeros, some), (some, zeros):
        result = claim_credibility(claims, exposure, edges, strength)
        assert np.isfinite(result.relativities).all() and (result.relativities > 0).all()
        assert strength is None or result.strength == strength


@either_way
def test_summing_in_another_order_leaves_the_strength(located):
    claims, exposure, edges, _ = portfolio("smooth", located)
    nudged = exposure * (1 + np.random.default_rng(0).normal(0, 1e-15, len(exposure)))
    assert claim_credibility(claims, exposure, edges).strength == claim_credibility(claims, nudged, edges).strength


def test_bad_input_is_refused_and_a_cancel_is_heard():
    claims, exposure, edges, _ = portfolio("smooth", True)
    for bad in (claims, -exposure), (-claims, exposure), (claims * np.nan, exposure), (claims, exposure, edges[:9]):
        with pytest.raises(Refusal):
            claim_credibility(*bad)
    with pytest.raises(Refusal):
        claim_credibility(claims, exposure, strength=-1)
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Canceled):
        claim_credibility(claims, exposure, edges, progress=progress)
