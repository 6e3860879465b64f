"""A Fit as plain values, and the same Fit again from those values and its Table.

Nothing is learned, drawn at random or searched for on the way back: only Lloyd's steps are repeated.
"""

import base64
import hashlib
import zlib
from dataclasses import replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import assemble_fit
from stepmeans.analysis.fit.preparation import Prepared, standardized
from stepmeans.analysis.fit.rule import Rule, rule_of
from stepmeans.analysis.fit.space import LARGEST_Z, FittedFeature, Space
from stepmeans.analysis.recipe.columns import numbers_of
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.algorithm import run_from_grouping, run_lloyd
from stepmeans.core.lloyd.points import ROUNDING, prepare
from stepmeans.core.pca import Components, moments
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts.search import Restart
from stepmeans.data.status import RowCode
from stepmeans.data.table import Table
from stepmeans.data.value import Value

Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]


class Directions(Value, frozen=True):
    means: Vector
    variances: Vector
    loadings: Matrix


class SavedFit(Value, frozen=True):
    """docs/project-format.md describes every field."""

    features: tuple[FittedFeature, ...]
    centroids: Matrix
    start_centroids: Matrix
    directions: Directions
    objective: float
    iterations: int
    converged: bool
    sizes: tuple[int, ...]
    reach: Vector
    restart_objectives: Vector
    restart_iterations: tuple[int, ...]
    data_notes: tuple[str, ...]
    search_notes: tuple[str, ...]
    weight_gaps: FittedFeature | None
    labels_sha256: str
    start_grouping: str | None
    held_out: str | None


class NotReproduced(Refusal):
    def __init__(self, table: Table, cause: str) -> None:
        super().__init__(f"The saved start no longer leads to the saved clusters on {table.name}. {cause}")


def saved_fit(fit: Fit) -> SavedFit:
    run, components, rule, held_out = fit.run, fit.components, rule_of(fit), fit.prepared.held_out
    return SavedFit(
        features=fit.space.features,
        centroids=_matrix(run.centroids),
        start_centroids=_matrix(run.trail[0]),
        directions=Directions(
            tuple(components.means.tolist()), tuple(components.variances.tolist()), _matrix(components.loadings)
        ),
        objective=run.objective,
        iterations=run.iterations,
        converged=bool(run.converged),
        sizes=tuple(rule.sizes.tolist()),
        reach=tuple(rule.reach.tolist()),
        restart_objectives=tuple(restart.objective for restart in fit.restarts),
        restart_iterations=tuple(restart.iterations for restart in fit.restarts),
        data_notes=fit.prepared.notes,
        search_notes=fit.search_notes,
        weight_gaps=rule.weight_gaps,
        labels_sha256=_digest(fit.rows, run.labels),
        start_grouping=None if run.grouping is None else _packed(run.grouping),
        held_out=None if held_out is None else _packed(held_out),
    )


def saved_rule(recipe: Recipe, saved: SavedFit) -> Rule:
    space, k = Space(saved.features), len(saved.centroids)
    names = (recipe.notes.cluster_names + ("",) * k)[:k]
    sizes, reach = np.array(saved.sizes), np.array(saved.reach)
    return Rule(space, np.array(saved.centroids), _components(saved), names, sizes, reach, saved.weight_gaps)


def restored_fit(table: Table, recipe: Recipe, saved: SavedFit, progress: Progress = QUIET) -> Fit:
    """Raises NotReproduced unless every row ends in the cluster in which it was saved."""
    try:
        prepared = _prepared(table, recipe, saved, progress)
    except Refusal as refusal:
        raise NotReproduced(table, str(refusal)) from None
    progress.report("Repeating the steps")
    if saved.start_grouping is None:
        start = np.array(saved.start_centroids)
        run = run_lloyd(prepared.points, start, max_iterations=saved.iterations, progress=progress)
    else:
        grouping = _unpacked(saved.start_grouping, len(prepared.rows))
        run = run_from_grouping(prepared.points, grouping, len(saved.centroids), progress)
    if _digest(prepared.rows, run.labels) != saved.labels_sha256 or run.iterations != saved.iterations:
        raise NotReproduced(table, "Its cells may now be read another way.")
    restarts = tuple(map(Restart, saved.restart_objectives, saved.restart_iterations))
    # Where variances are equal, another machine's eigenvectors can differ. The picture must not.
    return replace(assemble_fit(recipe, prepared, run, restarts, saved.search_notes), components=_components(saved))


