"""The report's section on model points."""

from dataclasses import replace
from functools import partial

import numpy as np

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.point_tables import point_table, scenario_table, segment_table, total_table
from stepmeans.analysis.model_points.totals import ROLE_MEANINGS, Totals
from stepmeans.analysis.recipe.describing import described
from stepmeans.plots.charts.totals_chart import TotalsChart
from stepmeans.plots.palette import LIGHT
from stepmeans.plots.plot import Plot
from stepmeans.report.blocks import Block, Bullets, Facts, Paragraph, Picture, Section, with_words
from stepmeans.report.pictures import Pictures

MOST_LINES = 50


def model_points_section(assessment: Assessment, pictures: Pictures) -> Section:
    roles = {line.role for line in assessment.lines}
    settings = described(assessment.points.settings)
    facts = [("Points", assessment.headline), ("Method", assessment.method)]
    facts += [("Key", assessment.key or "None"), *settings.items()]
    blocks: list[Block] = [Paragraph(assessment.verdict), *map(Paragraph, assessment.warnings)]
    if any(line.tells(assessment.tolerance) for line in assessment.lines):
        blocks.append(Picture(pictures.picture(partial(_chart, assessment)), "Each error, against the tolerance."))
    if len(assessment.tables) > 1:
        blocks += with_words(scenario_table(assessment.tables, assessment.tolerance))
    blocks += [Facts(facts), *(_totals(assessment, table) for table in assessment.tables if table.lines)]
    if assessment.points.fit.segments:
        blocks.append(segment_table(assessment))
    points = point_table(assessment)
    if points.line_count > MOST_LINES:
        largest = np.sort(np.argsort(-assessment.points.factors, kind="stable")[:MOST_LINES]).tolist()
        title = f"The {MOST_LINES} model points with the largest factors. The project and the export hold them all"
        points = replace(points.at(largest), title=title)
    meanings = [f"{role.capitalize()}: {meaning}" for role, meaning in ROLE_MEANINGS.items() if role in roles]
    return Section("Model points", [*blocks, points, Bullets([*meanings, *assessment.notes])])


def _totals(assessment: Assessment, table: Totals) -> Block:
    worst = np.argsort([-abs(line.share) for line in table.lines], kind="stable")[:MOST_LINES]
    title = f"Totals of {table.name}"
    if len(table.lines) > MOST_LINES:
        title += f". Of {len(table.lines):,}, the {MOST_LINES} with the largest errors are listed"
    if table is not assessment.tables[0]:
        title += f". SHA-256 {table.sha256}"
    return total_table(title, [table.lines[place] for place in sorted(worst)], assessment.tolerance)


def _chart(assessment: Assessment) -> Plot:
    chart = TotalsChart(LIGHT)
    chart.show_errors(assessment.tables, assessment.tolerance)
    return chart
