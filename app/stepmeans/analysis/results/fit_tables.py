"""The result tables that describe a Fit itself: its clusters, features, steps, restarts and components."""

from collections.abc import Sequence

import numpy as np

from stepmeans.analysis.fit.applying import Applied
from stepmeans.analysis.fit.fit import LAST, Fit
from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.fit.space import Space
from stepmeans.analysis.results.narration import describe_step
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, aligned, cluster_column
from stepmeans.core.arrays import Floats
from stepmeans.core.pca import Components
from stepmeans.core.starts.search import near_the_best, winner
from stepmeans.data.status import RowCode
from stepmeans.data.words import cluster_title, count, number, percent


def share_column(amounts: np.ndarray, row_weight: str | None) -> ResultColumn:
    """Return each cluster's share, which has this one meaning everywhere."""
    tip = f"Of the {row_weight} of the rows that have a cluster" if row_weight else "Of the rows that have a cluster"
    return ResultColumn("Share", amounts / (amounts.sum() or np.nan), bars=(0, 1), kind="share", key="share", tip=tip)


def cluster_table(frame: Frame) -> ResultTable:
    """Return the clusters at one step. This takes a pass over the rows."""
    fit, squares = frame.fit, frame.sums_of_squares()
    weights, held_out = fit.prepared.row_weights, fit.prepared.held_out
    amounts = frame.sizes if weights is None else np.bincount(frame.labels, weights, fit.k)
    columns = [
        cluster_column(fit.cluster_titles, fit.k),
        ResultColumn(f"{fit.recipe.unit.title()}s", frame.sizes, key=f"{fit.recipe.unit}s"),
        share_column(amounts, fit.recipe.row_weight),
    ]
    if held_out is not None:
        fitted = np.bincount(frame.labels[~held_out], minlength=fit.k)
        columns.append(ResultColumn("Fitted", fitted, key="fitted_rows", tip="The rows that are not held out"))
    tip = "The sum of squares of the fitted rows: the cluster's part of the objective"
    return ResultTable(
        "Clusters", [*columns, ResultColumn("Sum sq.", squares, aligned(squares), key="sum_of_squares", tip=tip)]
    )


def centroid_table(fit: Fit, step: int = LAST) -> ResultTable:
    return centroids_of(fit.space, fit.centroids(step), fit.cluster_names)


def centroids_of(space: Space, centroids: Floats, names: Sequence[str]) -> ResultTable:
    features, k = space.features, len(centroids)
    columns = [cluster_column([cluster_title(cluster, names) for cluster in range(k)], k)]
    is_level = space.per_coordinate([feature.levels is not None for feature in features])
    for name, values, level in zip(space.coordinate_names, centroids.T, is_level, strict=True):
        columns.append(
            ResultColumn(name, values.round(12) + 0.0 if level else values, kind="share" if level else "mean")
        )
    notes = ["Centroids are in the data's units."]
    notes += ["A feature with a log has its geometric mean."] if any(feature.log for feature in features) else []
    return ResultTable("Centroids", columns, notes=[*notes, "A level has its share."] if is_level.any() else notes)


def feature_table(fit: Fit) -> ResultTable:
    multipliers = np.array([feature.multiplier for feature in fit.space.features])
    reasons = {feature.name: feature.reason for feature in fit.recipe.enabled}
    columns = [
        ResultColumn("Feature", fit.space.names),
        ResultColumn("Multiplier", multipliers, lambda value: number(value, 8), key="multiplier"),
        ResultColumn("Squared", multipliers**2, lambda value: number(value, 8), key="squared"),
        ResultColumn(
            "Share of distance", fit.prepared.distance_shares(multipliers.tolist()), kind="share", key="share"
        ),
    ]
    if any(reasons.values()):
        columns.append(
            ResultColumn("Reason", [reasons[name] or "None given" for name in fit.space.names], key="reason")
        )
    return ResultTable("Multipliers", columns)


def row_table(fit: Fit) -> ResultTable:
    """Return how many rows have each status."""
    labeled, _, status = fit.source_rows
    total, held_out = len(status.places), int(status.has([RowCode.HELD_OUT]).sum())
    parts = {"Fitted": len(labeled) - held_out, "Held out: labeled, but not fitted": held_out}
    parts |= {f"Left out: {reason}": rows for reason, rows in status.left_out().items()} | {"All rows": total}
    names, rows = zip(*((name, rows) for name, rows in parts.items() if rows), strict=True)
    columns = [
        ResultColumn("Status", names),
        ResultColumn("Rows", rows),
        ResultColumn("Of the table", np.divide(rows, total), kind="share"),
    ]
    return ResultTable("Every row of the table is accounted for", columns, has_total=True)


