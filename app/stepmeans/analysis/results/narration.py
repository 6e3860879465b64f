"""Steps and rows, in words."""

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.results.explanation import Explanation, raw_values
from stepmeans.analysis.results.traits import share_explained, variance_explained
from stepmeans.data.keys import naming_column
from stepmeans.data.tariff.grouping import source_of
from stepmeans.data.words import count, listed, number, percent


def describe_step(fit: Fit, index: int) -> str:
    run = fit.run
    step, index = run.step(index), index % run.step_count
    if step.kind == "pass":
        moved = (
            f"{count(step.moved, 'place')} moved" if index else "neighbors merged into territories, by Ward's method"
        )
        return f"Pass {step.iteration:,}{', the last' if index == run.step_count - 1 else ''}: {moved}"
    if step.kind == "update":
        text = "each centroid moved to the mean of its rows" if index else "centroids set to the means of the groups"
        if step.refills:
            clusters = listed([str(cluster + 1) for cluster in step.refills], 3)
            rows = listed([f"{fit.rows[position] + 1:,}" for position in step.refills.values()], 3)
            many = len(step.refills) > 1
            text = (
                f"clusters {clusters} were empty and restart at rows {rows}"
                if many
                else f"cluster {clusters} was empty and restarts at row {rows}"
            )
    elif index == 0:
        text = "each row joined its nearest centroid"
    elif step.moved:
        text = f"{count(step.moved, fit.recipe.unit)} moved"
    else:
        text = "no row moved, so the run has converged"
    if step.ties:
        text += f" ({count(step.ties, 'tie')})"
    if index == run.step_count - 1 and not run.converged:
        text += "; stopped at the cap without converging"
    return f"Iteration {step.iteration:,}: {text}"


def describe_rows(fit: Fit) -> str:
    used = f"{len(fit.source_rows[0]):,} of {count(source_of(fit.table).data_row_count, 'row')} used"
    return f"{used}, in {count(len(fit.rows), 'group')} by {fit.recipe.by}" if fit.recipe.by else used


def describe_outcome(fit: Fit) -> str:
    if fit.recipe.connected:
        return f"Connected territories, after {fit.run.iterations:,} {'pass' if fit.run.iterations == 1 else 'passes'}"
    iterations = count(fit.run.iterations, "iteration")
    return (
        f"Converged after {iterations}" if fit.run.converged else f"Stopped at the cap of {iterations}, not converged"
    )


def describe_clusters(fit: Fit) -> str:
    explained = np.nan_to_num(variance_explained(fit)) * [feature.multiplier > 0 for feature in fit.space.features]
    if fit.k == 1 or not explained.any():
        return "All rows are in one cluster."
    leading = [fit.space.names[at] for at in np.argsort(-explained)[:3] if explained[at] > explained.max() / 2]
    return (
        f"{fit.k:,} clusters explain {percent(share_explained(fit), 0)} of the variance. "
        f"They differ most in {listed(leading)}."
    )


def describe_frame(frame: Frame) -> str:
    changed = f"{count(len(frame.marked), 'row')} ({percent(len(frame.marked) / len(frame.labels))})"
    if frame.marks == "preview":
        return f"With the centroids held still, {changed} would change cluster"
    if frame.marks == "baseline":
        return f"{describe_outcome(frame.fit)}; {changed} moved from the baseline"
    return describe_step(frame.fit, frame.index)


def describe_figures(frame: Frame) -> list[str]:
    variation = [] if frame.variation is None else [f"Within-cluster variation {number(frame.variation, 6)}"]
    return [f"Objective {number(frame.objective, 6)}", *variation]


def row_title(fit: Fit, row: int) -> str:
    if fit.recipe.by:
        return f"{fit.recipe.by} {fit.table.columns[0].cell(row)[:60]}"
    key = naming_column(fit.table, fit.recipe.key)
    return f"Row {row + 1:,}" + (f", {key.name} {key.cell(row)[:60]}" if key else "")


def row_name(fit: Fit, row: int) -> str:
    key = naming_column(fit.table, fit.recipe.by or fit.recipe.key)
    return key.cell(row)[:60] if key else f"Row {row + 1:,}"


def describe_row(frame: Frame, position: int) -> str:
    fit, row = frame.fit, int(frame.fit.rows[position])
    lines = [row_title(fit, row), f"Cluster {fit.cluster_title(int(frame.labels[position]))}", ""]
    lines += [
        f"{name[:40]}: {value if isinstance(value, str) else number(value, 6)}"
        for name, value in zip(fit.space.names, raw_values(fit, row, 10), strict=False)
    ]
    return "\n".join(lines + ["…"] * (len(fit.space.features) > 10))


def describe_choice(frame: Frame, why: Explanation) -> str:
    """After an update step the row can still be in another cluster than that of its nearest centroid."""
    fit, nearest = frame.fit, why.cluster + 1
    if why.tie:
        rule = f"the lowest number, {nearest}," if why.cluster == min(why.tied) else f"{nearest}, which started first,"
        text = f"A tie between {listed([str(cluster + 1) for cluster in why.tied])}: {rule} wins."
    elif why.runner_up is None or why.margin is None:
        text = "There is only one cluster in its segment." if fit.segments else "There is only one cluster."
    else:
        ahead = f"ahead of {why.runner_up + 1} by a margin of {number(why.margin)}"
        text = f"Nearest is {fit.cluster_title(why.cluster)}, {ahead}."
    current = int(frame.labels[fit.position_of(why.row)])
    if fit.recipe.connected and current != why.cluster:
        return f"{text} It is in {current + 1}, which keeps the territories whole, large enough and compact."
    return text if current == why.cluster else f"{text} It stays in {current + 1} until the next assign step."
