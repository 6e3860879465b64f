"""From a grid of cells to named columns of numbers, dates and text."""

import dataclasses
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc
from msgspec.structs import replace

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data import words
from stepmeans.data.arrow import blank, matches, strings, take, to_numpy
from stepmeans.data.column_reasons import ColumnReason
from stepmeans.data.names import match_name, unique_names
from stepmeans.data.status import RowCode, RowStatus
from stepmeans.data.table import Column, ColumnKind, Table
from stepmeans.files.parallel import in_order, pieces
from stepmeans.files.read.cell_forms import ERROR, PADDING, form_of, units_of
from stepmeans.files.read.decimal_marks import gather_evidence, settle_decimals
from stepmeans.files.read.grid import Grid, GridColumn
from stepmeans.files.read.identifiers import earlier_results, reason_to_set_aside
from stepmeans.files.read.number_parsing import parse_numbers
from stepmeans.files.read.totals import counts_twice, find_totals
from stepmeans.files.wording import listed, quoted


@dataclass(eq=False)
class _Draft:
    name: str
    source: GridColumn
    sample: list[str]
    kind: ColumnKind
    forced: bool = False
    numbers: Floats = field(default_factory=lambda: np.empty(0))
    strays: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    currencies: frozenset[str] = frozenset()
    errors: Indices = field(default_factory=lambda: np.empty(0, np.int64))


def interpret(grid: Grid, title: str, progress: Progress) -> Table:
    notes = list(grid.notes)
    drafts = _draft(grid, _name_columns(grid, notes), title, progress)
    numeric = [draft for draft in drafts if draft.kind == "number"]
    heard = in_order(lambda draft: (draft.name, gather_evidence(draft.source, draft.sample, progress)), numeric)
    decimal, marks, remarks = settle_decimals(dict(heard), grid.choices)
    notes += remarks
    parsing = in_order(lambda draft: _parse(draft, marks[draft.name], grid.choices.missing, progress), numeric)
    for done, _ in enumerate(parsing, 1):
        progress.report("Reading numbers", done / len(numeric))

    not_data = dict.fromkeys(_repeated_headers(numeric), RowCode.REPEATED_HEADER)
    if not grid.choices.keep_totals:
        texts = [draft.source.cells for draft in drafts if draft.kind != "number" or len(draft.strays)]
        amounts = [draft.numbers for draft in numeric]
        totals = find_totals(texts, amounts, progress)
        not_data |= dict.fromkeys(totals, RowCode.TOTAL)
        if counts_twice(totals, amounts):
            notes.append(
                "The rows add up to a multiple of their total, so some seem to be subtotals, and these count as data. "
                "In a pivot table, switch the subtotals off."
            )
    status = RowStatus.in_use(grid.row_count)
    for code in dict.fromkeys(not_data.values()):
        status = status.marked(np.array([row for row, why in not_data.items() if why == code]), code)
        rows = [f"{row + 1:,}" for row, why in not_data.items() if why == code]
        subject = f"Row {rows[0]} is a {code}" if len(rows) == 1 else f"Rows {listed(rows)} are {code}s"
        notes.append(f"{subject}, not data.")

    skipped = np.fromiter(not_data, np.int64, len(not_data))
    for draft in numeric:
        progress.check()
        _confirm_kind(draft, skipped, notes)
    alone = sum(draft.kind == "number" for draft in drafts) == 1
    unnamed = grid.choices.header_row != 0 and not grid.columns[0].heading.strip()
    results = earlier_results([draft.name for draft in drafts])
    columns = []
    for draft in drafts:
        progress.check()
        reason = None
        if draft.kind == "number" and not draft.forced:
            if draft.name in results:
                reason = ColumnReason.EARLIER_RESULT
            elif grid.choices.header_row != 0 and _is_jotting(draft):
                reason = ColumnReason.BESIDE_THE_TABLE
            else:
                reason = reason_to_set_aside(
                    draft.name, draft.source, draft.numbers, unnamed=unnamed and draft is drafts[0], alone=alone
                )
        columns.append(_finish(draft, reason, notes))
    choices = replace(grid.choices, decimal=decimal)
    style = grid.style
    if style:
        names = {draft.source.place: draft.name for draft in drafts}
        style = dataclasses.replace(style, columns=tuple(map(names.get, range(len(style.columns)))))
    return Table(title, tuple(columns), status, choices=choices, notes=tuple(notes), sheets=grid.sheets, style=style)


def _is_jotting(draft: _Draft) -> bool:
    """A few figures worked out next to the table. As a feature, they would leave most rows out."""
    return not draft.source.heading.strip() and bool(np.isnan(draft.numbers).mean() > 0.5)


def _name_columns(grid: Grid, notes: list[str]) -> list[str]:
    headings = [" ".join(column.heading.replace("\ufeff", "").split()) for column in grid.columns]
    filled = [heading or f"Column {place}" for place, heading in enumerate(headings, 1)]
    # X and x may both be names, so only exact repeats are renamed.
    first = {name: place for place, name in reversed(list(enumerate(filled)))}
    renamed = iter(unique_names((name for place, name in enumerate(filled) if first[name] != place), first))
    names = [name if first[name] == place else next(renamed) for place, name in enumerate(filled)]
    changed = [quoted(name) for name, heading in zip(names, headings, strict=True) if name != heading]
    if changed and any(headings):
        notes.append(f"Columns with a blank or repeated name were named {listed(changed)}.")
    return names


