"""Centers and spreads of one column. Row weights, where given, count only relative to each other."""

from typing import Literal

import numpy as np

from stepmeans.core.arrays import Floats

Scale = Literal["zscore", "zscore-population", "range", "robust", "none"]


def mean(values: Floats, weights: Floats | None) -> float:
    # Averaging the differences from one value keeps the digits of a column that sits far from zero.
    return float(values[0] + _average(values - values[0], weights))


def _average(values: Floats, weights: Floats | None) -> float:
    """What np.average gives, without the checks that take longer than a short column does."""
    return values.sum() / len(values) if weights is None else (values * weights).sum() / weights.sum()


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
    variance = _average(np.square(deviations, out=deviations), weights)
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
        return median, 0.0 if upper - lower <= 1e-13 * abs(median) else upper - lower
    return mean(values, weights), standard_deviation(values, weights, population=scale == "zscore-population")


def is_constant(values: Floats) -> bool:
    """Return whether the values differ by no more than the rounding of a calculation, as shares that add to 1 do."""
    low, high = float(values.min()), float(values.max())
    span, size = high - low, max(abs(low), abs(high))
    if span == 0 or (span > 5e-3 * size and size > 1e-6):
        return span == 0
    if (values == np.round(values)).all():
        return False
    if span <= 1e-13 * size:
        return True
    if size <= 1e-6 and low <= 0 <= high:
        # What is left of a subtraction that should give 0 has only a few binary digits.
        digits = np.frexp(values[values != 0])[0] * 2**20
        return bool(np.mean(np.abs(digits - digits.round()) < 1e-6) > 0.75)
    if len(np.unique(values[:1000])) > 16 or len(distinct := np.unique(values)) > 16:
        return False
    if span <= 5e-7 * size < 1e31 and all(map(_is_single_precision, distinct.tolist())):
        return True
    # A file with six decimals leaves a few values on either side of a round one. So do shares of a whole with fewer.
    typical = float(np.median(values))
    is_whole = typical in (1, 100) and len(distinct) <= 7
    return low < typical < high and (is_whole or (span <= 5e-6 * size and typical == float(f"{typical:.2g}")))


def _is_single_precision(value: float) -> bool:
    """As it is stored, or as it is printed."""
    return value in (float(single := np.float32(value)), float(str(single)))
