"""Saving, reopening, applying and documenting a fit, on a small portfolio and on a million rows."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.files.export.sql.expression import sql_expression
from stepmeans.files.project.project import Work, open_project, read_project, save_project
from stepmeans.files.read.tables import read_table
from stepmeans.report.formats import report_files
from stepmeans.views.shell.application import make_window
from tests.benchmarks.timing import Result, best_time

FEATURES = (Feature("age"), Feature("value", log=True), Feature("km"), Feature("density", log=True), Feature("region"))
RECIPE = Recipe(FEATURES, k=8, restarts=1, row_weight="exposure").but(measures=(Measure("claims", "exposure"),))


def synthetic_table(rows):
    random = np.random.default_rng(0)
    columns = {
        "age": random.integers(18, 90, rows),
        "value": random.lognormal(9.5, 0.6, rows).round(),
        "km": random.gamma(4, 3000, rows).round(),
        "density": random.lognormal(6, 1.5, rows).round(2),
        "region": random.choice(["Coast", "Valley", "City", "Hills"], rows),
        "exposure": random.uniform(0.1, 1, rows).round(3),
        "claims": random.poisson(0.1, rows),
    }
    return pa.table(columns)


def measure() -> Iterator[Result]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    from PySide6.QtWidgets import QApplication

    from stepmeans.views.shell.application import make_application

    application = QApplication.instance() or make_application()
    with tempfile.TemporaryDirectory() as folder:
        for rows in 5_000, 1_000_000:
            yield from _measure_size(application, Path(folder), rows)


def _measure_size(application, folder, rows):
    size, table, project = f"{rows:,} rows, k = 8", synthetic_table(rows), folder / "a.stepmeans"
    pyarrow.csv.write_csv(table, folder / "a.csv")
    fit = make_fit(read_table(folder / "a.csv"), RECIPE)

    seconds, _ = best_time(lambda: save_project(project, Work.of(fit)))
    yield Result(f"Save a project, {size}", seconds, remark=f"{project.stat().st_size / 1e3:.0f} kB")
    seconds, work = best_time(lambda: open_project(read_project(project)))
    assert np.array_equal(work.fit.run.labels, fit.run.labels)
    yield Result(f"Reopen it, {size}", seconds, remark=f"reads the CSV and repeats {fit.run.iterations} iterations")

    rule, expression = rule_of(fit), sql_expression(fit)
    seconds, applied = best_time(lambda: apply_rule(rule, fit.table))
    in_sql, labels = best_time(lambda: duckdb.from_arrow(table).project(f"{expression} AS cluster").fetchnumpy())
    assert np.array_equal(applied.labeling.labels, fit.run.labels)
    assert np.array_equal(labels["cluster"] - 1, fit.run.labels)
    yield Result(f"Label rows in memory, {size}", seconds, "our SQL on DuckDB", in_sql)

    for title, name in ("HTML report", "a.html"), ("PDF report", "a.pdf"), ("Audit workbook", "a.xlsx"):
        seconds, _ = best_time(lambda name=name, work=work: list(report_files([folder / name], work)), repeats=2)
        pause = _longest_pause(application, fit, folder / name)
        yield Result(f"{title}, {size}", seconds, remark=f"longest pause of the window: {1000 * pause:.0f} ms")


def _longest_pause(application, fit, path):
    from PySide6.QtCore import QEvent, QSettings

    from stepmeans.library.outputs import Documents

    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(path.parent))
    window = make_window()
    window.show()

    def turn_until_idle():
        longest = 0.0
        while window.workbench is None or window.jobs.running:
            start = time.perf_counter()
            time.sleep(0.001)
            application.processEvents()
            longest = max(longest, time.perf_counter() - start)
        return longest

    turn_until_idle()
    window.workbench.document.open(Work.of(fit))
    turn_until_idle()
    window.workbench.exports.export(Documents(reports=(path,)), "a report")
    pause = turn_until_idle()
    assert path.exists()
    window.close()
    window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return pause
