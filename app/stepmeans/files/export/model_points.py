"""The files around model points: tables to check them on, and the points and their map going out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.checking import Checker
from stepmeans.analysis.model_points.points import ModelPoints
from stepmeans.analysis.model_points.saved import model_points
from stepmeans.analysis.model_points.totals import Totals
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data import arrow
from stepmeans.data.keys import key_of, match_rows
from stepmeans.data.settings.setting import check_settings
from stepmeans.data.steps.step import Reader
from stepmeans.data.table import Column, Table
from stepmeans.data.words import count
from stepmeans.files.export.labels import reasons_column
from stepmeans.files.write.tables import write_table

FACTOR = "scale_factor"


def assess(fit: Fit, read: Reader, progress: Progress = QUIET) -> Assessment:
    """Return the Fit's model points with their evidence. A table that cannot be checked has the reason in its place."""
    points = model_points(fit, progress)
    check_settings(points.settings)
    progress.report("Adding up the totals")
    key = key_of(fit.table, fit.recipe.key)
    checker = Checker(points, key, progress)
    tables = [checker.portfolio()]
    names = [fit.table.name, *(file.name for file in points.settings.checks)]
    for file in points.settings.checks:
        # Scenarios are often files of one name in different folders, or sheets of one workbook.
        path, name = Path(file.path) if file.path else None, file.name
        if path and names.count(name) > 1:
            name = f"{name}, {file.choices.sheet}" if file.choices.sheet else f"{path.parent.name}/{name}"
        progress.report(f"Checking {name}")
        try:
            tables.append(replace(checker.other(read(file, progress)), name=name))
        except Refusal as refusal:
            tables.append(Totals(name, path=path, problem=str(refusal)))
    return Assessment(points, key, tuple(tables))


def export_points(
    points: ModelPoints,
    path: Path,
    *,
    source: Table | None = None,
    scale_into: str | None = None,
    verbatim: bool = False,
    progress: Progress = QUIET,
) -> list[str]:
    """Write the chosen rows as they stand, in the order of their clusters, plus the factor. Return notes.

    With a `source`, the same policies' rows are taken from that table: points are often chosen on a model's results,
    while the model itself needs its inputs. With `scale_into`, the factor multiplies that column, and none is added.
    """
    table, rows = points.table.as_read if scale_into else points.table.for_export, points.rows
    if source:
        key = key_of(points.table, points.fit.recipe.key)
        table, rows = source, match_rows(points.table, source, key).rows[points.rows]
        if (rows < 0).any():
            first = points.table.column(key or "").cell(int(points.rows[rows.argmin()]))
            raise Refusal(
                f"{table.name} lacks {count(int((rows < 0).sum()), 'model point')}, first “{first}”. "
                "Choose a file that holds every policy."
            )
    if not scale_into:
        return write_table(path, table, {FACTOR: points.factors}, rows=rows, verbatim=verbatim, progress=progress)
    name, scaled = table.name_of(scale_into), table.numbers(scale_into).copy()
    scaled[rows] *= points.factors
    if (gaps := np.isnan(scaled[rows])).any():
        raise Refusal(
            f"“{name}” has no number in row {rows[gaps.argmax()] + 1:,} of {table.name}, a model point. Fill it in."
        )
    columns = tuple(Column(name, "number", None, scaled) if c.name == name else c for c in table.columns)
    return write_table(
        path, replace(table, columns=columns), {}, rows=rows, verbatim=verbatim, like_input=True, progress=progress
    )


def export_map(points: ModelPoints, path: Path, *, verbatim: bool = False, progress: Progress = QUIET) -> list[str]:
    """Write every row's key, cluster and point's key; without a key, whole rows and the point's row number."""
    fit, table = points.fit, points.table.for_export
    key, labels = key_of(table, fit.recipe.key), np.full(table.row_count, -1, np.int32)
    labels[fit.rows] = fit.run.labels
    clusters = arrow.from_numpy(labels, absent := labels < 0)
    added: dict[str, pa.Array] = {"cluster": arrow.from_numpy(labels + 1, absent)}
    if key:
        added["model_point"] = arrow.take(table.column(key).cells, points.rows).take(clusters)
    else:
        added["model_point_row"] = arrow.from_numpy(points.rows + 1).take(clusters)
    if absent.any():
        added["left_out"] = reasons_column(fit.prepared.status)
    return write_table(path, table, added, columns=[key] if key else None, verbatim=verbatim, progress=progress)
