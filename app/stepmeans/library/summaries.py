"""What a command prints: the same result tables, as a readable list and under the keys of the JSON.

docs/command-line.md describes the keys.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import structs

from stepmeans.analysis.fit.applying import Applied
from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import make_frame
from stepmeans.analysis.results import fit_tables
from stepmeans.analysis.results.cross_tab import cross_tab
from stepmeans.analysis.results.explanation import contribution_table, explain, input_table
from stepmeans.analysis.results.narration import describe_outcome, describe_rows
from stepmeans.analysis.results.profile import Profile, explained_table, with_kinds
from stepmeans.analysis.results.relativities import credibility_working, has_outcomes, relativity_table
from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.analysis.validation import judging
from stepmeans.analysis.validation.holdout import compare_holdout
from stepmeans.analysis.validation.unseen_claims import unseen_table
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.tariff.grouping import source_of
from stepmeans.data.words import number
from stepmeans.library.keywords import Questions

if TYPE_CHECKING:
    from stepmeans.analysis.model_points.assessment import Assessment
    from stepmeans.analysis.model_points.totals import Total


@dataclass
class Summary:
    headline: str
    values: dict[str, Any]
    """For the JSON. They can hold arrays, and iterables that are worked out as they are written."""
    tables: list[ResultTable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, key: str, value: Any, *tables: ResultTable) -> None:
        self.values[key] = value
        self.tables += tables

    def plain(self) -> dict[str, Any]:
        notes = [*self.notes, *(note for table in self.tables for note in table.notes)]
        return self.values | {"notes": list(dict.fromkeys(notes))}


def fit_summary(fit: Fit, questions: Questions, progress: Progress) -> Summary:
    run, components = fit.run, fit.components
    (rows, positions, _), source = fit.source_rows, source_of(fit.table)
    headline = (
        f"{describe_rows(fit)}. {describe_outcome(fit)}.\n"
        f"Objective {number(run.objective, 7)}; within-cluster variation {number(fit.variation(), 7)}."
    )
    clusters, centroids = fit_tables.cluster_table(make_frame(fit)), fit_tables.centroid_table(fit)
    values = {
        "rows_read": source.data_row_count,
        "rows_used": len(rows),
        "features": fit.space.names,
        "multipliers": [feature.multiplier for feature in fit.space.features],
        "coordinates": fit.space.coordinate_names,
        "objective": run.objective,
        "within_cluster_variation": fit.variation(),
        "iterations": run.iterations,
        "converged": run.converged,
        "restart_objectives": [restart.objective for restart in fit.restarts],
        "sizes": np.bincount(run.labels[positions], minlength=fit.k),
        "shares": clusters["share"].values,
        "centroids": fit.transformed_centroids(),
        "centroids_in_data_units": fit.centroids(),
        "pca": {"variances": components.variances, "shares": components.shares, "loadings": components.leading},
    }
    has_logs = any(feature.log for feature in fit.space.features)
    tables = [fit_tables.feature_table(fit), clusters, replace(centroids, notes=centroids.notes if has_logs else ())]
    summary = Summary(headline, values, tables, fit.notes)
    if fit.recipe.by:
        values["groups"] = run.sizes[-1]
    if has_outcomes(fit):
        summary.tables.insert(0, outcomes := relativity_table(fit))
        values["roles"] = structs.asdict(fit.recipe.roles)
        values["relativities" if fit.recipe.roles.has_frequency else "outcomes"] = outcomes.records()[:-1]
    if test := unseen_table(fit, progress):
        summary.tables.insert(1, test)
        values["test"] = test.records()[0] | {"compared": test.records()[1:]}
    if holdout := compare_holdout(fit, progress):
        summary.add("holdout", (verdicts := holdout.verdict_table()).records(), verdicts)
    _answer(summary, fit, questions, progress)
    return summary


def _answer(summary: Summary, fit: Fit, questions: Questions, progress: Progress) -> None:
    if questions.profile or fit.recipe.measures:
        profile = Profile(fit)
        figures = profile.sizes() + profile.measures(progress)
        figures += profile.means(progress) + profile.totals(progress) if questions.profile else []
        listed = [{"title": figure.title, "kind": figure.kind, "values": figure.values} for figure in figures]
        summary.add(
            "profile", {"lines": profile.lines, "figures": listed}, profile.table_of("Profile", with_kinds(figures))
        )
    if questions.profile:
        summary.add("variance_explained", (explained := explained_table(fit)).columns[1].values, explained)
    if questions.cross_tab:
        found = cross_tab(Profile(fit), questions.cross_tab)
        counts = {"lines": found.lines, "groups": found.groups, "rows": found.rows.astype(int)}
        summary.add("cross_tab", counts | {"adjusted_rand": found.agreement}, found.table(fit.k))
    if questions.silhouette and (widths := judging.silhouette_of(fit, progress)):
        means = {"mean": widths.mean, "clusters": widths.by_cluster, "exact": widths.exact}
        summary.add("silhouette", means, judging.silhouette_table(fit, widths))
    elif questions.silhouette:
        summary.add("silhouette", None)
        summary.notes.append("One cluster has no silhouette.")
    if questions.stability:
        stability = judging.stability_of(fit, progress)
        summary.add("stability", stability.jaccard, judging.stability_table(fit, stability))
    if questions.steps:
        summary.add("steps", _Steps(fit), fit_tables.step_table(fit))
    if questions.explain:
        why = explain(fit, fit.clustered_row(questions.explain - 1))
        working = {
            "row": questions.explain,
            "cluster": fit.run.labels[fit.position_of(why.row)] + 1,
            "tie": why.tie,
            "runner_up": None if why.runner_up is None else why.runner_up + 1,
            "margin": why.margin,
            "squared_distances": why.squared_distances,
            "contributions": why.contributions,
            "flip_points": [flips[0].multiplier if flips else None for flips in why.flips],
        }
        tables = credibility_working(fit, why.row), contribution_table(fit, why), input_table(fit, why)
        summary.add("explanation", working, *filter(None, tables))


@dataclass(frozen=True)
class _Steps:
    """One step at a time, since all their centroids together can outgrow the memory."""

    fit: Fit

    def __iter__(self) -> Iterator[dict[str, Any]]:
        fit = self.fit
        for index, step in enumerate(map(fit.run.step, range(fit.run.step_count))):
            yield {
                "kind": step.kind,
                "iteration": step.iteration,
                "objective": step.objective,
                "within_cluster_variation": fit.variation(index),
                "moved": step.moved,
                "ties": step.ties,
                "refilled": [cluster + 1 for cluster in step.refills],
                "sizes": step.sizes,
                "centroids": fit.transformed_centroids(index),
            }


def applied_summary(applied: Applied) -> Summary:
    table, labeling = fit_tables.applied_table(applied), applied.labeling
    values = {
        "rows_read": labeling.table.data_row_count,
        "rows_used": len(labeling.rows),
        **{column.key: column.values[:-1] for column in table.columns if column.key},
        "left_out": {str(reason): rows for reason, rows in labeling.status.left_out().items()},
        "unseen": applied.unseen,
    }
    return Summary("", values, [table], list(applied.notes))


def points_summary(assessment: "Assessment") -> Summary:
    from stepmeans.analysis.model_points import point_tables

    points, fit, portfolio = assessment.points, assessment.points.fit, assessment.tables[0]

    def lines(totals: Sequence["Total"]) -> list[dict[str, Any]]:
        return [
            {
                "column": line.name,
                "role": line.role,
                "actual": line.actual,
                "left_out": line.left_out,
                "estimate": line.estimate,
                "error": line.error,
                "relative_error": None if line.near_zero else line.share,
                "error_of_gross": line.error / (line.gross or 1.0),
                "within_tolerance": line.within(assessment.tolerance),
                "impact": line.impact and line.impact.actual,
                "impact_error": line.impact and line.impact.error,
                "impact_relative_error": line.impact.share if line.impact and not line.impact.near_zero else None,
            }
            for line in totals
        ]

    values = {
        "rows_read": fit.table.data_row_count,
        "rows_used": len(fit.rows),
        "features": fit.space.names,
        "key": assessment.key,
        "point_rows": points.rows + 1,
        "scale_factors": points.factors,
        "sizes": points.sizes,
        "tolerance": assessment.tolerance,
        "holds": assessment.holds,
        "unmet": {line.name: line.miss for line in assessment.unmet},
        "totals": lines(portfolio.lines),
        "untested": portfolio.untested,
        "segments": [
            {"name": name, "rows": rows, "points": k, "totals": lines([t.in_segment(place) for t in portfolio.lines])}
            for place, (name, rows, k) in enumerate(assessment.segment_lines())
        ],
        "checks": [
            {
                "file": table.name,
                "sha256": table.sha256,
                "missing_keys": table.unmatched.policies,
                "missing_points": table.unmatched.points,
                "extra_keys": table.unmatched.rows,
                "totals": lines(table.lines),
                "untested": table.untested,
            }
            for table in assessment.tables[1:]
        ],
    }
    tables = [point_tables.scenario_table(assessment.tables, assessment.tolerance)] if values["checks"] else []
    tables += [point_tables.segment_table(assessment)] if fit.segments else []
    tables += [
        point_tables.total_table(f"Totals of {t.name}", t.lines, assessment.tolerance) for t in assessment.tables
    ]
    headline = f"{assessment.headline}. {assessment.verdict}\n{assessment.method}"
    return Summary(headline, values, tables, [*assessment.warnings, *assessment.notes, *fit.notes])
