"""The readable summary of a Fit."""

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.explanation import Explanation
from stepmeans.analysis.results.narration import describe_outcome, describe_step
from stepmeans.cli.terminal import print_table
from stepmeans.data.words import count, number, percent


def print_fit(fit: Fit) -> None:
    run, multipliers = fit.run, [feature.multiplier for feature in fit.space.features]
    rows = fit.table.data_row_count
    print(f"{len(fit.rows):,} of {count(rows, 'row')} used. {describe_outcome(fit)}.")
    print(f"Objective {number(run.objective, 7)}; within-cluster variation {number(2 * run.objective, 7)}.\n")
    shares = fit.prepared.distance_shares(multipliers)
    print_table(
        ["Feature", "Multiplier", "Squared", "Share of distance"],
        [
            [n, number(w), number(w * w), percent(s)]
            for n, w, s in zip(fit.space.names, multipliers, shares, strict=True)
        ],
    )
    print_table(
        ["Cluster", "Rows", "Share", *fit.space.coordinate_labels],
        [
            [fit.cluster_title(cluster), f"{size:,}", percent(size / rows), *map(number, centroid)]
            for cluster, (size, centroid) in enumerate(zip(run.sizes[-1], fit.centroids(), strict=True))
        ],
    )


def print_steps(fit: Fit) -> None:
    rows = [[describe_step(fit, step), number(objective, 7)] for step, objective in enumerate(fit.run.objectives)]
    print_table(["Step", "Objective"], rows)


def print_explanation(fit: Fit, why: Explanation) -> None:
    print(f"Row {why.row + 1:,} is in cluster {why.cluster + 1}{', by a tie' if why.tie else ''}.")
    rows = [
        [name, *map(number, parts), f"{number(flips[0].multiplier)}, to {flips[0].cluster + 1}" if flips else "never"]
        for name, parts, flips in zip(fit.space.names, why.contributions.T, why.flips, strict=True)
    ]
    total = ["Squared distance", *map(number, why.squared_distances), ""]
    print_table(["Feature", *(f"To {cluster + 1}" for cluster in range(fit.k)), "Flips at"], [*rows, total])
