"""Whether 1.250 is one and a quarter or twelve hundred and fifty: settled by the column, the file or the user."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import from_numpy, holds_any, matches
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.parallel import pieces
from stepmeans.files.read.cell_forms import is_number, tidy, without
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.grid import GridColumn
from stepmeans.files.wording import listed, quoted

_MARK_NAMES = {".": "point", ",": "comma"}
_EITHER_WAY = r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*$"
_BEYOND_DOUBT = re.compile(r"-?[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_MARKED = re.compile("[0-9][.,]|[.,][0-9]")


@dataclass
class Evidence:
    """What the cells of one column say."""

    votes: Counter[str] = field(default_factory=Counter)
    """Cells that are a number under one decimal mark only."""
    undecided: list[str] = field(default_factory=list)
    """Cells that are a different number under each."""
    amounts: bool = True
    """False for months such as 01.2024 and codes such as 47.11, whose point says nothing of the other columns."""

    @property
    def decimal(self) -> str | None:
        return max(".,", key=self.votes.__getitem__) if self.votes else None

    def hear(self, cells: list[str], suffix: str) -> None:
        if all(map(_BEYOND_DOUBT.fullmatch, cells)):  # By far the most common case.
            self.votes += Counter({".": "".join(cells).count(".")})
            return
        for cell in (tidy(without(suffix, cell)) for cell in cells):
            if not _MARKED.search(cell):
                continue
            if _BEYOND_DOUBT.fullmatch(cell):
                self.votes["."] += 1
            elif len(fitting := [decimal for decimal in ".," if is_number(cell, decimal)]) == 1:
                self.votes[fitting[0]] += 1
            elif fitting and re.match(_EITHER_WAY, cell):
                self.undecided.append(cell)


def gather_evidence(column: GridColumn, progress: Progress) -> Evidence:
    """Hear the sample, and then as much of the column as it takes to find cells that decide."""
    evidence, sample, suffix = Evidence(), column.sample, column.suffix
    if column.text is None or column.labeled:
        return evidence
    if column.values is None:
        evidence.hear(sample, suffix)
        if len(sample) == len(column.cells):
            return evidence
    for start, cells in pieces(column.cells):
        if evidence.votes.total() >= 10:
            break
        progress.check()
        if column.values is not None:
            cells = cells.filter(from_numpy(np.isnan(column.values[start : start + len(cells)])))
        if holds_any(cells, ".,"):
            either = matches(cells, _EITHER_WAY)
            evidence.hear(cells.filter(from_numpy(either))[:100].to_pylist(), suffix)
            evidence.hear(cells.filter(from_numpy(~either & matches(cells, "[.,]")))[:100].to_pylist(), suffix)
    return evidence


def settle_decimals(evidence: Mapping[str, Evidence], choices: ImportChoices) -> tuple[str, dict[str, str], list[str]]:
    """Return the file's decimal mark, each column's, and notes."""
    shown = Counter(heard.decimal for heard in evidence.values() if heard.decimal and heard.amounts)
    usual = ",." if choices.separator == ";" else ".,"
    # What is no amount still decides where nothing is in doubt, since the export needs a mark.
    spoken = shown or Counter(heard.decimal for heard in evidence.values() if heard.decimal)
    overall = choices.decimal or max(usual, key=lambda mark: spoken[mark])
    marks, assumed = {}, []
    for name, heard in evidence.items():
        marks[name] = overall
        if heard.decimal and (heard.decimal == overall or heard.votes[heard.decimal] >= len(heard.undecided)):
            marks[name] = heard.decimal
        elif heard.undecided and not choices.decimal:
            if heard.decimal or len(shown) > 1 or not (shown or _separator_decides(choices.separator, heard)):
                raise _question(name, heard.undecided[0])
            if not shown or overall not in heard.undecided[0]:
                assumed.append(f"{quoted(heard.undecided[0])} in {name}")
    notes = []
    if overall == "," and shown[","]:
        notes.append("Numbers were read with a decimal comma.")
    if assumed:
        notes.append(f"The decimal mark was taken to be the {_MARK_NAMES[overall]}, which decides {listed(assumed)}.")
    if others := [name for name, mark in marks.items() if mark != overall]:
        notes.append(f"The decimal mark is the {_MARK_NAMES[marks[others[0]]]} in {listed(others)}.")
    return overall, marks, notes


def _separator_decides(separator: str | None, heard: Evidence) -> bool:
    """Commas between cells go with decimal points. So does a lone column, unless 1.200 hints at thousands."""
    if separator in ("", " "):
        return not any(re.search(r",|0$", cell) for cell in heard.undecided)
    return separator == ","


def _question(name: str, cell: str) -> Ambiguous:
    mark = "," if "," in cell else "."
    return Ambiguous(
        f"{quoted(cell)} in the column {quoted(name)} is ambiguous: its {_MARK_NAMES[mark]} could be the decimal mark "
        "or a thousands mark, and the file does not settle which.",
        "decimal",
        "--decimal point or --decimal comma",
    )
