"""Reading the table that a command works on."""

from pathlib import Path

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.read.tables import read_table


def read_data(path: Path, choices: ImportChoices, project: Path | None, progress: Progress) -> Table:
    """With a project, as its own data was read, except where `choices` say otherwise."""
    if project is None:
        return read_table(path, choices, progress)
    from stepmeans.files.project.project import read_for, read_project

    return read_for(read_project(project), path, choices, progress)
