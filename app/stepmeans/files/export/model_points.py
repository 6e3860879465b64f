"""The files around model points: tables to check them on, and the points and their map going out."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.model_points.assessment import Assessment, check_tolerance
from stepmeans.analysis.model_points.checking import Checker
from stepmeans.analysis.model_points.points import ModelPoints
from stepmeans.analysis.model_points.saved import model_points
from stepmeans.analysis.model_points.totals import Totals
from stepmeans.analysis.recipe.columns import key_of
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data import arrow
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.keys import match_rows
from stepmeans.data.table import Table
from stepmeans.data.words import count
from stepmeans.files.read import beside
from stepmeans.files.write.atomic import check_target
from stepmeans.files.write.tables import write_table

FACTOR = "scale_factor"

Reader = Callable[[Path, Table, Progress], Table]


def read_beside(path: Path, portfolio: Table, progress: Progress = QUIET) -> Table:
    """Another table on the same policies. What it leaves open, such as what 1.250 means, the portfolio settles."""
    return beside.read_beside(path, ImportChoices(), portfolio, progress)


def assess(fit: Fit, progress: Progress = QUIET, read: Reader = read_beside) -> Assessment:
    return assess_points(model_points(fit, progress), progress, read)


def assess_points(points: ModelPoints, progress: Progress = QUIET, read: Reader = read_beside) -> Assessment:
    """A table that cannot be checked keeps its place, with the reason as its `problem`."""
    check_tolerance(points.settings.tolerance)
    progress.report("Adding up the totals")
    key = key_of(points.table, points.recipe)
    checker = Checker(points, key, progress)
    tables = [checker.portfolio()]
    paths = [Path(path) for path in points.settings.checks]
    names = [points.table.name, *(path.name for path in paths)]
    for path in paths:
        # Scenarios are often files of one name in different folders.
        name = f"{path.parent.name}/{path.name}" if names.count(path.name) > 1 else path.name
        progress.report(f"Checking {name}")
        try:
            tables.append(replace(checker.other(read(path, points.table, progress)), name=name))
        except Refusal as refusal:
            tables.append(Totals(name, path=path, problem=str(refusal)))
    return Assessment(points, key, tuple(tables))


def _inputs_of(points: ModelPoints) -> list[Path | None]:
    return [points.table.path, *map(Path, points.settings.checks)]


def export_points(
    points: ModelPoints,
    key: str | None,
    path: Path,
    *,
    source: Path | None = None,
    verbatim: bool = False,
    progress: Progress = QUIET,
) -> list[str]:
    """The chosen rows as they stand, in the order of their clusters, plus the factor. Return notes.

    With a `source`, the same policies' rows are taken from that table: points are often chosen on a model's results,
    while the model itself needs its inputs.
    """
    check_target(path, [*_inputs_of(points), source])
    table, rows = points.table, points.rows
    if source:
        table = read_beside(source, points.table, progress)
        rows = match_rows(points.table, table, key).rows[points.rows]
        if (rows < 0).any():
            first = points.table.column(key or "").cell(int(points.rows[rows.argmin()]))
            raise Refusal(
                f"{table.name} lacks {count(int((rows < 0).sum()), 'model point')}, first “{first}”. "
                "Choose a file that holds every policy."
            )
    return write_table(path, table, {FACTOR: points.factors}, rows=rows, verbatim=verbatim, progress=progress)


def export_map(
    points: ModelPoints, key: str | None, path: Path, *, verbatim: bool = False, progress: Progress = QUIET
) -> list[str]:
    """Every row's key, cluster and point's key; without a key, whole rows and the point's row number."""
    check_target(path, _inputs_of(points))
    table, status = points.table, points.prepared.status
    labels = np.zeros(table.row_count, np.int32)
    labels[points.prepared.rows] = points.labels
    absent = status.places > 0
    clusters = arrow.from_numpy(labels, absent)
    added: dict[str, pa.Array] = {"cluster": arrow.from_numpy(labels + 1, absent)}
    if key:
        added["model_point"] = arrow.take(table.column(key).cells, points.rows).take(clusters)
    else:
        added["model_point_row"] = arrow.from_numpy(points.rows + 1).take(clusters)
    if absent.any():
        added["left_out"] = arrow.strings(list(map(str, status.reasons))).take(arrow.from_numpy(status.places))
    return write_table(path, table, added, columns=[key] if key else None, verbatim=verbatim, progress=progress)
