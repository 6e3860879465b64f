"""Saving a project, and opening it again with its data."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.rule import Rule
from stepmeans.analysis.fit.saved_fit import NotReproduced, restored_fit, saved_fit, saved_rule
from stepmeans.analysis.model_points.saved import restore_points, save_points
from stepmeans.analysis.recipe.carrying import recipe_for
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.project.file_format import Analysis, Project, Source, decode, encode
from stepmeans.files.project.rereading import read_like
from stepmeans.files.read.tables import read_pasted
from stepmeans.files.write.atomic import replacing

SUFFIX = ".stepmeans"
_LARGEST = 2**30


@dataclass(frozen=True, eq=False)
class Work:
    """What a project holds, ready for use."""

    table: Table
    recipe: Recipe
    fit: Fit | None = None
    baseline: Fit | None = None

    @classmethod
    def of(cls, fit: Fit, baseline: Fit | None = None) -> "Work":
        return cls(fit.table, fit.recipe, fit, baseline)


class DataMissing(Refusal):
    def __init__(self, project: Project) -> None:
        super().__init__(f"The data file {project.data.name} is no longer at {project.data.path}. Locate it.")


class DataChanged(Refusal):
    """`table` is the file as it is now."""

    def __init__(self, message: str, table: Table) -> None:
        super().__init__(message)
        self.table = table


def save_project(path: Path, work: Work, progress: Progress = QUIET) -> None:
    check_project_name(path)
    _write(path, project_bytes(path, work, progress), work.table)


def save_settings(path: Path, table: Table, recipe: Recipe, baseline: Recipe | None) -> None:
    """A project without its fits, which takes no time to write."""
    project = Project(Source.of(table), Analysis(recipe, None), Analysis(baseline, None) if baseline else None)
    _write(path, _encoded(path, project), table)


def project_bytes(path: Path, work: Work, progress: Progress = QUIET) -> bytes:
    """The file's content, with its paths relative to `path`."""
    progress.report("Saving")
    fit, baseline = work.fit, work.baseline
    project = Project(
        Source.of(work.table),
        Analysis(work.recipe, saved_fit(fit), save_points(fit, progress)) if fit else Analysis(work.recipe, None),
        Analysis(baseline.recipe, saved_fit(baseline)) if baseline else None,
    )
    progress.check()
    return _encoded(path, project)


def check_project_name(path: Path) -> None:
    if path.suffix.lower() != SUFFIX:
        raise Refusal(f"A project's name ends in {SUFFIX}, and {path.name} does not. Add that ending.")


def read_project(path: Path) -> Project:
    """Its paths come back absolute. Data that is not where it was is looked for beside the project."""
    try:
        if not path.is_file():
            raise Refusal(f"There is no project {path}. Check the name and the folder.")
        if path.stat().st_size > _LARGEST:
            raise Refusal(f"{path.name} is too large to be a Stepmeans project. Choose a {SUFFIX} file.")
        project = decode(path.read_bytes(), path.name)
    except OSError as error:
        raise Refusal(f"{path.name} could not be read: {error.strerror}. Check that you may open it.") from error
    folder = path.resolve().parent
    project = _with_paths(project, lambda text: os.path.normpath(folder / text))
    if project.data.path:  # Only the data, whose hash tells whether a file of that name is the right one.
        places = project.data.path, str(folder / Path(project.data.path).name)
        project = project.but(data=project.data.but(path=next(filter(os.path.isfile, places), places[0])))
    return project


def open_project(project: Project, progress: Progress = QUIET, data: Path | None = None) -> Work:
    """`data` is where the user found the data file. Raises DataMissing and DataChanged."""
    source, analysis = project.data, project.analysis
    if source.pasted is not None:
        table = read_pasted(source.pasted, source.choices, progress)
    else:
        data = data or Path(source.path or "")
        if not os.path.isfile(data):  # noqa: PTH113 (Path.is_file raises on a folder that may not be entered)
            raise DataMissing(project)
        table = read_for(project, data, progress=progress)
        if table.sha256 != source.sha256:
            rows = table.data_row_count
            news = (
                "has changed since the project was saved"
                if table.name == source.name
                else f"is not the fitted {source.name}"
            )
            size = f"There were {source.rows:,} rows, and now there are {rows:,}." if rows != source.rows else ""
            raise DataChanged(f"{table.name} {news}. {size}".strip(), table)

    def restored(part: Analysis | None) -> Fit | None:
        return restored_fit(table, part.recipe, part.fit, progress) if part and part.fit else None

    try:
        work = Work(table, analysis.recipe, restored(analysis), restored(project.baseline))
    except NotReproduced as refusal:
        raise DataChanged(str(refusal), table) from None
    if project.baseline and not work.baseline:
        work = replace(work, baseline=make_fit(table, project.baseline.recipe, progress))
    if work.fit and analysis.model_points:
        restore_points(work.fit, analysis.model_points)
    return work


def read_for(project: Project, path: Path, own: ImportChoices | None = None, progress: Progress = QUIET) -> Table:
    """Read a table as the project's own was read."""
    fit = project.analysis.fit
    return read_like(path, project.data, fit.features if fit else (), own or ImportChoices(), progress)


def project_rule(project: Project) -> Rule:
    if project.analysis.fit is None:
        raise Refusal("The project holds settings but no fit. Open it, mend what keeps it from fitting, and save it.")
    return saved_rule(project.analysis.recipe, project.analysis.fit)


def read_recipe(path: Path, table: Table) -> Recipe:
    return project_recipe(read_project(path), table)


def project_recipe(project: Project, table: Table) -> Recipe:
    """The project's settings under the names that `table` has."""
    fit = project.analysis.fit
    same_data = table.sha256 == project.data.sha256
    return recipe_for(table, project.analysis.recipe, fit.features if fit else (), same_data)


def _write(path: Path, content: bytes, table: Table) -> None:
    with replacing(path, [table.path]) as temporary:
        temporary.write_bytes(content)


def _encoded(path: Path, project: Project) -> bytes:
    return encode(_with_paths(project, lambda text: _relative(Path(text), path.resolve().parent)))


def _with_paths(project: Project, convert: Callable[[str], str]) -> Project:
    def converted(analysis: Analysis) -> Analysis:
        if (settings := analysis.recipe.notes.model_points) is None:
            return analysis
        settings = settings.but(checks=tuple(map(convert, settings.checks)))
        return analysis.but(recipe=analysis.recipe.with_notes(model_points=settings))

    data = project.data.but(path=project.data.path and convert(project.data.path))
    return Project(data, converted(project.analysis), project.baseline and converted(project.baseline))


def _relative(path: Path, folder: Path) -> str:
    path = path.absolute().parent.resolve() / path.name  # A link such as latest.csv is meant as the link.
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another drive.
        return path.as_posix()
