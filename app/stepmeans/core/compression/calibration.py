"""Scale factors that reproduce given totals (chi-square calibration, after Deville and Särndal, 1992).

Minimize sum (f - size)² / size over f >= 0, with each group's sum of f kept and values' f = totals.

The answer is f = size max(0, 1 + values λ + μ), with one μ per group. Each μ is solved for exactly, so the groups'
sums always hold, and Newton's method finds λ. The totals enter as a penalty, |miss|² / ε, and ε is driven toward 0:
that meets them where they can be met, and otherwise leaves the least sum of squared misses.
"""

import numpy as np

from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.groups import members
from stepmeans.core.runtime.progress import QUIET, Progress

_MET = 1e-7  # Per row, in standard deviations.
_ROUNDING = 1e-14
_LARGEST_PULL = 1e7  # A λ beyond this means that the totals are out of reach, and would only cost digits.


def calibrate(values: Floats, sizes: Floats, totals: Floats, groups: Labels, progress: Progress = QUIET) -> Floats:
    """(k,) factors for (k, m) standardized values. `groups` count from 0, and `sizes` are above zero."""
    whole = sizes.sum()
    shares, means = sizes / whole, totals / whole
    pull = np.zeros(len(means))
    factors, best, least = shares, sizes.copy(), np.linalg.norm(means - shares @ values)
    for slack in 10.0 ** -np.arange(2, 15, 2):
        for _ in range(100):
            progress.check()
            slope = means - factors @ values - slack * pull
            if np.linalg.norm(slope) <= _ROUNDING * (1 + np.linalg.norm(pull)):
                break
            step = _newton_step(values, shares * (factors > 0), groups, slope, slack)
            length = _step_length(values, shares, groups, means, slack, pull, step)
            pull += length * step
            before, factors = factors, _factors(values @ pull, shares, groups)
            if np.abs(factors - before).max() <= _ROUNDING or (length == 1 and ((before > 0) == (factors > 0)).all()):
                break
        if (miss := np.linalg.norm(means - factors @ values)) < least:
            best, least = factors * whole, miss
        if np.abs(pull).max(initial=0) > _LARGEST_PULL:
            break
    return best


def calibrate_segments(
    values: Floats, sizes: Floats, totals: Floats, segments: Labels, progress: Progress = QUIET
) -> Floats:
    """As `calibrate`, with (segments, m) totals.

    Each segment meets its own totals where it can. The others are pooled to meet theirs together, and if that fails
    too, all segments are. Every segment keeps its own row count throughout.
    """
    factors, pooled = sizes.copy(), np.zeros(len(totals), np.bool_)
    for segment, own in enumerate(members(segments, len(totals))):
        if len(totals) > 1 and len(own) > values.shape[1]:
            alone = calibrate(values[own], sizes[own], totals[segment], np.zeros(len(own), np.int32), progress)
            if _meets(values[own], alone, totals[segment]):
                factors[own] = alone
        pooled[segment] = not _meets(values[own], factors[own], totals[segment])
    if not pooled.any():
        return factors
    own = np.flatnonzero(pooled[segments])
    groups = (np.cumsum(pooled, dtype=np.int32) - 1)[segments[own]]
    factors[own] = calibrate(values[own], sizes[own], totals[pooled].sum(axis=0), groups, progress)
    if pooled.all() or _meets(values, factors, totals.sum(axis=0)):
        return factors
    return calibrate(values, sizes, totals.sum(axis=0), segments, progress)


def _meets(values: Floats, factors: Floats, totals: Floats) -> bool:
    return bool((np.abs(factors @ values - totals) <= _MET * factors.sum()).all())


def _factors(tilts: Floats, sizes: Floats, groups: Labels) -> Floats:
    """size max(0, tilt + μ), with the μ that keeps each group's sum. Points that fall to zero never come back."""
    wanted = np.bincount(groups, sizes)
    kept = sizes
    while True:
        weights = np.bincount(groups, kept)
        ratios = tilts + ((wanted - np.bincount(groups, kept * tilts)) / weights)[groups]
        if (ratios[kept > 0] > 0).all():
            factors = kept * np.maximum(ratios, 0)
            return factors * (wanted / np.bincount(groups, factors))[groups]
        kept = kept * (ratios > 0)


def _newton_step(values: Floats, weights: Floats, groups: Labels, slope: Floats, slack: float) -> Floats:
    sums = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(sums, groups, values * weights[:, None])
    centered = values - (sums / np.bincount(groups, weights)[:, None])[groups]
    curvatures, directions = np.linalg.eigh((centered.T * weights) @ centered)
    return directions @ (slope @ directions / (np.maximum(curvatures, 0) + slack))


def _step_length(
    values: Floats, sizes: Floats, groups: Labels, means: Floats, slack: float, pull: Floats, step: Floats
) -> float:
    """1, or less where the dual levels off sooner. Its slope is used, which keeps digits that its value loses."""

    def slope(length: float) -> float:
        moved = pull + length * step
        return float((means - _factors(values @ moved, sizes, groups) @ values - slack * moved) @ step)

    start = slope(0)
    if start <= 0:
        return 0.0
    if slope(1) >= -1e-6 * start:
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(60):
        middle = (low + high) / 2
        rise = slope(middle)
        low, high = (middle, high) if rise >= 0 else (low, middle)
        if 0 <= rise <= start / 4:
            break
    return low
