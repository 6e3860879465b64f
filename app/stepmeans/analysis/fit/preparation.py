"""From a Table and a Recipe to the standardized rows that are clustered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stepmeans.analysis.fit.space import LARGEST_Z, FittedFeature, Space
from stepmeans.analysis.fit.standardizing import learn_category, learn_location, learn_number
from stepmeans.analysis.recipe.defaults import is_category
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.arrays import Floats, Indices, Labels, Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.points import ROUNDING, Points, prepare
from stepmeans.core.pca import Moments, is_wide, moments
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.memory import require_memory
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.levels import Levels, levels_of
from stepmeans.data.status import OUT_OF_SCOPE, RowCode, RowReason, RowStatus
from stepmeans.data.table import Table
from stepmeans.data.tariff.holdout import HoldOut, drawn
from stepmeans.data.tariff.location import Places, places_of
from stepmeans.data.tariff.roles import LOCATION
from stepmeans.data.words import count

_LARGEST_COORDINATE = 1e90
_Source = Floats | Levels | Places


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
    moments: Moments
    status: RowStatus
    notes: tuple[str, ...]
    basis: tuple[object, ...]
    """The settings that all this rests on, multipliers apart."""

    @cached_property
    def held_out(self) -> Mask | None:
        """(n,), or None without a holdout."""
        return held_out_among(self.rows, self.status)

    def distance_shares(self, multipliers: Sequence[float]) -> Floats:
        """Each feature's share of the total squared distance between rows, under these multipliers."""
        parts = self.space.per_feature(self.moments.variances) * np.square(multipliers)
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


def read_features(
    space: Space, table: Table, progress: Progress, unused_too: bool = False
) -> tuple[list[Floats | Labels], RowStatus]:
    """Return each fitted feature's values as they stand, and the status with the rows that it cannot take."""
    read, status = list[Floats | Labels](), table.status
    for feature in space.features:
        progress.check()
        if not feature.multiplier:
            nothing = np.nan if feature.levels is None else -1
            shape = (table.row_count, 2) if feature.location else table.row_count
            read.append(feature.read(table) if unused_too else np.full(shape, nothing))
            continue
        read.append(values := feature.read(table))
        if feature.levels is not None:
            status = status.marked(values == -1, RowCode.GAP, feature.name)
            continue
        if feature.location:
            status = status.marked(np.isnan(values[:, 0]), RowCode.GAP, feature.name)
            continue
        if feature.fill is None:
            status = status.marked(np.isnan(values), RowCode.GAP, feature.name)
        own = feature.transform(np.asarray(values, np.float64))
        if feature.log:
            status = status.marked(np.isnan(own), RowCode.NO_LOG, feature.name)
        if feature.spread and not unused_too:
            limit = _LARGEST_COORDINATE * feature.spread / max(feature.multiplier, 1.0)
            status = status.marked(np.abs(own - feature.centers[0]) > limit, RowCode.TOO_LARGE, feature.name)
    return read, status


def standardized(space: Space, read: Sequence[Floats | Labels], rows: Indices, progress: Progress = QUIET) -> Floats:
    """(n, coordinates) z for those rows, from what each feature's `read` gave."""
    width, blocks = sum(space.widths), space.blocks
    covariance = 40 * width * (len(rows) if is_wide(len(rows), width) else width)
    subject = f"Clustering {count(len(rows), 'row')} on {count(width, 'coordinate')}"
    require_memory(len(rows) * (12 * width + 48) + covariance, subject, "Use fewer features, or fewer levels of text.")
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
    return features, recipe.scale, recipe.row_weight, holdout, recipe.connected


