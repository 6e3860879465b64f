"""A Fit as plain values for JSON. docs/command-line.md describes the keys."""

from typing import Any

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.explanation import Explanation


def summarize(fit: Fit) -> dict[str, Any]:
    run, components = fit.run, fit.components
    return {
        "rows_read": fit.table.data_row_count,
        "rows_used": len(fit.rows),
        "features": fit.space.names,
        "multipliers": [feature.multiplier for feature in fit.space.features],
        "coordinates": fit.space.coordinate_names,
        "objective": run.objective,
        "within_cluster_variation": 2 * run.objective,
        "iterations": run.iterations,
        "converged": run.converged,
        "restart_objectives": [restart.objective for restart in fit.restarts],
        "sizes": run.sizes[-1].tolist(),
        "centroids": fit.centroids().tolist(),
        "pca": {
            "variances": components.variances.tolist(),
            "shares": components.shares.tolist(),
            "loadings": components.loadings.tolist(),
        },
        "notes": fit.notes,
    }


def summarize_steps(fit: Fit) -> list[dict[str, Any]]:
    return [
        {
            "kind": step.kind,
            "iteration": step.iteration,
            "objective": step.objective,
            "moved": step.moved,
            "ties": step.ties,
            "refilled": [cluster + 1 for cluster in step.refills],
            "sizes": step.sizes.tolist(),
            "centroids": fit.centroids(index).tolist(),
        }
        for index, step in enumerate(map(fit.run.step, range(fit.run.step_count)))
    ]


def summarize_explanation(explanation: Explanation) -> dict[str, Any]:
    return {
        "row": explanation.row + 1,
        "cluster": explanation.cluster + 1,
        "tie": explanation.tie,
        "runner_up": None if explanation.runner_up is None else explanation.runner_up + 1,
        "margin": explanation.margin,
        "squared_distances": explanation.squared_distances.tolist(),
        "contributions": explanation.contributions.tolist(),
        "flip_points": [flips[0].multiplier if flips else None for flips in explanation.flips],
    }
