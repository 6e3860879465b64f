"""The pure function at the center: a Table and a Recipe give a Fit."""

import numpy as np

from stepmeans.analysis.fit.fit import Fit, unmultiplied_components
from stepmeans.analysis.fit.preparation import Prepared, prepare_rows
from stepmeans.analysis.fit.segments import Segments, cluster_segments, find_segments
from stepmeans.analysis.fit.space import LARGEST_Z, Space
from stepmeans.analysis.fit.territories import connected_run
from stepmeans.analysis.recipe.measures import measure_terms, ratio_by_cluster
from stepmeans.analysis.recipe.parts import MAX_K, Start
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import best_pairs, contingency
from stepmeans.core.lloyd.algorithm import run_from_grouping, run_lloyd
from stepmeans.core.lloyd.distinct import require_distinct
from stepmeans.core.lloyd.points import prepare
from stepmeans.core.lloyd.run import Run
from stepmeans.core.pca import principal_components
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.starts import search
from stepmeans.data.levels import levels_of
from stepmeans.data.table import Table
from stepmeans.data.tariff.derived import claim_experience
from stepmeans.data.words import count, number, percent, quoted


def make_fit(table: Table, recipe: Recipe, progress: Progress = QUIET, previous: Prepared | None = None) -> Fit:
    """`previous` only saves time: see `prepare_rows`."""
    prepared = prepare_rows(table, recipe, progress, previous)
    notes, segments = list[str](), None
    restarts: tuple[search.Restart, ...] = ()
    run: Run
    progress.report("Clustering")
    if recipe.segments:
        k = recipe.k if recipe.start.column is None else _given_grouping(prepared, recipe.start, [])[1]
        segments, codes = find_segments(prepared, recipe.segments, k)
        run = cluster_segments(prepared, recipe, codes, k, progress)
        notes.append(f"Each segment of {quoted(recipe.segments)} was clustered on its own, so no cluster mixes them.")
        if recipe.start.is_given or recipe.restart is not None:
            notes.append("The segments keep the best of their own starts; the chosen start does not apply to them.")
    elif recipe.connected:
        run, notes = connected_run(prepared, recipe, progress)
        if recipe.start != Start() or recipe.restart is not None or recipe.thorough:
            notes.append("Connected territories have their own search, so the chosen start does not apply to them.")
    elif recipe.thorough and np.count_nonzero(prepared.points.multipliers) == 1 and not recipe.start.is_given:
        run = _proven_optimum(prepared, recipe.k, progress)
        notes.append("With one feature the best clustering was found exactly, so this optimum is proven.")
    else:
        run, restarts = _run(prepared, recipe, notes, progress)
        run = _improved(prepared, recipe, run, notes, progress) if recipe.thorough else run
    if recipe.order_by or recipe.connected or not (recipe.start.is_given or segments):
        run = run.renumbered(_ranks(prepared, recipe, run))
    return assemble_fit(recipe, prepared, run, restarts, tuple(notes), segments)


def _run(
    prepared: Prepared, recipe: Recipe, notes: list[str], progress: Progress
) -> tuple[Run, tuple[search.Restart, ...]]:
    points = prepared.points
    if recipe.start.kind == "centroids":
        centroids = _given_centroids(prepared, recipe.start, notes)
        _require_k(prepared, len(centroids))
        return run_lloyd(points, centroids, progress=progress), ()
    if recipe.start.kind == "grouping":
        grouping, k = _given_grouping(prepared, recipe.start, notes)
        _require_k(prepared, k)
        return run_from_grouping(points, grouping, k, progress), ()
    _require_k(prepared, recipe.k)
    found = search.best_of(points, recipe.k, recipe.start.kind, recipe.restarts, recipe.seed, progress, recipe.restart)
    if found.sample_rows:
        notes.append(
            f"The restarts ran on a sample of {found.sample_rows:,} rows, and are listed by their objective on all "
            "rows. The one kept then ran on all rows, which can only lower that figure."
        )
    return found.run, found.restarts


def _proven_optimum(prepared: Prepared, k: int, progress: Progress) -> Run:
    from stepmeans.core.starts.one_feature import optimal_centroids

    _require_k(prepared, k)
    points, place = prepared.points, int(prepared.points.multipliers.argmax())
    centroids = np.tile(prepared.moments.means, (k, 1))
    alone = prepare(np.ascontiguousarray(points.values[:, [place]]), points.weights_or_none, points.tie_tolerance)
    centroids[:, [place]] = optimal_centroids(alone, k, progress)
    return run_lloyd(points, centroids, progress=progress)


