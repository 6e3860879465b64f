"""All that one piece of work reads: the main table, the tables beside it, and what the data steps make of them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.arrow import release_scratch_space
from stepmeans.data.inputs import Input
from stepmeans.data.settings.setting import values_of
from stepmeans.data.steps.step import Step
from stepmeans.data.table import Table
from stepmeans.files.read.beside import read_beside
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import sha256_of


class AmbiguousInput(Ambiguous):
    """A joined or checked file that can be read in two ways."""

    def __init__(self, file: Input, doubt: Ambiguous) -> None:
        example = {"decimal": "comma", "sheet": "NAME", "encoding": "cp1250"}.get(doubt.choice, "N")
        option = f"{doubt.choice.replace('_', '-')}={example}"
        super().__init__(
            f"{file.name}: {doubt.question}", doubt.choice, f"an option after its name: {file.name}::{option}"
        )
        self.doubt = doubt


class Sources:
    """Each file is read once, and each data step is run once. Any thread may ask."""

    def __init__(self, table: Table, saved: Iterable[Input] = ()) -> None:
        """`saved` are the other files as a project read them. While one is unchanged, it is read that way again."""
        self.table = table
        self.protected: set[Path] = set()
        """Further files that the work came from, such as a project and its data."""
        self._saved = tuple(saved)
        self._others: dict[Input, tuple[object, Table]] = {}
        self._latest: dict[tuple[Step, ...], Table] = {}

    def after(self, steps: Sequence[Step], progress: Progress = QUIET) -> Table:
        """Return the table that these steps make. Those at the start that have not changed are not run again."""
        table, known, chain = self.table, self._latest, {}
        for done, step in enumerate(steps, 1):
            if (made := known.get(key := tuple(steps[:done]))) is None:
                progress.report("Running the data steps", (done - 1) / len(steps))
                made = replace(step.run(table, self.read, progress), before_steps=self.table)
                release_scratch_space()
            table = chain[key] = made
        if not chain.keys() <= known.keys():
            self._latest = chain
        return table

    def ready(self, steps: Sequence[Step]) -> Table | None:
        """Return what `after` would, if that takes no work."""
        return self._latest.get(tuple(steps)) if steps else self.table

    def read(self, file: Input, progress: Progress = QUIET) -> Table:
        """Return a table beside the main one. It is read again only once its file has changed."""
        stamp = file_stamp(Path(file.path)) if file.path else None
        if file in self._others and self._others[file][0] == stamp:
            return self._others[file][1]
        if file.path is None:
            raise Refusal(f"{file.name} was a DataFrame, which a project does not hold. Give that table again.")
        path, choices = Path(file.path), file.choices
        if (saved := self._as_saved(file)) and sha256_of(path, progress) == saved.sha256:
            choices = saved.choices
        try:
            self._others[file] = stamp, (table := read_beside(path, choices, self.table, progress))
        except Ambiguous as doubt:
            raise AmbiguousInput(file, doubt) from None
        return table

    def hold(self, table: Table) -> Input:
        """Return the input that stands for a table that came from no file."""
        self._others[file := Input(table.name, sha256=table.sha256)] = None, table
        return file

    def keep_only(self, files: Iterable[Input]) -> None:
        """Free the memory of the other files."""
        wanted = set(files)
        self._others = {file: held for file, held in list(self._others.items()) if file in wanted or not file.path}

    def as_read(self, recipe: Recipe) -> tuple[Input, ...]:
        """Return the Recipe's other files with their hashes and settled choices, as far as they have been read."""
        known = {file: Input.of(table) for file, (_, table) in list(self._others.items())}
        return tuple(filter(None, (known.get(file) or self._as_saved(file) for file in recipe.files)))

    def paths(self, recipe: Recipe) -> list[Path]:
        """Return every input. None of them is ever overwritten."""
        others = (Path(file.path) for file in (*recipe.files, *list(self._others)) if file.path)
        return [*filter(None, [self.table.path]), *others, *self.protected]

    def _as_saved(self, file: Input) -> Input | None:
        """None where it is unclear which is meant, as among several sheets of one workbook."""
        found = {saved for saved in self._saved if saved.path == file.path and _agree(file, saved)}
        return found.pop() if len(found) == 1 else None


def file_stamp(path: Path) -> tuple[int, int] | None:
    """Return what differs once the file has been written again, or None if there is no such file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


def _agree(file: Input, saved: Input) -> bool:
    """Whether the user's own choices are among those that were saved."""
    return all(held in (s.default, getattr(saved.choices, s.field)) for s, held in values_of(file.choices))
