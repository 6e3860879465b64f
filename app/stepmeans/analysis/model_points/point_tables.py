"""The result tables of model points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.points import segments_of
from stepmeans.analysis.model_points.totals import (
    ROLE_MEANINGS,
    Total,
    Totals,
    lines_named,
    signed_percent,
    total_names,
)
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, cluster_column

IMPACT = (
    "An impact is the total under a stress minus that under the base, which is the first table to have the total. "
    "Its error is a share of the impact, so it is usually the larger, and it is not held to the tolerance."
)


def scenario_table(tables: Sequence[Totals], tolerance: float) -> ResultTable:
    """Return each tested total's error in every table, with that of a stress's impact beside it."""
    names = total_names(tables, tolerance)
    columns = [ResultColumn("Total", names)]
    for table in tables:
        lines = lines_named(table, names)
        failing = {at for at, line in enumerate(lines) if line and (line.is_unmet or not line.within(tolerance))}
        levels = [
            line.role.capitalize() if line and line.proves_nothing and at not in failing else _share(line)
            for at, line in enumerate(lines)
        ]
        tip = f"The relative error of each total of {table.name}. Those outside the tolerance are bold."
        columns.append(ResultColumn(table.name, levels, signed_percent, strong=failing, tip=tip))
        if any(impacts := [line and line.impact for line in lines]):
            doubtful = {at for at, line in enumerate(lines) if line and line.has_doubtful_impact}
            errors = ResultColumn("Impact", list(map(_share, impacts)), signed_percent, key=f"{table.name} impact")
            columns.append(replace(errors, tip=IMPACT, strong=doubtful, alarms=doubtful))
    has_impacts = len(columns) > len(tables) + 1
    return ResultTable("Errors by scenario", columns, notes=[IMPACT] if has_impacts else [])


def _share(line: Total | None) -> float | str | None:
    """A share of the gross stays text, so that it is never copied as if it were a share of the total."""
    return None if line is None else line.share_text if line.near_zero else line.share


def total_table(title: str, lines: Sequence[Total], tolerance: float) -> ResultTable:
    """Return actual against estimate. The totals that fail are in bold."""
    failing = {place for place, line in enumerate(lines) if not line.within(tolerance) or line.is_unmet}
    parts = {"actual": "Actual", "left_out": "Left out", "estimate": "Estimate", "error": "Error"}
    amounts = [
        ResultColumn(name, [getattr(line, key) for line in lines], key=key, line_texts=[t.amount_text for t in lines])
        for key, name in parts.items()
        if key != "left_out" or any(line.left_out for line in lines)
    ]
    shares = list(map(_share, lines))
    relative = "The error as a share of the total or, where that is near zero, of the sum of absolute values"
    meanings = "\n".join(f"{role.capitalize()}: {meaning}" for role, meaning in ROLE_MEANINGS.items())
    columns = [
        ResultColumn("Total", [line.name for line in lines]),
        *amounts,
        ResultColumn("Relative", shares, signed_percent, strong=failing, key="relative_error", tip=relative),
        ResultColumn("Result", [line.result(tolerance) for line in lines], strong=failing, key="result", tip=meanings),
    ]
    if any(impacts := [line.impact for line in lines]):
        texts, actual = [line.amount_text for line in lines], [impact and impact.actual for impact in impacts]
        columns.append(ResultColumn("Impact", actual, key="impact", tip=IMPACT, line_texts=texts))
        columns.append(ResultColumn("Its error", list(map(_share, impacts)), signed_percent, key="impact_error"))
    return ResultTable(title, columns)


def point_table(assessment: Assessment) -> ResultTable:
    points, key, fit = assessment.points, assessment.key, assessment.points.fit
    columns = [cluster_column(fit.cluster_titles, fit.k), ResultColumn("Row", points.rows + 1, key="row")]
    if key:
        columns.append(ResultColumn(key, list(map(points.table.column(key).cell, points.rows.tolist()))))
    if fit.segments:
        columns.append(
            ResultColumn("Segment", np.array(fit.segments.names)[segments_of(fit)[1]].tolist(), key="segment")
        )
    factors = ResultColumn("Scale factor", points.factors, "{:,.4f}".format, key="scale_factor")
    return ResultTable("Model points", [*columns, ResultColumn("Rows in cluster", points.sizes, key="rows"), factors])


def segment_table(assessment: Assessment) -> ResultTable:
    names, rows, points = zip(*assessment.segment_lines(), strict=True)
    worst = [
        max(
            ((line.in_segment(place), t) for t in assessment.tables for line in t.lines),
            key=lambda pair: abs(pair[0].share),
        )
        for place in range(len(names))
    ]
    columns = [
        ResultColumn("Segment", names, key="name"),
        ResultColumn("Rows", rows, key="rows"),
        ResultColumn("Points", points, key="points"),
        ResultColumn("Largest error", [line.share_text for line, _ in worst], written_numbers=True),
        ResultColumn("In", [f"{line.name}, {totals.name}" if line.miss else "" for line, totals in worst]),
    ]
    return ResultTable("The segments, each with its own largest error", columns)