def assemble_fit(
    recipe: Recipe,
    prepared: Prepared,
    run: Run,
    restarts: tuple[search.Restart, ...],
    notes: tuple[str, ...],
    segments: Segments | None,
) -> Fit:
    components = principal_components(prepared.moments, prepared.points.multipliers)
    if segments and (owners := run.candidates.cluster_segments) is not None:
        segments = segments.but(of_clusters=tuple(owners.tolist()))
    return Fit(recipe, prepared, run, components, restarts, notes, segments)


def start_at(space: Space, centroids: Floats) -> Start:
    """Return the start from (k, coordinates) z."""
    columns = map(tuple, space.to_data_units(centroids).T.tolist())
    return Start("centroids", dict(zip(space.coordinate_names, columns, strict=True)))


def _require_k(prepared: Prepared, k: int) -> None:
    if k > MAX_K:
        raise Refusal(f"The start has {k:,} clusters, and the limit is {MAX_K:,}. Use fewer.")
    require_distinct(prepared.points, k)


def _given_centroids(prepared: Prepared, start: Start, notes: list[str]) -> Floats:
    space = prepared.space
    lengths = {len(values) for values in start.centroids.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise Refusal("The given centroids are incomplete. Give each of them a value for every feature.")
    values = np.tile(space.to_data_units(prepared.moments.means), (lengths.pop(), 1))
    absent = []
    for place, name in enumerate(space.coordinate_names):
        if name in start.centroids:
            values[:, place] = start.centroids[name]
        elif space.multipliers[place]:
            absent.append(name)
    if absent:
        notes.append(f"The given centroids have no value for {quoted(absent)}, so they start at the mean there.")
    centroids = space.from_data_units(values)
    if not (usable := (np.abs(centroids) < LARGEST_Z).all(axis=0)).all():
        raise Refusal(
            f"A given centroid has no usable value for “{space.coordinate_names[usable.argmin()]}”. "
            "Give a number in the data's units, above zero where the feature has a log."
        )
    return centroids


def _given_grouping(prepared: Prepared, start: Start, notes: list[str]) -> tuple[Labels, int]:
    column = prepared.table.column(start.column or "")
    levels = levels_of(prepared.table, column)
    codes = levels.codes[prepared.rows]
    blank = codes < 0 if column.numbers is None else np.isnan(column.numbers[prepared.rows])
    if blank.any():
        raise Refusal(
            f"“{column.name}” gives no group for {count(int(blank.sum()), 'row')}, first for row "
            f"{prepared.rows[blank.argmax()] + 1:,}. A starting grouping must cover every row."
        )
    values = codes if column.numbers is None else column.numbers[prepared.rows]
    _, first, grouping = np.unique(values, return_index=True, return_inverse=True)
    groups = [levels.names[code] for code in codes[first]]
    notes.append(f"The clusters start as the groups of “{column.name}”, in this order: {quoted(groups)}.")
    return grouping.astype(np.int32), len(groups)


def _improved(prepared: Prepared, recipe: Recipe, run: Run, notes: list[str], progress: Progress) -> Run:
    from stepmeans.core.starts.swaps import improve

    better = improve(prepared.points, run, recipe.seed, progress)
    if not better.objective < run.objective * (1 - prepared.points.tie_tolerance):
        notes.append("The search for a better optimum found none.")
        return run
    notes.append(
        f"The search for a better optimum lowered the objective by {percent(1 - better.objective / run.objective, 2)}, "
        f"from {number(run.objective, 6)} to {number(better.objective, 6)}."
    )
    if not recipe.start.is_given:
        return better
    # The search shuffles the centroids, and a given start keeps its order.
    return better.renumbered(_successors(run, better))


def _successors(earlier: Run, later: Run) -> Indices:
    """For each earlier cluster a later one, paired so that as many rows as possible keep their number."""
    k = len(earlier.centroids)
    return best_pairs(contingency(earlier.labels, later.labels, (k, k)))[1]


def _ranks(prepared: Prepared, recipe: Recipe, run: Run) -> Indices:
    """The clusters from low to high: by the chosen measure or the relativity, then along the first direction."""
    centered = (run.centroids - prepared.moments.means) * np.sign(prepared.points.multipliers)
    # Rounded, so that centroids level on paper are ordered by the next key and not by the last digit.
    centered /= np.abs(centered).max() or 1.0
    keys = [*centered.T[::-1].round(9), (centered @ unmultiplied_components(prepared).loadings[0]).round(9)]
    if recipe.order_by:
        fitted = slice(None) if prepared.held_out is None else ~prepared.held_out
        rows, labels = prepared.rows[fitted], run.labels[fitted]
        above, below = measure_terms(prepared.table, recipe.order_by, recipe.row_weight)
        keys.append(ratio_by_cluster(above[rows], below[rows], labels, len(centered)))
    elif recipe.by and (experience := claim_experience(prepared.table)):
        keys.append(experience.by_cluster(prepared.rows, run.labels, len(centered)))
    return np.lexsort(keys)
