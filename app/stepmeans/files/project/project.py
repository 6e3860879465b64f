"""Saving a project, and opening it again with its data."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import Rule, rule_of
from stepmeans.analysis.fit.saved_fit import NotReproduced, restored_fit, saved_fit, saved_rule
from stepmeans.analysis.model_points.saved import save_points, with_saved_points
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.validation.choosing_k import Scoring
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.data.table import Table
from stepmeans.files.project.file_format import Analysis, Project, decode, encode
from stepmeans.files.project.rereading import read_like
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_pasted
from stepmeans.files.write.atomic import PROJECT_SUFFIX, replacing

_LARGEST = 2**30


@dataclass(frozen=True, eq=False)
class Work:
    """What a project holds, ready for use."""

    sources: Sources
    recipe: Recipe
    fit: Fit | None = None
    baseline: Fit | None = None
    scoring: Scoring | None = None

    @classmethod
    def of(cls, fit: Fit, baseline: Fit | None = None) -> "Work":
        return cls(Sources(fit.table.as_read), fit.recipe, fit, baseline)

    def under(self, recipe: Recipe) -> "Work":
        """Return the same clusters under a Recipe that differs only in what changes none, such as the key."""
        return replace(self, recipe=recipe, fit=self.fit and replace(self.fit, recipe=recipe))


class DataMissing(Refusal):
    def __init__(self, project: Project) -> None:
        name, path = project.data.name, project.data.path
        gone = f"The data file {name} is no longer at {path}. Locate it."
        super().__init__(
            gone if path else "The project was fitted on a DataFrame, which it does not hold. Give that data."
        )


class DataChanged(Refusal):
    """`table` is the file as it is now."""

    def __init__(self, message: str, table: Table) -> None:
        super().__init__(message)
        self.table = table


def save_project(path: Path, work: Work, progress: Progress = QUIET) -> None:
    progress.report("Saving")
    fit, baseline = work.fit, work.baseline
    analysis = Analysis(work.recipe, saved_fit(fit), save_points(fit, progress)) if fit else Analysis(work.recipe, None)
    other = Analysis(baseline.recipe, saved_fit(baseline)) if baseline else None
    progress.check()
    _write(path, work, analysis, other)


def save_settings(path: Path, work: Work, copy_of: Path | None = None) -> None:
    """Write a project without its fits, which takes no time."""
    _write(
        path,
        work,
        Analysis(work.recipe, None),
        Analysis(work.baseline.recipe, None) if work.baseline else None,
        copy_of,
    )


def check_project_name(path: Path) -> None:
    if path.suffix.lower() != PROJECT_SUFFIX:
        raise Refusal(f"A project's name ends in {PROJECT_SUFFIX}, and {path.name} does not. Add that ending.")


def read_project(path: Path) -> Project:
    """Its paths come back absolute. Data that is not where it was is looked for beside the project."""
    try:
        if not path.is_file():
            raise Refusal(f"There is no project {path}. Check the name and the folder.")
        if path.stat().st_size > _LARGEST:
            raise Refusal(f"{path.name} is too large to be a Stepmeans project. Choose a {PROJECT_SUFFIX} file.")
        project = decode(path.read_bytes(), path.name)
    except OSError as error:
        raise Refusal(f"{path.name} could not be read: {error.strerror}. Check that you may open it.") from error
    folder = path.resolve().parent
    # Only a file whose hash was saved, which tells whether another of that name is the right one.
    hashed = {project.data.path, *(join.file.path for join in project.analysis.recipe.joins)}

    def found(text: str) -> str:
        places = [os.path.normpath(folder / text), *([str(folder / Path(text).name)] if text in hashed else [])]
        return next(filter(os.path.isfile, places), places[0])

    return _with_paths(project, found)


def open_project(project: Project, progress: Progress = QUIET, data: Path | Table | None = None) -> Work:
    """`data` is where the user found the data. Raises DataMissing and DataChanged."""
    source, analysis = project.data, project.analysis
    table = data if isinstance(data, Table) else _read_data(project, data, progress)
    if table.sha256 != source.sha256:
        rows = table.data_row_count
        news = (
            "has changed since the project was saved"
            if table.name == source.name
            else f"is not the fitted {source.name}"
        )
        size = f"There were {source.rows:,} rows, and now there are {rows:,}." if rows != source.rows else ""
        raise DataChanged(f"{table.name} {news}. {size}".strip(), table)
    sources, hashes = Sources(table, project.inputs), {file.path: file.sha256 for file in project.inputs}
    for file in (join.file for join in analysis.recipe.joins):
        if (now := sources.read(file, progress).sha256) != hashes.get(file.path, now):
            raise DataChanged(f"The joined file {file.name} has changed since the project was saved.", table)

    def restored(part: Analysis) -> Fit | None:
        table = sources.after(part.recipe.steps, progress)
        return restored_fit(table, part.recipe, part.fit, progress) if part.fit else None

    try:
        baseline = restored(project.baseline) if project.baseline else None
        if project.baseline and not baseline:
            baseline = make_fit(
                sources.after(project.baseline.recipe.steps, progress), project.baseline.recipe, progress
            )
        fit = restored(analysis)
    except NotReproduced as refusal:
        raise DataChanged(str(refusal), table) from None
    if fit and analysis.model_points:
        fit = with_saved_points(fit, analysis.model_points, progress)
    return Work(sources, fit.recipe if fit else analysis.recipe, fit, baseline, project.scores)


def _read_data(project: Project, path: Path | None, progress: Progress) -> Table:
    source = project.data
    if source.pasted is not None:
        return replace(read_pasted(source.pasted, source.choices, progress), sha256=source.sha256)
    path = path or Path(source.path or "")
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a folder that may not be entered)
        raise DataMissing(project)
    return read_for(project, path, progress=progress)


def read_for(project: Project, path: Path, own: ImportChoices | None = None, progress: Progress = QUIET) -> Table:
    """Return a table read as the project's own was."""
    fit = project.analysis.fit
    return read_like(path, project.data, fit.sources if fit else {}, own or ImportChoices(), progress)


