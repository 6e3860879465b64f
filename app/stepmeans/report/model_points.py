"""The report's section on model points."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.totals import ROLE_MEANINGS, Totals, tabulate, tolerance_text
from stepmeans.data.words import count
from stepmeans.plots.palette import LIGHT
from stepmeans.plots.plot import Plot
from stepmeans.plots.totals_chart import TotalsChart
from stepmeans.report.blocks import Block, Bullets, Facts, Paragraph, Picture, Section, TableBlock
from stepmeans.report.pictures import Studio
from stepmeans.report.tables import MOST_CLUSTERS, cut_short

MOST_LINES = 100


def model_points_section(assessment: Assessment, studio: Studio) -> Section:
    roles = {line.role for line in assessment.lines}
    facts = [
        ("Points", assessment.headline),
        ("Method", assessment.method),
        ("Key", assessment.key or "None"),
        ("Tolerance", tolerance_text(assessment.tolerance)),
        ("Result", assessment.verdict),
    ]
    blocks: list[Block] = [Facts(facts), *map(Paragraph, assessment.warnings)]
    for table in assessment.tables:
        blocks += _totals(assessment, table, studio) if table.lines else []
    if assessment.points.settings.segments:
        blocks.append(_segments(assessment))
    meanings = [f"{role.capitalize()}: {meaning}" for role, meaning in ROLE_MEANINGS.items() if role in roles]
    return Section("Model points", [*blocks, _points(assessment), Bullets([*meanings, *assessment.notes])])


def _totals(assessment: Assessment, table: Totals, studio: Studio) -> Iterator[Block]:
    worst = np.argsort([-abs(line.share) for line in table.lines], kind="stable")[:MOST_LINES]
    header, rows = tabulate([table.lines[place] for place in sorted(worst)], assessment.tolerance)
    caption = f"Totals of {table.name}."
    if len(table.lines) > MOST_LINES:
        caption += f" Of {len(table.lines):,}, the {MOST_LINES} with the largest errors are listed."
    if table is not assessment.tables[0]:
        caption += f" SHA-256 {table.sha256}."
    yield TableBlock(header, rows, caption, text_columns=(0, len(header) - 1))
    if not all(line.proves_nothing and line.within(assessment.tolerance) for line in table.lines):
        png = studio.picture(partial(_chart, table, assessment.tolerance))
        yield Picture(png, f"Each estimate's error in {table.name}, against the tolerance.")


def _chart(table: Totals, tolerance: float) -> Plot:
    chart = TotalsChart(LIGHT)
    chart.show_errors(table.lines, tolerance)
    return chart


def _segments(assessment: Assessment) -> TableBlock:
    segments, rows = assessment.segment_lines(), []
    for place, (name, size, points) in enumerate(segments[:MOST_LINES]):
        lines = ((line.in_segment(place), table) for table in assessment.tables for line in table.lines)
        worst, table = max(lines, key=lambda pair: abs(pair[0].share))
        where = f"{worst.name}, {table.name}" if worst.miss else ""
        rows.append([name, f"{size:,}", f"{points:,}", worst.share_text, where])
    caption = "The segments, each with its own largest error." + cut_short(MOST_LINES, len(segments), "segments")
    return TableBlock(["Segment", "Rows", "Points", "Largest error", "In"], rows, caption, text_columns=(0, 4))


def _points(assessment: Assessment) -> TableBlock:
    points, key = assessment.points, assessment.key
    shown = np.sort(np.argsort(-points.factors, kind="stable")[:MOST_CLUSTERS]).tolist()
    rows = [
        [
            f"{cluster + 1}",
            points.table.column(key).cell(points.rows[cluster]) if key else f"{points.rows[cluster] + 1:,}",
            f"{points.sizes[cluster]:,}",
            f"{points.factors[cluster]:,.4f}",
        ]
        for cluster in shown
    ]
    caption = f"The {count(points.k, 'model point')}."
    if len(shown) < points.k:
        caption = f"The {len(shown)} model points with the largest factors. The project and the export hold them all."
    return TableBlock(["Cluster", key or "Row", "Rows in cluster", "Scale factor"], rows, caption, text_columns=(0, 1))
