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
from stepmeans.analysis.fit.lookup import Lookup
from stepmeans.analysis.fit.preparation import (
    Prepared,
    prepared_from,
    read_features,
    with_other_gaps,
)
from stepmeans.analysis.fit.rule import Reading, Rule, rule_of
from stepmeans.analysis.fit.segments import Segments, run_in_segments
from stepmeans.analysis.fit.space import LARGEST_Z, FittedFeature, Space
from stepmeans.analysis.fit.territories import Passes
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.algorithm import run_from_grouping, run_lloyd
from stepmeans.core.lloyd.points import Points
from stepmeans.core.lloyd.run import Run
from stepmeans.core.pca import MOST_DIRECTIONS, Components
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts.search import Restart
from stepmeans.data.status import RowCode
from stepmeans.data.table import Table
from stepmeans.data.value import Value
from stepmeans.data.words import count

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
    weight_gaps: str | None
    labels_sha256: str
    start_grouping: str | None
    held_out: str | None
    steps: tuple[int, ...]
    sources: dict[str, Reading]
    precedence: tuple[int, ...] = ()
    ends_in_ties: bool = False
    segments: Segments | None = None
    lookup: Lookup | None = None
    passes: str | None = None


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
            tuple(components.means.tolist()),
            tuple(components.variances.tolist()),
            _matrix(components.loadings[:MOST_DIRECTIONS]),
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
        steps=tuple(place for place, step in enumerate(fit.recipe.steps) if step in rule.steps),
        sources=dict(rule.sources),
        precedence=() if run.candidates.precedence is None else tuple(run.candidates.precedence.tolist()),
        ends_in_ties=bool(run.ties[-1]),
        segments=fit.segments,
        lookup=rule.lookup,
        passes=_packed(run.every) if isinstance(run, Passes) else None,
    )


def saved_rule(recipe: Recipe, saved: SavedFit) -> Rule:
    space, k = Space(saved.features), len(saved.centroids)
    names = (recipe.cluster_names + ("",) * k)[:k]
    sizes, reach = np.array(saved.sizes), np.array(saved.reach)
    return Rule(
        tuple(recipe.steps[place] for place in saved.steps),
        saved.sources,
        space,
        np.array(saved.centroids),
        _components(saved),
        names,
        sizes,
        reach,
        saved.weight_gaps,
        np.array(saved.precedence) if saved.precedence and saved.ends_in_ties else None,
        saved.segments,
        saved.lookup,
    )


def restored_fit(table: Table, recipe: Recipe, saved: SavedFit, progress: Progress = QUIET) -> Fit:
    """Raises NotReproduced unless every row ends in the cluster in which it was saved."""
    try:
        prepared = _prepared(table, recipe, saved, progress)
    except Refusal as refusal:
        raise NotReproduced(table, str(refusal)) from None
    progress.report("Repeating the steps")
    run = _repeated(prepared, saved, progress)
    if _digest(prepared.rows, run.labels) != saved.labels_sha256 or run.iterations != saved.iterations:
        raise NotReproduced(table, "Its cells may now be read another way.")
    restarts = tuple(map(Restart, saved.restart_objectives, saved.restart_iterations))
    fit = assemble_fit(recipe, prepared, run, restarts, saved.search_notes, saved.segments)
    # Where variances are equal, another machine's eigenvectors can differ. The picture must not.
    known, found = _components(saved), fit.components
    loadings = np.vstack([known.loadings, found.loadings[len(known.loadings) :]])[: len(found.loadings)]
    return replace(fit, components=replace(known, loadings=loadings, variances=known.variances[: len(loadings)]))


def continued_in_segments(prepared: Prepared, codes: Labels, starts: Floats, owners: Labels, progress: Progress) -> Run:
    """Return the run in which each segment starts from its own centroids, with the clusters in their given order."""

    def runs(parts: list[Points]) -> list[Run]:
        return [run_lloyd(part, starts[owners == segment], progress=progress) for segment, part in enumerate(parts)]

    return run_in_segments(prepared.points, codes, runs).renumbered(np.argsort(np.argsort(owners, kind="stable")))


def _repeated(prepared: Prepared, saved: SavedFit, progress: Progress) -> Run:
    """The clusters run in the order in which they first did, which decides ties, and then get their numbers."""
    k, n = len(saved.centroids), len(prepared.rows)
    if saved.passes is not None:
        every = _unpacked(saved.passes, min(saved.iterations, 1000) * n).reshape(-1, n)
        if not all(np.array_equal(np.unique(labels), np.arange(k)) for labels in every):
            raise NotReproduced(prepared.table, "Its passes are damaged.")
        return Passes.of(prepared.points, every)
    order = np.array(saved.precedence or range(k))
    starts, places = np.array(saved.start_centroids)[order], np.argsort(order)
    if saved.segments:
        codes, owners = saved.segments.of_rows(prepared.table)[prepared.rows], np.array(saved.segments.of_clusters)
        if len(np.unique(codes)) != len(saved.segments.values) or codes.min() < 0:
            raise NotReproduced(prepared.table, "Its segments differ.")
        run = continued_in_segments(prepared, codes, starts, owners[order], progress)
    elif saved.start_grouping is None:
        run = run_lloyd(prepared.points, starts, max_iterations=saved.iterations, progress=progress)
    else:
        grouping = np.minimum(_unpacked(saved.start_grouping, len(prepared.rows)), k - 1)
        run = run_from_grouping(prepared.points, places[grouping].astype(np.int32), k, progress)
    return run.renumbered(places) if saved.precedence else run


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
        or not 0 < len(directions.loadings) <= len(directions.variances)
        or any(len(f.centers) != len(f.coordinate_names) for f in saved.features)
    ):
        return "the lists in its fit differ in length"
    segments = saved.segments
    if (
        sorted(saved.precedence) not in ([], list(range(k)))
        or not all(0 <= place < len(recipe.steps) for place in saved.steps)
        or (
            segments and (len(segments.of_clusters), set(segments.of_clusters)) != (k, set(range(len(segments.values))))
        )
        or (segments and {len(levels) for levels in segments.values} != {len(segments.columns)})
    ):
        return "its fit refers to steps, clusters or segments that it does not have"
    if (lookup := saved.lookup) and not (
        all(0 <= cluster < k for cluster in lookup.clusters)
        and len(lookup.values) == (len(lookup.clusters) if lookup.key else 0)
        and len(lookup.places) == (len(lookup.clusters) if lookup.location else 0)
    ):
        return "its lookup does not suit its clusters"
    if np.abs(rows).max() >= LARGEST_Z or not all(0 <= size < 2**40 for size in (*saved.sizes, saved.iterations)):
        return "a number in its fit is out of range"
    return None


def _prepared(table: Table, recipe: Recipe, saved: SavedFit, progress: Progress) -> Prepared:
    progress.report("Standardizing")
    space = Space(saved.features)
    read, status = read_features(space, table, progress, unused_too=True)
    status = with_other_gaps(status, table, recipe)
    fitted = len(saved.lookup.clusters) if saved.lookup else sum(saved.sizes)
    if len(rows := status.labeled()) != fitted:
        raise Refusal(f"It now has {count(len(rows), 'usable ' + recipe.unit)}, and had {fitted:,}.")
    if saved.held_out is not None:
        status = status.marked(rows[_unpacked(saved.held_out, len(rows)) > 0], RowCode.HELD_OUT)
    prepared = prepared_from(table, recipe, space, read, status, progress)
    return replace(prepared, points=prepared.points.with_multipliers(space.multipliers), notes=saved.data_notes)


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
