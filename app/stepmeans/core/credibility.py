"""Credible relativities: how far each group's own experience is believed.

A group that expects E and has N gets θ = (N + λ) / (E + λ). With neighbors, θ solves (diag(E) + λL) θ = N, where L is
the Laplacian of their graph. Both are worked out as 1 + a shift, from the surprises N - E, which keeps small digits.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress

LEAST_RELATIVITY = 1e-6
"""A relativity of 0 would call a claim impossible, and has no logarithm."""

_LEAST_STRENGTH = 0.1  # In claims. Below it, relativities would have a variance of more than 10.
_FLAT = 10.0  # A strength of this many times all the claims leaves θ flat, yet with digits that tell groups apart.
# Twice the log of a likelihood ratio, for a variance that cannot be negative. The level is strict because prices
# are set on the answer, and differences that barely pass a looser one predict next to nothing.
_ONE_IN_A_THOUSAND = 9.55
_PAST_THE_PEAK = 10.0
_NUDGE = 1e-5


class Credibility(NamedTuple):
    relativities: Floats
    """(n,) θ, finite and above 0."""
    expected: Floats
    """(n,) E: the exposure times the overall rate."""
    strength: float
    """λ: the expected claims, or the expected losses, at which a group is half credible."""
    by_chance: bool
    """Whether the groups differ no more than by chance. An estimated λ is then so large that θ is nearly flat."""


def claim_credibility(
    claims: Floats,
    exposure: Floats,
    edges: Indices | None = None,
    strength: float | None = None,
    progress: Progress = QUIET,
) -> Credibility:
    """Return credible relativities from each group's count of claims. `strength` overrules the estimate of λ.

    The claims of a group with no exposure teach nothing.
    """
    return _credibility(claims, exposure, claims, edges, strength, progress, counts=True)


def loss_credibility(
    losses: Floats,
    exposure: Floats,
    squares: Floats,
    edges: Indices | None = None,
    strength: float | None = None,
    progress: Progress = QUIET,
) -> Credibility:
    """Return credible relativities from each group's losses. λ is in expected losses.

    `squares` sums (loss - overall pure premium × exposure)² over each group's rows. Cap the rows' losses first.
    """
    return _credibility(losses, exposure, squares, edges, strength, progress, counts=False)


def _credibility(
    outcome: Floats,
    exposure: Floats,
    variance: Floats,
    edges: Indices | None,
    strength: float | None,
    progress: Progress,
    counts: bool,
) -> Credibility:
    if not all(np.isfinite(part).all() for part in (outcome, exposure, variance)):
        raise Refusal("Exposure, claims and losses must be finite numbers. Fill in the gaps, or leave those rows out.")
    if (exposure < 0).any() or (variance < 0).any():
        raise Refusal("A group has negative exposure or claims. Correct its rows, or leave them out.")
    if strength is not None and not 0 <= strength < math.inf:
        raise Refusal("The amount for half credibility must be a number, 0 or more.")
    outcome, variance = (np.where(exposure > 0, part, 0.0) for part in (outcome, variance))
    total = float(outcome.sum())
    expected = exposure * (total / exposure.sum()) if total > 0 else np.zeros(len(exposure))
    if total <= 0 or not variance.any() or len(exposure) == 1:
        strength = _rounded(_FLAT * max(total, 1)) if strength is None else strength
        return Credibility(np.ones(len(exposure)), expected, strength, by_chance=True)

    # Counted in this unit, losses have a variance equal to their mean, as counts of claims do.
    unit = float(variance.sum()) / total
    groups = (outcome - expected) / unit, expected / unit, variance / unit**2
    model = _Alone(*groups) if edges is None else _Neighbors(*groups, edges)
    flat = _rounded(_FLAT * max(total / unit, 1))

    def score(candidate: float) -> float:
        progress.report("Estimating credibility")
        # A few huge losses would sway λ. For counts, allowing for luck barely moves it and doubles the work.
        return model.likelihood(candidate) - (0.0 if counts else model.luck(candidate))

    best = _peak(cache(score), flat)
    by_chance = model.likelihood(best) - model.luck(best) - model.likelihood(flat) < _ONE_IN_A_THOUSAND
    if strength is None:
        strength = _rounded((flat if by_chance else best) * unit)
    progress.check()
    # Far outside these limits the equations are singular in floating point, and θ no longer changes.
    shift = model.shift(min(max(strength / unit, 1e-9), 1e3 * flat))
    return Credibility(np.maximum(1 + shift, LEAST_RELATIVITY), expected, strength, by_chance)


class _Alone(NamedTuple):
    """Each group borrows from the whole portfolio."""

    surprise: Floats
    expected: Floats
    variance: Floats

    def shift(self, strength: float) -> Floats:
        return self.surprise / (self.expected + strength)

    def likelihood(self, strength: float) -> float:
        """Return twice the log likelihood of λ, apart from a constant."""
        return float((self.surprise * self.shift(strength) - np.log1p(self.expected / strength)).sum())

    def luck(self, strength: float) -> float:
        """Return the part of the likelihood that each claim earns by itself, beyond what was expected of it.

        One claim in a tiny group, or one huge loss, looks like a real difference. Only claims that agree are evidence.
        """
        return float(((self.variance - self.expected) / (self.expected + strength)).sum())


class _Neighbors:
    """Each group borrows from its neighbors. The methods mean what those of `_Alone` do."""

    def __init__(self, surprise: Floats, expected: Floats, variance: Floats, edges: Indices) -> None:
        from scipy.sparse import coo_array, diags_array
        from scipy.sparse.csgraph import connected_components

        n = len(surprise)
        links = coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), (n, n))
        if connected_components(links, directed=False)[0] > 1:
            raise Refusal("Some places have no path of neighbors to the others. Join them, or use no location.")
        links = links + links.T
        self._laplacian = (diags_array(links.sum(axis=0)) - links).tocsc()
        self._surprise, self._expected, self._variance = surprise, expected, variance
        self._order: Indices | None = None
        self._solved: dict[tuple[float, float], tuple[Floats, float]] = {}

    def shift(self, strength: float) -> Floats:
        return self._solve(strength)[0]

    def likelihood(self, strength: float) -> float:
        shift, log_determinant = self._solve(strength)
        return float((self._surprise * shift).sum()) + (len(shift) - 1) * math.log(strength) - log_determinant

    def luck(self, strength: float) -> float:
        # This needs the diagonal of the inverse, which is the slope of the log determinant.
        return (self._solve(strength, _NUDGE)[1] - self._solve(strength)[1]) / _NUDGE

    def _solve(self, strength: float, nudge: float = 0.0) -> tuple[Floats, float]:
        """Return the shift and the log determinant, with E moved by this share of the way to the observed variance."""
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import splu

        if (strength, nudge) not in self._solved:
            order = np.arange(len(self._expected)) if self._order is None else self._order
            diagonal = (self._expected + nudge * (self._variance - self._expected))[order]
            matrix = (strength * self._laplacian + diags_array(diagonal)).tocsc()
            # The matrix is positive definite and needs no pivoting. Its factors are too sparse for wide panels to pay.
            ordering = "MMD_AT_PLUS_A" if self._order is None else "NATURAL"
            factors = splu(matrix, ordering, 0.0, relax=2, panel_size=2, options={"SymmetricMode": True})
            shift = np.empty(len(order))
            shift[order] = factors.solve(self._surprise[order])
            self._solved[strength, nudge] = shift, float(np.log(factors.U.diagonal()).sum())
            if self._order is None:  # The order that keeps the factors sparse is the same for every λ.
                self._order = np.argsort(factors.perm_c)
                self._laplacian = self._laplacian[self._order][:, self._order].sorted_indices()
        return self._solved[strength, nudge]


def _peak(score: Callable[[float], float], flat: float) -> float:
    """Return the λ that scores highest, to about 1%: by tenths from `flat` downward, and then by parabolas."""
    tried = [flat]
    while tried[0] > _LEAST_STRENGTH and score(tried[0]) > max(map(score, tried)) - _PAST_THE_PEAK:
        tried.insert(0, max(_rounded(tried[0] / 10), _LEAST_STRENGTH))
    for _ in range(8):
        at = tried.index(max(tried, key=score))
        if at in (0, len(tried) - 1):
            break
        near = tried[at - 1 : at + 2]
        curve, slope, _height = np.polyfit(np.log(near) - math.log(tried[at]), list(map(score, near)), 2)
        step = -slope / (2 * curve) if curve < 0 else 0.0
        candidate = _rounded(tried[at] * math.exp(step))
        if abs(step) < 0.005 or candidate in tried:
            break
        tried = sorted([*tried, candidate])
    return max(tried, key=score)


def _rounded(strength: float) -> float:
    """Return three digits. They are all that is known, and a sum in another order leaves them as they are."""
    return float(f"{strength:.3g}")
