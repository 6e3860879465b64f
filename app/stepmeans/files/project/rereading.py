"""Reading another file the way a fitted one was read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.import_choices import UNCHOSEN, ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.data.table import Table, absent_columns
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import read_table, sha256_of

_LAYOUT = ("sheet", "separator", "header_row", "first_row")
_ADDING_UP = ("missing", "gaps", "as_written", "data_rows", "not_data_rows", "total_rows", "total_labels")


def read_like(
    path: Path,
    source: Input,
    needed: Mapping[str, str],
    own: ImportChoices = UNCHOSEN,
    progress: Progress = QUIET,
) -> Table:
    """The user's `own` choices come first.

    What cells mean carries over, such as -999 for a gap. The layout is the new file's own, unless the file is the
    fitted one, or only the fitted layout shows the features' columns. Which rows are data never carries over.
    """
    saved = source.choices
    if sha256_of(path, progress) == source.sha256:
        # Rows are pinned by their number, which another layout would give to other rows.
        moved = any(getattr(own, field) not in (None, getattr(saved, field)) for field in _LAYOUT)
        return read_table(path, _overruled(saved.unpinned() if moved else saved, own), progress)

    head, layout = _layout(path, saved, own, list(needed), progress)
    # A small batch with one stray cell would otherwise pass for text.
    numeric = [name for name, reading in needed.items() if reading == "number"]
    # And one whose zones are all 1 or NA would pass for numbers with gaps.
    worded = [name for name, reading in needed.items() if reading == "text"]
    typed = [head.column(name).name for name in (*own.as_numbers, *own.as_text)]

    def present(names: Sequence[str]) -> tuple[str, ...]:
        found = (head.column(name).name for name in names if not absent_columns([name], head))
        return tuple(name for name in dict.fromkeys(found) if name not in typed)

    doubtful = [name for name in present(numeric) if head.column(name).kind == "text"]
    layout = structs.replace(
        layout,
        as_numbers=own.as_numbers + present([*saved.as_numbers, *doubtful]),
        as_text=own.as_text + present([*saved.as_text, *worded]),
        as_written=own.as_written + present(saved.as_written),
        gaps=own.gaps + tuple(pair for pair in saved.gaps if head.has(pair.rpartition("=")[0])),
    )
    if own.decimal or head.choices.separator != saved.separator:
        return read_table(path, layout, progress)
    return _with_fitted_decimal(path, layout, source, present(numeric), progress)


def _layout(
    path: Path, saved: ImportChoices, own: ImportChoices, needed: Sequence[str], progress: Progress
) -> tuple[Table, ImportChoices]:
    """The first rows, and choices under which they have the needed columns if any do."""
    whole = saved.unpinned().but(decimal=None, as_numbers=(), as_text=(), as_written=(), gaps=())
    plain = whole.but(encoding=None, **dict.fromkeys(_LAYOUT))
    outcomes: list[tuple[Table, ImportChoices] | Refusal] = []
    for base in dict.fromkeys((structs.replace(plain, sheet=saved.sheet), plain, whole)):
        layout = _overruled(base, own)
        try:
            head = read_table(
                path, structs.replace(layout, decimal=own.decimal or saved.decimal), progress, preview=True
            )
        except Refusal as refusal:
            outcomes.append(refusal)
            continue
        if not absent_columns(needed, head):
            return head, layout
        outcomes.append((head, layout))
    for outcome in outcomes:
        if not isinstance(outcome, Refusal):
            return outcome
    raise next(outcome for outcome in outcomes if isinstance(outcome, Refusal))


def _with_fitted_decimal(
    path: Path, layout: ImportChoices, source: Input, names: Sequence[str], progress: Progress
) -> Table:
    """For a file with the fitted one's separator, and so most likely from the same system."""
    as_fitted = structs.replace(layout, decimal=source.choices.decimal)
    try:
        table = read_table(path, layout, progress)
    except Ambiguous as ambiguity:
        if ambiguity.choice != "decimal":
            raise
        table = read_table(path, as_fitted, progress)
        return replace(table, notes=(*table.notes, f"Read with the decimal mark of {source.name}."))
    if table.choices.decimal != source.choices.decimal:
        other = read_table(path, as_fitted, progress)
        for name in names:
            one, another = table.column(name).numbers, other.column(name).numbers
            if one is not None and another is not None and not np.array_equal(one, another, equal_nan=True):
                question = (
                    f"{path.name} seems to use another decimal mark than {source.name}, and “{name}” can be read "
                    "both ways. Which is it?"
                )
                raise Ambiguous(question, "decimal", "--decimal point or --decimal comma")
    return table


def _overruled(choices: ImportChoices, own: ImportChoices) -> ImportChoices:
    given = {name: value for name, value in structs.asdict(own).items() if value != getattr(UNCHOSEN, name)}
    added = {name: tuple(dict.fromkeys(getattr(choices, name) + getattr(own, name))) for name in _ADDING_UP}
    added["data_rows"] = tuple(
        row for row in added["data_rows"] if row in own.data_rows or row not in own.not_data_rows
    )
    return choices.but(**given | added)
