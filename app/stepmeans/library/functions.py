"""The library's functions. Each takes a DataFrame or a path, and its keywords are its command's options."""

import os
from dataclasses import asdict
from typing import Any

import numpy as np
from msgspec import structs

from stepmeans.analysis.fit.fit import data_notes
from stepmeans.analysis.fit.preparation import prepare_rows
from stepmeans.analysis.validation.choosing_k import check_range, score_range, suggest
from stepmeans.analysis.validation.scores import score_table
from stepmeans.core.errors import InvalidSetting, Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.runtime.threads import single_blas_thread
from stepmeans.data.keys import key_of, match_rows
from stepmeans.data.settings.forms import read_path
from stepmeans.data.settings.setting import read_settings
from stepmeans.data.tariff.grouping import grouping_of, source_of
from stepmeans.files.project.project import Work, read_project
from stepmeans.files.write.atomic import writing_together
from stepmeans.files.write.tables import check_table_target, write_figures
from stepmeans.library.answers import Scores
from stepmeans.library.keywords import KRange, Questions, by_option, documented
from stepmeans.library.outputs import check_outputs, write_outputs
from stepmeans.library.results import Result, SavedResult, outputs_of
from stepmeans.library.study import Data, Study, fit_recipe, is_path, open_study
from stepmeans.library.summaries import Summary, fit_summary, points_summary


@documented
@single_blas_thread
def fit(data: Data, k: int | None = None, *, progress: Progress = QUIET, **settings: Any) -> Result:
    """Return the k-means clusters of a table.

    A setting for single features takes a dict, as in multipliers={"age": 1.5}, or a list, as in log=["value"].
    """
    given = by_option("fit", settings | {"k": k})
    _require_k(given, "Give the number of clusters, such as -k 4. To compare several, use choose-k.")
    study = _checked_study(data, given, progress, points=False)
    result = _result(data, study, given, progress)
    result.printed = fit_summary(result.fit, Questions(**read_settings(Questions, given)), progress)
    result.printed.notes += study.notes + write_outputs(result.work, outputs_of(given, points=False), progress)
    return result


@documented
@single_blas_thread
def compress(data: Data, k: int | None = None, *, progress: Progress = QUIET, **settings: Any) -> Result:
    """Return k model points, with the test of whether the totals hold."""
    from stepmeans.files.export.model_points import assess

    given = by_option("compress", settings | {"k": k})
    _require_k(given, "Give the number of model points, such as -k 1000.")
    study = _checked_study(data, given, progress, points=True)
    sources, recipe = study.sources, study.recipe
    table = sources.after(recipe.steps, progress)
    for file in recipe.checks:  # A file that cannot be matched is refused before the long work.
        match_rows(table, sources.read(file, progress), key_of(table, recipe.key))
    result = _result(data, study, given, progress)
    result.assessment = assess(result.fit, sources.read, progress)
    if problem := next((totals.problem for totals in result.assessment.tables if totals.problem), ""):
        raise Refusal(problem)
    result.printed = points_summary(result.assessment)
    result.printed.notes += study.notes + write_outputs(result.work, outputs_of(given, points=True), progress)
    return result


@documented
@single_blas_thread
def choose_k(data: Data, *, progress: Progress = QUIET, **settings: Any) -> Scores:
    """Return the scores of a range of k, and a suggestion. Give the range as "2-10", (2, 10) or range(2, 11)."""
    given = by_option("choose_k", settings)
    wanted = KRange(**read_settings(KRange, given))
    check_range(ks := wanted.ks[:: wanted.step])
    study = open_study(data, given, progress)
    recipe, inputs = study.recipe, study.sources.paths(study.recipe)
    if wanted.out:
        check_table_target(wanted.out, inputs)
    table = study.sources.after(recipe.steps, progress)
    prepared = prepare_rows(table, recipe, progress)
    *_, scoring = score_range(table, recipe, ks, progress, prepared, resample=not wanted.quick)
    unused = () if recipe.roles.has_frequency else ("deviance_saved", "deviance_error")
    scores = [{name: v for name, v in structs.asdict(score).items() if name not in unused} for score in scoring.scores]
    grouping = grouping_of(table)
    notes = [*data_notes(prepared, recipe), *study.notes]
    if wanted.out:
        with writing_together(inputs):
            notes += write_figures(wanted.out, table, {name: np.array([s[name] for s in scores]) for name in scores[0]})
    values = {
        "rows_read": source_of(table).data_row_count,
        "rows_used": int(grouping.sums(None, grouping.codes)[prepared.rows].sum()) if grouping else len(prepared.rows),
        "features": prepared.space.names,
        "scores": scores,
        "suggestion": asdict(suggest(scoring)),
    }
    return Scores(Summary("", values, [score_table(scoring)], notes))


def load(path: str | os.PathLike[str], data: "Data | None" = None) -> Result:
    """Return a saved project, on its data. Give `data` if that has moved or was a DataFrame; `apply` needs none."""
    return SavedResult(read_project(read_path(path)), data)


def _require_k(given: dict[str, Any], remedy: str) -> None:
    if not given.keys() & {"k", "recipe", "centroids", "assignment"}:
        raise InvalidSetting(remedy)


def _checked_study(data: Data, given: dict[str, Any], progress: Progress, points: bool) -> Study:
    """A file that cannot be written is refused before the long work."""
    if not hasattr(given.get("rows_from"), "iloc"):
        check_outputs(outputs_of(given, points), [read_path(data)] if is_path(data) else [])
    study = open_study(data, given, progress, points)
    check_outputs(outputs_of(given, points), study.sources.paths(study.recipe), study.sources.table.row_count)
    return study


def _result(data: Data, study: Study, given: dict[str, Any], progress: Progress) -> Result:
    found = fit_recipe(study.sources, study.recipe, progress)
    if "k" in given and found.k != study.recipe.k:  # A starting grouping's k is known only once the rows in use are.
        raise Refusal(f"-k is {given['k']}, but the start has {found.k} groups. Leave -k out.")
    return Result(Work(study.sources, study.recipe, found), None if is_path(data) else data.index)  # type: ignore[union-attr]
