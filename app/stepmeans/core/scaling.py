"""Centers and spreads of one column. Row weights, where given, count only relative to each other."""

from typing import Literal

import numpy as np

from stepmeans.core.arrays import Floats

Scale = Literal["zscore", "zscore-population", "range", "robust", "none"]


def mean(values: Floats, weights: Floats | None) -> float:
    # Averaging the differences from one value keeps the digits of a column that sits far from zero.
    return float(values[0] + np.average(values - values[0], weights=weights))


def degrees_of_freedom(rows: int, weights: Floats | None) -> float:
    """The n - 1 of a sample variance, as a share of the total weight. One row gets 1: its variance is 0 anyway."""
    lost = 1 / rows if weights is None else float(np.square(weights / weights.sum()).sum())
    return 1 - lost if lost < 1 else 1.0


def standard_deviation(values: Floats, weights: Floats | None, population: bool = False) -> float:
    deviations = values - mean(values, weights)
    largest = max(deviations.max(), -deviations.min())
    if largest == 0:
        return 0.0
    unit = np.ldexp(1.0, np.frexp(largest)[1] - 1)  # A power of two: it rounds nothing, and no square overflows.
    deviations /= unit
    variance = np.average(np.square(deviations, out=deviations), weights=weights)
    return float(unit * np.sqrt(variance / (1 if population else degrees_of_freedom(len(values), weights))))


def quantiles(values: Floats, weights: Floats | None, shares: list[float]) -> list[float]:
    """Excel's PERCENTILE.INC (R's type 7), carried over to row weights.

    That rule averages the sorted values over a window of 1 / n of the total weight. With weights, n becomes
    the effective number of rows, (sum v)² / sum v².
    """
    if weights is None:
        return [float(value) for value in np.quantile(values, shares)]
    order = np.argsort(values)
    values, edges = values[order], np.append(0, np.cumsum(weights[order]) / weights.sum())
    width = float(np.square(weights / weights.sum()).sum())
    results = []
    for share in shares:
        low = share * (1 - width)
        overlaps = np.diff(np.clip(edges, low, low + width))
        inside = overlaps > 1e-9 * width
        results.append(mean(values[inside], overlaps[inside]))
    return results


def center_and_spread(values: Floats, weights: Floats | None, scale: Scale) -> tuple[float, float]:
    """`weights` are all above zero. The spread is 0 for a constant column, and can be 0 for `robust`."""
    if scale == "none":
        return 0.0, 1.0
    if scale == "range":
        return float(values.min()), float(values.max() - values.min())
    if scale == "robust":
        lower, median, upper = quantiles(values, weights, [0.25, 0.5, 0.75])
        return median, upper - lower
    return mean(values, weights), standard_deviation(values, weights, population=scale == "zscore-population")


def is_constant(values: Floats) -> bool:
    """Return whether the values differ by no more than the rounding of a calculation, as shares that add to 1 do."""
    low, high = float(values.min()), float(values.max())
    span, size = high - low, max(abs(low), abs(high))
    if span == 0 or (span > 5e-6 * size and size > 1e-8):
        return span == 0
    if (values == np.round(values)).all():
        return False
    if span <= 1e-13 * size:
        return True
    distinct, typical = np.unique(values), float(np.median(values))
    if size <= 1e-8 and typical == 0:
        # What is left of a subtraction that should give 0 has only a few binary digits.
        digits = np.frexp(distinct)[0] * 2**10
        return bool(np.abs(digits - digits.round()).max() < 1e-9)
    # Single precision, or a file with six decimals, leaves a few values on either side of a round one.
    return span <= 5e-6 * size and len(distinct) <= 16 and low < typical < high and typical == float(f"{typical:.2g}")
