"""Reading a file beside the open table, to join it, check on it or take rows from it. Each has its own choices."""

from collections.abc import Callable
from pathlib import Path

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.data.table import Table
from stepmeans.files.project.sources import AmbiguousInput
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.views.commands.opening import Opening
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.widgets.file_names import TABLE_FILTERS

Use = Callable[[Input, Table], object]


class OtherFiles:
    def __init__(self, document: Document, opening: Opening, files: FileChooser) -> None:
        self._document, self._opening, self.chooser = document, opening, files
        self._reading = Job(document.jobs, "Opening")
        document.table_changed.connect(self._reading.cancel)

    def choose(self, title: str, use: Use) -> None:
        self.chooser.ask(title, TABLE_FILTERS, lambda path: self.read(Input.at(path), use))

    def read(self, file: Input, use: Use, refused: Callable[[str], object] | None = None) -> None:
        """A file that can be read in two ways is asked about first."""
        sources = self._document.sources
        assert sources

        def read(choices: ImportChoices, progress: Progress) -> tuple[Input, Table]:
            try:
                return (chosen := file.but(choices=choices)), sources.read(chosen, progress)
            except AmbiguousInput as doubt:
                raise doubt.doubt from None

        self._opening.read(self._reading, Path(file.path or ""), file.choices, read, lambda both: use(*both), refused)

    def read_differently(self, file: Input, use: Use) -> None:
        if file.path:
            self._opening.ask_how(
                Path(file.path), file.choices, lambda chosen: self.read(file.but(choices=chosen), use)
            )