def project_rule(project: Project, progress: Progress = QUIET, data: Path | Table | None = None) -> Rule:
    """`data` may be the project's own, and is needed only where format version 1 saved segments."""
    analysis = project.analysis
    if analysis.fit is None:
        raise Refusal("The project holds settings but no fit. Open it, mend what keeps it from fitting, and save it.")
    if not (analysis.model_points and analysis.model_points.centroids):
        return saved_rule(analysis.recipe, analysis.fit)
    for place in None, data:
        with suppress(DataMissing, DataChanged):
            if fit := open_project(project, progress, place).fit:
                return rule_of(fit)
    raise Refusal(
        f"The project is from an earlier release, which did not save which segment each cluster belongs to. Open it "
        f"once with {project.data.name} and save it."
    )


def _write(path: Path, work: Work, analysis: Analysis, baseline: Analysis | None, copy_of: Path | None = None) -> None:
    check_project_name(path)
    sources = work.sources
    project = Project(
        Input.of(sources.table),
        analysis,
        baseline,
        sources.as_read(work.recipe),
        work.scoring,
        str(copy_of) if copy_of else None,
    )
    content = encode(_with_paths(project, lambda text: _relative(Path(text), path.resolve().parent)))
    with replacing(path, sources.paths(work.recipe)) as temporary:
        temporary.write_bytes(content)


def _with_paths(project: Project, convert: Callable[[str], str]) -> Project:
    def file(old: Input) -> Input:
        return old.but(path=old.path and convert(old.path))

    def with_recipe(part: Any) -> Any:
        return part and part.but(recipe=part.recipe.with_files(file))

    analysis, baseline, scores = map(with_recipe, (project.analysis, project.baseline, project.scores))
    return Project(file(project.data), analysis, baseline, tuple(map(file, project.inputs)), scores, project.copy_of)


def _relative(path: Path, folder: Path) -> str:
    path = path.absolute().parent.resolve() / path.name  # A link such as latest.csv is meant as the link.
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another drive.
        return path.as_posix()