def inconsistency(recipe: Recipe, saved: SavedFit) -> str | None:
    """What keeps the parts from belonging together, in words that follow "because"."""
    settings = [(f.name, f.multiplier, f.log) for f in recipe.enabled]
    k, width, directions = len(saved.centroids), sum(Space(saved.features).widths), saved.directions
    if settings != [(f.name, f.multiplier, f.log) for f in saved.features] or not (
        recipe.start.is_given or recipe.k == k
    ):
        return "its settings are not those of its fit"
    rows = (*saved.centroids, *saved.start_centroids, *directions.loadings, directions.means)
    if (
        not (k and width and sum(saved.sizes) > 0 and saved.iterations > 0)
        or {len(row) for row in rows} != {width}
        or {len(saved.start_centroids), len(saved.sizes), len(saved.reach)} != {k}
        or len(directions.variances) != len(directions.loadings)
        or any(len(f.centers) != (1 if f.levels is None else len(f.levels)) for f in saved.features)
    ):
        return "the lists in its fit differ in length"
    if np.abs(rows).max() >= LARGEST_Z or not all(0 <= size < 2**40 for size in (*saved.sizes, saved.iterations)):
        return "a number in its fit is out of range"
    return None


def _prepared(table: Table, recipe: Recipe, saved: SavedFit, progress: Progress) -> Prepared:
    progress.report("Standardizing")
    space, status, read = Space(saved.features), table.status, []
    for feature in space.features:
        progress.check()
        read.append(values := feature.read(table))
        if feature.multiplier and recipe.feature(feature.name).fill == "none":
            status = status.marked(
                np.isnan(values) if feature.levels is None else values == -1, RowCode.GAP, feature.name
            )
    row_weights = None
    if recipe.row_weight:
        row_weights = numbers_of(table, recipe.ratios, recipe.row_weight)
        status = status.marked(np.isnan(row_weights), RowCode.GAP, recipe.row_weight)
    rows = status.labeled()
    if len(rows) != sum(saved.sizes):
        raise Refusal(f"It now has {len(rows):,} usable rows, and had {sum(saved.sizes):,}.")

    weights = row_weights = None if row_weights is None else row_weights[rows]
    held_out = None if saved.held_out is None else _unpacked(saved.held_out, len(rows)) > 0
    if held_out is not None:
        weights = np.where(held_out, 0.0, 1.0 if row_weights is None else row_weights)
    points = prepare(standardized(space, read, rows, progress), weights, ROUNDING, progress)
    if np.abs(points.origin).max() >= LARGEST_Z:
        raise Refusal("Its values are far from the saved scaling.")
    points = points.with_multipliers(space.multipliers)
    # With no basis, a later fit never borrows the saved scaling: it gives what it would give in a fresh start.
    spread = moments(points, progress)
    return Prepared(table, space, rows, points, row_weights, held_out, spread, status, saved.data_notes, ())


def _components(saved: SavedFit) -> Components:
    directions = saved.directions
    loadings, variances = np.array(directions.loadings), np.array(directions.variances)
    return Components(np.array(directions.means), Space(saved.features).multipliers, loadings, variances)


def _matrix(values: Floats) -> Matrix:
    return tuple(map(tuple, values.tolist()))


def _digest(rows: Indices, labels: Labels) -> str:
    digest = hashlib.sha256(rows.astype("<u4").data)
    digest.update(labels.astype("<u2").data)
    return digest.hexdigest()


def _packed(values: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(values.astype("<u2").tobytes(), 1)).decode()


def _unpacked(text: str, length: int) -> Labels:
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), 2 * length + 2)
        return np.frombuffer(data, "<u2").reshape(length).astype(np.int32)
    except (ValueError, zlib.error):
        raise Refusal("The project is damaged: its list of rows cannot be read. Open an earlier copy.") from None
