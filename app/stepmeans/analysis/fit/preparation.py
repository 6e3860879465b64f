"""From a Table and a Recipe to the standardized rows that are clustered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.fit.space import FittedFeature, Space
from stepmeans.analysis.fit.standardizing import learn_category, learn_number
from stepmeans.analysis.recipe.columns import find_ratio, is_category, numbers_of
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.arrays import Floats, Indices, Labels, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.points import ROUNDING, Points, prepare
from stepmeans.core.pca import Moments, moments
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.levels import Levels, levels_of
from stepmeans.data.status import RowCode, RowStatus
from stepmeans.data.table import Table
from stepmeans.data.words import count

_CHECK_MEMORY_FROM = 2**28


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table
    space: Space
    rows: Indices
    """(n,) the rows of the Table that are clustered, rising. Every other array of length n follows it."""
    points: Points
    """z, with the multipliers. Held-out rows have a row weight of 0 here."""
    row_weights: Floats | None
    """(n,) as they stand in the data."""
    held_out: Mask | None
    moments: Moments
    status: RowStatus
    notes: tuple[str, ...]
    basis: tuple[object, ...]
    """The settings that all this rests on, multipliers apart."""

    def distance_shares(self, multipliers: Sequence[float]) -> Floats:
        """Each feature's share of the total squared distance between rows, under these multipliers."""
        parts = self.space.per_feature(np.diag(self.moments.covariance)) * np.square(multipliers)
        return parts / (parts.sum() or 1.0)


def prepare_rows(
    table: Table, recipe: Recipe, progress: Progress = QUIET, previous: Prepared | None = None
) -> Prepared:
    """`previous` saves the work where only multipliers, k or the start differ. It never changes the result."""
    recipe.check()
    if previous is None or previous.table is not table or previous.basis != _basis(recipe):
        previous = _prepare(table, recipe, progress)
    space = previous.space.with_multipliers([feature.multiplier for feature in recipe.enabled])
    return replace(previous, space=space, points=previous.points.with_multipliers(space.multipliers))


def standardized(space: Space, read: Sequence[Floats | Labels], rows: Indices, progress: Progress = QUIET) -> Floats:
    """(n, coordinates) z for those rows, from what each feature's `read` gave."""
    width, blocks = sum(space.widths), space.blocks
    _require_memory(len(rows), width)
    z = np.empty((len(rows), width))

    def fill(start: int, stop: int) -> None:
        chosen = rows[start:stop]
        unbroken = chosen[-1] - chosen[0] == len(chosen) - 1
        for feature, column, block in zip(space.features, read, blocks, strict=True):
            feature.standardize(
                column[chosen[0] : chosen[-1] + 1] if unbroken else column[chosen], z[start:stop, block]
            )

    threads.each_range(fill, len(rows), min(8 * width, 256), progress)
    return z


def _basis(recipe: Recipe) -> tuple[object, ...]:
    features = tuple(feature.but(multiplier=float(feature.multiplier > 0), reason="") for feature in recipe.enabled)
    holdout = (recipe.holdout, recipe.seed) if recipe.holdout else None
    return features, recipe.scale, recipe.ratios, recipe.row_weight, holdout


def _prepare(table: Table, recipe: Recipe, progress: Progress) -> Prepared:
    progress.report("Standardizing")
    status, sources = table.status, []
    for feature in recipe.enabled:
        progress.check()
        sources.append(source := _source(table, recipe, feature))
        if feature.multiplier and feature.fill == "none":
            gaps = source.codes < 0 if isinstance(source, Levels) else np.isnan(source)
            status = status.marked(gaps, RowCode.GAP, feature.name)
    all_weights = _row_weights(table, recipe)
    if all_weights is not None:
        status = status.marked(np.isnan(all_weights), RowCode.GAP, recipe.row_weight or "")
    rows = status.labeled()
    if not len(rows):
        reason = status.commonest_reason()
        raise Refusal(f"Every row is left out ({reason}). Switch that feature off, or fill its gaps.")

    row_weights = weights = None if all_weights is None else all_weights[rows]
    held_out = _held_out(len(rows), recipe)
    if held_out is not None:
        weights = np.where(held_out, 0.0, 1.0 if row_weights is None else row_weights)
    if weights is not None and not weights.any():
        raise Refusal("The row weight is zero in every row that is fitted. Choose another column, or none.")

    def learn(pair: tuple[Feature, Floats | Levels]) -> tuple[FittedFeature, list[str]]:
        progress.check()
        feature, source = pair
        if isinstance(source, Levels):
            return learn_category(feature, source, rows, weights, recipe.scale)
        numbers = source if len(rows) == len(source) else source[rows]
        return learn_number(feature, find_ratio(recipe.ratios, feature.name), numbers, weights, recipe.scale)

    learned = threads.each(learn, zip(recipe.enabled, sources, strict=True))
    space = Space(tuple(fitted for fitted, _ in learned))
    read = [f.recode(s) if isinstance(s, Levels) else s for f, s in zip(space.features, sources, strict=True)]
    points = prepare(standardized(space, read, rows, progress), weights, ROUNDING, progress)

    notes = status.notes() + [note for _, feature_notes in learned for note in feature_notes]
    if row_weights is not None and (weightless := int((row_weights == 0).sum())):
        notes.append(f"{count(weightless, 'row')} with a row weight of 0: labeled, but pulling no centroid.")
    if held_out is not None:
        notes.append(f"{count(int(held_out.sum()), 'row')} held out: labeled, but not fitted.")
    spread = moments(points, progress)
    return Prepared(table, space, rows, points, row_weights, held_out, spread, status, tuple(notes), _basis(recipe))


def _source(table: Table, recipe: Recipe, feature: Feature) -> Floats | Levels:
    if is_category(table, recipe.ratios, feature):
        if feature.fill in ("mean", "median"):
            raise Refusal(f"“{feature.name}” is a category and has no {feature.fill}. Make its blanks a level instead.")
        return levels_of(table, table.column(feature.name))
    return numbers_of(table, recipe.ratios, feature.name)


def _row_weights(table: Table, recipe: Recipe) -> Floats | None:
    if recipe.row_weight is None:
        return None
    weights = numbers_of(table, recipe.ratios, recipe.row_weight)
    if len(negative := np.flatnonzero(weights < 0)):
        raise Refusal(
            f"The row weight “{recipe.row_weight}” is negative in {count(len(negative), 'row')}, "
            f"first in row {negative[0] + 1:,}. Row weights must be zero or more."
        )
    if (weights > 1e50).any():
        raise Refusal(f"The row weight “{recipe.row_weight}” holds numbers too large to compute with. Rescale it.")
    return weights


def _held_out(rows: int, recipe: Recipe) -> Mask | None:
    if not recipe.holdout:
        return None
    # Restarts draw from [seed, index]; this stream is none of theirs.
    order = np.random.default_rng([recipe.seed, 0, 1]).permutation(rows)
    return order < min(rows - 1, max(1, round(rows * recipe.holdout)))


def _require_memory(rows: int, width: int) -> None:
    needed = rows * (12 * width + 48) + 40 * width**2
    if needed < _CHECK_MEMORY_FROM:
        return
    import psutil

    if needed > (free := psutil.virtual_memory().available):
        raise Refusal(
            f"{count(rows, 'row')} of {count(width, 'coordinate')} need about {needed / 1e9:.1f} GB of memory, "
            f"and {free / 1e9:.1f} GB is free. Use fewer features, or text features with fewer levels."
        )
