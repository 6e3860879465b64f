"""Learning one feature's transform and scaling from the rows in use."""

import math

import numpy as np

from stepmeans.analysis.fit.space import LARGEST_Z, FittedFeature
from stepmeans.analysis.recipe.parts import MAX_LEVELS, Limit
from stepmeans.analysis.recipe.recipe import Feature
from stepmeans.core import scaling
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.scaling import Scale
from stepmeans.data.levels import Levels
from stepmeans.data.tariff.location import Places
from stepmeans.data.words import count, number


@np.errstate(over="ignore", invalid="ignore")  # Refused at the end, by name.
def learn_number(
    feature: Feature, numbers: Floats, weights: Floats | None, scale: Scale
) -> tuple[FittedFeature, list[str]]:
    """`numbers` and `weights` cover the rows in use, those of zero weight included. Also return notes."""
    fitted = FittedFeature(feature.name, feature.multiplier, spread=0.0, log=feature.log)
    known, known_weights = _informative(numbers, weights)
    if not len(known):
        if feature.multiplier:
            raise Refusal(f"“{feature.name}” has no value in the rows that count. Switch it off.")
        return fitted, []

    floor, cap = (_limit(limit, known, known_weights) for limit in (feature.floor, feature.cap))
    if floor is not None and cap is not None and floor > cap:
        raise Refusal(f"The floor of “{feature.name}”, {number(floor)}, is above its cap, {number(cap)}. Swap them.")
    fitted = fitted.but(floor=floor, cap=cap, fill=_fill(feature, known, known_weights, floor, cap))
    notes = fitted.transform_notes(numbers, "its", feature.fill)

    own = fitted.transform(numbers)
    if feature.log and feature.multiplier and (invalid := int(np.isnan(own).sum())):
        raise Refusal(
            f"“{feature.name}” is zero or negative in {count(invalid, 'row')}, so it has no log. "
            "Give it a floor above zero, or drop the log."
        )
    own, weights = _informative(own, weights)
    if not len(own):
        return fitted, notes
    low, high = float(own.min()), float(own.max())
    if scaling.is_constant(own) or (feature.log and scaling.is_constant(known)):
        but = "" if low == high else " but for rounding"
        notes.append(f"“{feature.name}” is the same in every row{but}, so it adds nothing to any distance.")
        as_it_stands = scale == "none" and low == high and abs(low) < LARGEST_Z
        return (fitted.but(spread=1.0) if as_it_stands else fitted.but(centers=(low,))), notes
    center, spread = scaling.center_and_spread(own, weights, scale)
    if spread == 0:
        spread = scaling.standard_deviation(own, weights)
        notes.append(f"“{feature.name}” has an interquartile range of 0, so its standard deviation is used instead.")
    if 0 < spread < np.inf and max(high - center, center - low) / spread < LARGEST_Z:
        return fitted.but(centers=(center,), spread=spread), notes
    if feature.multiplier:
        raise Refusal(f"“{feature.name}” holds numbers too large or small to compute with. Cap it, or switch it off.")
    return fitted.but(fill=None), []


def learn_category(
    feature: Feature, found: Levels, rows: Indices, weights: Floats | None, scale: Scale
) -> tuple[FittedFeature, list[str]]:
    """Scale the indicators together so that their variances add up to 1, as one standardized number's does."""
    if feature.log or feature.cap or feature.floor:
        raise Refusal(f"“{feature.name}” is a category, so it takes no log, cap or floor. Remove them.")
    totals = np.bincount(found.codes[rows] + 1, weights, len(found.names) + 1).astype(np.float64)
    totals[0] *= feature.fill == "own-level"
    present = np.flatnonzero(totals)
    if len(present) > MAX_LEVELS and feature.multiplier:
        raise Refusal(
            f"“{feature.name}” has {len(present):,} levels, and a text feature can have {MAX_LEVELS}. With so many, "
            "nearly all rows differ by the same amount. Group the levels first, or switch it off."
        )
    if not 0 < len(present) <= MAX_LEVELS:
        return FittedFeature(feature.name, feature.multiplier, spread=0.0, levels=("",)), []
    shares = totals[present] / totals.sum()
    variance = float((shares * (1 - shares)).sum())
    if scale != "zscore-population":
        variance /= scaling.degrees_of_freedom(len(rows), weights)
    names = ("", *found.names)
    levels = tuple(names[place] for place in present)
    notes = [] if variance else [f"“{feature.name}” is the same in every row, so it adds nothing to any distance."]
    return FittedFeature(feature.name, feature.multiplier, tuple(shares.tolist()), variance**0.5, levels=levels), notes


def learn_location(
    feature: Feature, places: Places, rows: Indices, weights: Floats | None, scale: Scale
) -> FittedFeature:
    """East and north share one spread, which keeps the map's shape. Their variances add up to 1."""
    if feature != Feature(feature.name, multiplier=feature.multiplier, reason=feature.reason):
        raise Refusal(f"“{feature.name}” takes no fill, log, cap or floor, and is no category. Remove that.")
    ways = [_informative(way, weights) for way in places.xy[rows].T]
    spread = math.hypot(*(scaling.standard_deviation(*way) for way in ways))
    centers = tuple(scaling.mean(*way) for way in ways)
    return FittedFeature(
        feature.name, feature.multiplier, centers, 1.0 if scale == "none" else spread, location=places.location
    )


def _informative(numbers: Floats, weights: Floats | None) -> tuple[Floats, Floats | None]:
    keep = ~np.isnan(numbers) if weights is None else ~np.isnan(numbers) & (weights > 0)
    return (numbers, weights) if keep.all() else (numbers[keep], None if weights is None else weights[keep])


def _limit(limit: Limit | None, known: Floats, weights: Floats | None) -> float | None:
    if limit is None:
        return None
    return scaling.quantiles(known, weights, [limit.value / 100])[0] if limit.percentile else float(limit.value)


def _fill(
    feature: Feature, known: Floats, weights: Floats | None, floor: float | None, cap: float | None
) -> float | None:
    if feature.fill == "own-level":
        raise Refusal(f"“{feature.name}” holds numbers, so fill its gaps with the mean or the median.")
    if feature.fill == "none":
        return None
    known = np.clip(known, floor, cap)  # Or one wild value would drag the mean up to the cap.
    return scaling.mean(known, weights) if feature.fill == "mean" else scaling.quantiles(known, weights, [0.5])[0]
