"""Writing a table to a sheet. Numbers, dates and truths keep their type, in a format like their text."""

import datetime
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rustpy_xlsxwriter import Format, write_worksheet

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import matches, to_numpy, whole
from stepmeans.data.table import Column
from stepmeans.files.parallel import cancelable, pieces
from stepmeans.files.read.cell_forms import CURRENCY, tidy
from stepmeans.files.write.batches import Outgoing
from stepmeans.files.write.numbers import exact_numbers
from stepmeans.files.write.xlsx_book import LONGEST_TEXT, check_length

_SAMPLE = slice(0, 1000)
_SHAPE = str.maketrans("123456789", "000000000")
_ISO_DATE = re.compile(
    r"(?:19[0-9][1-9]|19[1-9]0|[2-9][0-9]{3})-[0-9]{2}-[0-9]{2}"
    r"(?:[ T][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6}0*)?)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?)?"
)
_DAY_ZERO = datetime.datetime(1899, 12, 30)


def write_xlsx(path: Path, table: Outgoing, progress: Progress) -> None:
    """The library's last step cannot be interrupted, so it works in memory, where a cancel can leave it behind."""
    widths, formats, book = [], {}, io.BytesIO()
    for at, name in enumerate(table.names):
        check_length(name, 0)
        sample = table.text(table.originals[at], _SAMPLE).to_pylist() if at < len(table.originals) else [" " * 10]
        widths.append(min(40, max([len(name) + 2, *map(len, sample)]) + 2))
        if at < len(table.originals) and (code := _format_of(table, table.originals[at], sample)):
            formats[name] = Format().set_num_format(code)
    header = Format().set_bold().set_border_bottom("thin")
    look: dict[str, Any] = {"header_format": header, "column_widths": widths, "column_formats": formats}
    try:
        cancelable(
            lambda: write_worksheet(_rows(table, progress), book, "Data", freeze_row=1, autofilter=True, **look),
            progress,
        )
    except RuntimeError as error:  # The library panics where it cannot use the system's temporary folder.
        raise OSError(f"the system's temporary folder is full or cannot be used ({error})") from error
    path.write_bytes(book.getbuffer())


def _rows(table: Outgoing, progress: Progress) -> Iterator[dict[str, Any]]:
    names = table.names
    kinds = [_kind_of(column) for column in table.originals]
    for span in table.spans(30_000, progress):
        columns = [_cells(table, column, kind, span) for column, kind in zip(table.originals, kinds, strict=True)]
        columns += [_checked(whole(values[span]), span) for values in table.added.values()]
        yield from (dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True))
    if not table.row_count:
        yield dict.fromkeys(names)
    progress.report("Compressing")


def _kind_of(column: Column) -> str:
    """A column of codes is text throughout, since a lookup fails on a mix of text and numbers."""
    if column.text is None:
        return "number"
    if column.kind == "text" and all(matches(cells, "(?i)^(?:true|false|)$").all() for _, cells in pieces(column.text)):
        return "truth"
    unsafe = r"^(?:0[0-9]|[0-9]{16})|[0-9][^0-9]*[A-Za-z]|^[^-0-9]"
    if (
        column.kind == "number"
        and column.set_aside
        and any(matches(cells, unsafe).mean() > 0.01 for _, cells in pieces(column.text))
    ):
        return "text"
    return column.kind


def _cells(table: Outgoing, column: Column, kind: str, span: slice) -> list[Any]:
    if kind == "number":
        numbers, wordy = exact_numbers(table, column, span)
        cells = numbers.tolist()  # The library leaves a NaN blank.
        if wordy.any():
            texts = _checked(table.text(column, span), span)
            return [text if keep else number for text, keep, number in zip(texts, wordy, cells, strict=True)]
        return cells
    texts = _checked(table.text(column, span), span)
    if kind == "truth":
        return [text.lower() == "true" if text else None for text in texts]
    return [_day_count(text) for text in texts] if kind == "date" else texts


def _checked(values: pa.Array, span: slice) -> list[Any]:
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    if pa.types.is_string(values.type):
        for row in np.flatnonzero(to_numpy(pc.utf8_length(values).drop_null()) > LONGEST_TEXT):
            check_length(values.drop_null()[row].as_py(), span.start + int(row) + 1)
    return values.to_pylist()


def _day_count(text: str) -> float | str:
    """A sheet knows no time zones, so it gets the time that the clock showed."""
    if _ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            return (datetime.datetime.fromisoformat(text).replace(tzinfo=None) - _DAY_ZERO) / datetime.timedelta(1)
    return text


def _format_of(table: Outgoing, column: Column, sample: list[str]) -> str:
    """Return the one Excel format for a column, or "" for the general one."""
    if column.kind == "date":
        timed = matches(column.cells, ":").any()
        return "yyyy-mm-dd" if not timed else "yyyy-mm-dd hh:mm:ss" + (".000" if "." in "".join(sample) else "")
    if column.numbers is None or column.percent_format:
        return column.percent_format
    pairs = zip(map(tidy, sample), column.numbers[table.source_rows(_SAMPLE)].tolist(), strict=True)
    looks = [_look(text, number) for text, number in pairs if number == number]
    if not looks or len(signs := {sign for sign, *_ in looks if sign}) > 1 or "e" in signs:
        return ""
    places, grouped, bracketed = map(max, list(zip(*looks, strict=True))[1:])
    ragged = len({look[1] for look in looks}) > 1
    padded = places > 0 and not ragged and any(tidy(text).endswith("0") for text in sample)
    if not (signs or grouped or bracketed or padded):
        return "0" if places == 0 and any(11 < len(text) < 17 for text in sample) else ""
    code = min(signs, default="{}").format(
        ("#,##0" if grouped else "0") + ("." + "0" * min(places, 30) if places else "")
    )
    return f"{code};({code})" if bracketed else code


def _look(text: str, number: float) -> tuple[str, int, bool, bool]:
    """How a number was written: what surrounds it, its decimal places, and whether it has groups and brackets."""
    shape = text.translate(_SHAPE)
    found = re.search(r"[.,]?0(?:[0.,'’\s]*0)?", shape)
    if not found or re.search("0[eE][+-]?0", shape):
        return "e" if found else "", 0, False, False
    digits, before, after = found[0], shape[: found.start()], shape[found.end() :]
    # Whether the last mark is the decimal one shows in the value: 1.250 may have been read as 1250.
    integral = number % 1 == 0 and re.sub("[^0-9]", "", text) == f"{abs(number):.0f}"
    fraction = None if integral else re.search(r"[.,](0+)$", digits)
    sign = "{}%" if "%" in after else ""
    if currency := re.search(rf"{CURRENCY}\s?", before):
        sign = f'"{currency[0]}"{{}}'
    elif currency := re.search(rf"\s?{CURRENCY}", after):
        sign = f'{{}}"{currency[0]}"'
    grouped = bool((digits[: fraction.start()] if fraction else digits).strip("0"))
    return sign, len(fraction[1]) if fraction else 0, grouped, "(" in before