def _prepare(table: Table, recipe: Recipe, progress: Progress) -> Prepared:
    progress.report("Standardizing")
    status, sources = table.status, []
    for feature in recipe.enabled:
        progress.check()
        sources.append(source := _source(table, recipe, feature))
        if feature.multiplier and feature.fill == "none":
            status = status.marked(_gaps(source), RowCode.GAP, feature.name)
    status = with_other_gaps(status, table, recipe)
    if not len(rows := status.labeled()):
        raise Refusal(
            f"Every row is left out ({status.commonest_reason()}). Switch that feature off, or fill its gaps."
        )
    if recipe.holdout and not any(isinstance(done.step, HoldOut) for done in table.history):
        status = status.marked(drawn(rows, recipe.holdout, recipe.seed), RowCode.HELD_OUT)
    weights = fitting_weights(table, recipe, rows, status)
    if weights is not None and not weights.any():
        raise Refusal("The row weight is zero in every row that is fitted. Choose another column, or none.")

    def learn(pair: tuple[Feature, _Source]) -> tuple[FittedFeature, list[str]]:
        progress.check()
        feature, source = pair
        if isinstance(source, Levels):
            return learn_category(feature, source, rows, weights, recipe.scale)
        if isinstance(source, Places):
            return learn_location(feature, source, rows, weights, recipe.scale), []
        numbers = source if len(rows) == len(source) else source[rows]
        return learn_number(feature, numbers, weights, recipe.scale)

    pairs = zip(recipe.enabled, sources, strict=True)
    # On short columns, threads only wait for one another.
    learned = threads.each(learn, pairs) if len(rows) > 5_000 else list(map(learn, pairs))
    space = Space(tuple(fitted for fitted, _ in learned))
    read = [
        f.recode(s) if isinstance(s, Levels) else s.xy if isinstance(s, Places) else s
        for f, s in zip(space.features, sources, strict=True)
    ]
    prepared = prepared_from(table, recipe, space, read, status, progress)
    notes = [note for _, feature_notes in learned for note in feature_notes]
    notes = status.notes(recipe.unit) + notes
    if prepared.row_weights is not None and (weightless := int((prepared.row_weights == 0).sum())):
        notes.append(f"{count(weightless, recipe.unit)} with a row weight of 0: labeled, but pulling no centroid.")
    if prepared.held_out is not None:
        notes.append(f"{count(int(prepared.held_out.sum()), 'row')} held out: labeled, but not fitted.")
    return replace(prepared, notes=tuple(notes), basis=_basis(recipe))


def prepared_from(
    table: Table, recipe: Recipe, space: Space, read: Sequence[Floats | Labels], status: RowStatus, progress: Progress
) -> Prepared:
    """Return the rows under a Space that has been learned or saved. With no basis, no later fit borrows them."""
    rows = status.labeled()
    points = prepare(
        standardized(space, read, rows, progress), fitting_weights(table, recipe, rows, status), ROUNDING, progress
    )
    if np.abs(points.origin).max() >= LARGEST_Z:
        raise Refusal("Its values are far from the saved scaling.")
    row_weights = table.numbers(recipe.row_weight)[rows] if recipe.row_weight else None
    return Prepared(table, space, rows, points, row_weights, moments(points, progress), status, (), ())


def fitting_weights(table: Table, recipe: Recipe, rows: Indices, status: RowStatus) -> Floats | None:
    """Return how hard each of these rows pulls, or None where all pull alike."""
    weights = table.numbers(recipe.row_weight)[rows] if recipe.row_weight else None
    held_out = held_out_among(rows, status)
    return weights if held_out is None else np.where(held_out, 0.0, 1.0 if weights is None else weights)


def held_out_among(rows: Indices, status: RowStatus) -> Mask | None:
    return status.has([RowCode.HELD_OUT])[rows] if RowReason(RowCode.HELD_OUT) in status.reasons else None


def _source(table: Table, recipe: Recipe, feature: Feature) -> _Source:
    if table.column(feature.name).kind == "place" and (places := places_of(table)):
        return places
    if is_category(table, feature):
        if feature.fill in ("mean", "median"):
            raise Refusal(f"“{feature.name}” is a category and has no {feature.fill}. Make its blanks a level instead.")
        return levels_of(table, table.column(feature.name))
    return table.numbers(feature.name)


def _gaps(source: _Source) -> Mask:
    if isinstance(source, Levels):
        return source.codes < 0
    return np.isnan(source.xy[:, 0] if isinstance(source, Places) else source)


def with_other_gaps(status: RowStatus, table: Table, recipe: Recipe) -> RowStatus:
    """Return the status with the rows that lack a row weight or, for connected territories, a location."""
    if recipe.connected and (places := places_of(table)):
        status = status.marked(_gaps(places), RowCode.GAP, LOCATION)
    if recipe.row_weight is None:
        return status
    weights = table.numbers(recipe.row_weight)
    if len(negative := np.flatnonzero((weights < 0) & ~status.has(OUT_OF_SCOPE))):
        raise Refusal(
            f"The row weight “{recipe.row_weight}” is negative in {count(len(negative), 'row')}, "
            f"first in row {negative[0] + 1:,}. Row weights must be zero or more."
        )
    if (weights > 1e50).any():
        raise Refusal(f"The row weight “{recipe.row_weight}” holds numbers too large to compute with. Rescale it.")
    return status.marked(np.isnan(weights), RowCode.GAP, recipe.row_weight)