def _draft(grid: Grid, names: list[str], title: str, progress: Progress) -> list[_Draft]:
    """Guess each column's kind from a sample. The guess leans to numbers, which are checked in full later."""
    forced: dict[str, ColumnKind] = {match_name(name, names, title): "number" for name in grid.choices.as_numbers}
    for name in grid.choices.as_text:
        if forced.setdefault(match_name(name, names, title), "text") != "text":
            raise Refusal(f"{quoted(name)} cannot be read both as numbers and as text. Choose one.")
    size = 200 if len(names) < 200 else 40
    rows = np.arange(min(size, grid.row_count))
    if grid.row_count > size:
        rows = rows * (grid.row_count - 1) // (size - 1)
    drafts = []
    for name, source in zip(names, grid.columns, strict=True):
        progress.check()
        sample = source.take(rows).to_pylist()
        forms = Counter(form_of(cell) for cell in sample if cell.strip() not in grid.choices.missing)
        kind: ColumnKind = "number"
        if forms["date"] > forms["word"] + forms["number"]:
            kind = "date"
        elif forms["word"] > 2 * forms["number"] + 5:
            kind = "text"
        drafts.append(_Draft(name, source, sample, forced.get(name, kind), name in forced))
    return drafts


def _parse(draft: _Draft, decimal: str, missing: tuple[str, ...], progress: Progress) -> None:
    count, stored = len(draft.source), draft.source.values
    if draft.source.text is None and stored is not None:
        marked = np.isin(stored, parse_numbers(strings(missing), ".").numbers) if missing else np.zeros(0, np.bool_)
        draft.numbers = stored
        _blank(draft, np.flatnonzero(marked))
        return
    numbers = np.empty(count) if stored is None else stored
    stray, percent = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    for start, cells in pieces(draft.source.cells):
        progress.check()
        span = slice(start, start + len(cells))
        if stored is not None and not missing and not np.isnan(stored[span]).any():
            continue
        parsed = parse_numbers(cells, decimal, missing)
        if stored is None:
            numbers[span], stray[span] = parsed.numbers, parsed.stray
        else:
            unread, marked = np.isnan(stored[span]), np.isnan(parsed.numbers) & ~parsed.stray
            np.copyto(numbers[span], parsed.numbers, where=unread | marked)
            stray[span] = parsed.stray & unread
        percent[span] = parsed.percent
        draft.currencies |= parsed.currencies
    if percent.any():
        # Beside 5%, a bare 0.07 is plain enough, but a bare 7 may or may not lack its sign.
        bare = ~percent & (np.abs(numbers) > 1)
        odd = bare if bare.sum() <= percent.sum() else percent
        numbers[odd], stray[odd] = np.nan, True
    draft.numbers, draft.strays = numbers, np.flatnonzero(stray)
    gaps = np.flatnonzero(np.isnan(numbers) & ~stray)
    cells = pc.utf8_trim(draft.source.take(gaps), PADDING)
    draft.errors = gaps[matches(cells, ERROR) & ~to_numpy(pc.is_in(cells, strings(missing)))]


def _blank(draft: _Draft, rows: Indices) -> None:
    """The cells keep their text, and the file's own values are not written to."""
    if len(rows):
        draft.source.text, draft.numbers = draft.source.cells, draft.numbers.copy()
        draft.numbers[rows] = np.nan


def _repeated_headers(numeric: list[_Draft]) -> list[int]:
    """Where files were joined end to end, every column of numbers holds its own name again."""
    rows = None
    for draft in numeric:
        if form_of(draft.source.heading) == "word" and len(draft.strays) < len(draft.numbers):
            candidates = draft.strays[:10_000] if rows is None else rows
            texts = draft.source.take(candidates).to_pylist()
            rows = candidates[[text.strip("\ufeff ") == draft.source.heading.strip() for text in texts]]
    return [] if rows is None else rows.tolist()


def _confirm_kind(draft: _Draft, skipped: Indices, notes: list[str]) -> None:
    _blank(draft, skipped)
    if len(skipped):
        draft.strays = draft.strays[~np.isin(draft.strays, skipped, kind="table")]
        draft.errors = np.setdiff1d(draft.errors, skipped)
    good, bad = len(draft.numbers) - np.count_nonzero(np.isnan(draft.numbers)), len(draft.strays)
    if draft.forced or (good > bad and bad <= max(3, (good + bad) / 5)):
        return
    draft.kind = "empty" if not bad and blank(draft.source.cells).all() else "text"
    if good >= bad > 0:
        notes.append(
            f"{draft.name} was read as text, since {words.count(bad, 'cell')} of {good + bad:,} hold no number: "
            f"{_name_strays(draft)}. To use its numbers, read it as numbers (--as-numbers)."
        )


def _name_strays(draft: _Draft) -> str:
    rows = draft.strays[:5]
    texts = take(draft.source.cells, rows).to_pylist()
    return listed(
        [f"{quoted(text)} in row {row + 1:,}" for text, row in zip(texts, rows, strict=True)], len(draft.strays)
    )


def _finish(draft: _Draft, reason: ColumnReason | None, notes: list[str]) -> Column:
    cells, stored = draft.source.text, draft.source.stored
    if draft.kind == "text" and not draft.forced and (units := units_of(draft.sample)):
        notes.append(
            f"{draft.name} was read as text, since its numbers are followed by {listed(list(map(quoted, units)))}. "
            "To use them as numbers, move the unit into the column's name."
        )
    if draft.kind != "number":
        return Column(draft.name, draft.kind, draft.source.cells, stored=stored, unreadable=draft.errors)
    if len(draft.strays) and not reason:
        notes.append(f"In {draft.name}, what is not a number like the rest counts as missing: {_name_strays(draft)}.")
    if len(draft.currencies) > 1:
        notes.append(f"{draft.name} mixes currencies ({listed(sorted(draft.currencies))}). Nothing was converted.")
    return Column(draft.name, "number", cells, draft.numbers, reason, stored, np.union1d(draft.strays, draft.errors))