def step_table(fit: Fit) -> ResultTable:
    indices = range(fit.run.step_count)
    variations = [fit.variation(index) for index in indices]
    return ResultTable(
        "Steps",
        [
            ResultColumn("Step", [index + 1 for index in indices]),
            ResultColumn("What happened", [describe_step(fit, index) for index in indices]),
            ResultColumn("Objective", fit.run.objectives, lambda value: number(value, 7), key="objective"),
            ResultColumn(
                "Within-cluster variation", variations, lambda value: number(value, 7), key="within_cluster_variation"
            ),
        ],
    )


def restart_table(fit: Fit) -> ResultTable:
    """The one that was kept is in bold."""
    objectives, best = np.array([restart.objective for restart in fit.restarts]), winner(fit.restarts)
    kept = [best if fit.recipe.restart is None else fit.recipe.restart]
    above = np.maximum(objectives / objectives[best] - 1, 0).round(11) if objectives[best] else objectives
    widest = max(float(above.max()), 0.01)  # Otherwise a difference in the seventh digit would get a full bar.
    columns = [
        ResultColumn("Restart", range(1, len(above) + 1), strong=kept),
        ResultColumn("Objective", objectives, aligned(objectives, 7), strong=kept, key="objective"),
        ResultColumn("Above the best", above, lambda share: percent(share, 2), (0, widest), kept, key="above_the_best"),
        ResultColumn("Iterations", [restart.iterations for restart in fit.restarts], strong=kept, key="iterations"),
    ]
    near = f"{near_the_best(fit.restarts):,} of {count(len(above), 'restart')}"
    return ResultTable("Restarts", columns, f"{near} ended within 0.01% of the lowest objective.", fit.search_notes)


def variance_table(components: Components) -> ResultTable:
    error = "The reconstruction error: the variance left out when only the components up to this one are kept"
    return ResultTable(
        "Variance by component",
        [
            ResultColumn("Component", _component_names(components)),
            ResultColumn("Variance", components.variances, key="variance"),
            ResultColumn("Share", components.shares, kind="share", key="share"),
            ResultColumn("Cumulative", np.cumsum(components.shares).round(14), kind="share", key="cumulative"),
            ResultColumn("Error", components.reconstruction_errors, key="reconstruction_error", tip=error),
        ],
    )


def loading_table(fit: Fit, components: Components) -> ResultTable:
    loadings = zip(_component_names(components), components.loadings, strict=True)
    columns = [ResultColumn(name, values, "{:z.3f}".format) for name, values in loadings]
    return ResultTable("Loadings", [ResultColumn("Feature", fit.space.coordinate_labels), *columns])


def applied_table(applied: Applied) -> ResultTable:
    rule, labeling, sizes = applied.rule, applied.labeling, applied.sizes
    shares, fitted = np.append(sizes / sizes.sum(), 1), np.append(rule.sizes / rule.sizes.sum(), 1)
    farther = np.bincount(labeling.labels[applied.farther], minlength=rule.k)
    beyond = "Rows that are farther from their centroid than any row of that cluster was in the fit"
    columns = [
        cluster_column([*map(rule.cluster_title, range(rule.k)), "All"], rule.k),
        ResultColumn("Rows", np.append(sizes, sizes.sum()), key="sizes"),
        ResultColumn("Of new rows", shares, kind="share", key="shares", tip="The share of the labeled rows"),
        ResultColumn("Of fitted rows", fitted, kind="share", key="fitted_shares"),
        ResultColumn("Change", np.append((shares - fitted)[:-1], np.nan), lambda change: f"{100 * change:+z.1f} pts"),
        ResultColumn("Farther out", np.append(farther, farther.sum()), key="farther", tip=beyond),
    ]
    headline = f"{len(labeling.rows):,} of {count(labeling.table.data_row_count, 'row')} labeled."
    return ResultTable("New rows", columns, headline, has_total=True)


def _component_names(components: Components) -> list[str]:
    return [f"PC{place + 1}" for place in range(len(components.variances))]
