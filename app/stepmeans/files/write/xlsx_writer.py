"""Writing a table to a sheet. Numbers are numbers, formatted to look as they were written; all else is text."""

import datetime
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import matches, whole
from stepmeans.data.table import Column
from stepmeans.files.parallel import pieces
from stepmeans.files.read.cell_forms import CURRENCY, tidy
from stepmeans.files.write.batches import Outgoing
from stepmeans.files.write.xlsx_book import streamed_workbook, write_text

_SHAPE = str.maketrans("123456789", "000000000")
_ISO_DATE = re.compile(r"(?:19[0-9][1-9]|19[1-9]0|[2-9][0-9]{3})-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}:[0-9]{2})?")


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and a double may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def write_xlsx(path: Path, table: Outgoing, progress: Progress) -> None:
    with streamed_workbook(path, progress) as book:
        _fill(book, book.add_worksheet("Data"), table, progress)


def _fill(book: Any, sheet: Any, table: Outgoing, progress: Progress) -> None:
    style = cache(lambda code: book.add_format({"num_format": code}) if code else None)
    bold = book.add_format({"bold": True, "bottom": 1})
    for at, name in enumerate(table.names):
        sample = table.text(table.originals[at], slice(100)).to_pylist() if at < len(table.originals) else [" " * 10]
        sheet.set_column(at, at, min(40, max(len(name) + 2, *map(len, sample)) + 2))
        write_text(sheet, 0, at, name, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.row_count, len(table.names) - 1)
    numeric = [column.numbers is not None and not _is_code(column) for column in table.originals]
    for span in table.spans(5000, progress):
        columns = [
            _originals(table, column, span, as_numbers)
            for column, as_numbers in zip(table.originals, numeric, strict=True)
        ]
        columns += [_added(whole(values[span])) for values in table.added.values()]
        for row, cells in enumerate(zip(*columns, strict=True), span.start + 1):
            progress.check()
            for at, (value, code) in enumerate(cells):
                if isinstance(value, float):
                    sheet.write_number(row, at, _Exact(value), style(code))
                elif isinstance(value, datetime.datetime):
                    sheet.write_datetime(row, at, value, style(code))
                elif value:
                    write_text(sheet, row, at, value)


def _is_code(column: Column) -> bool:
    """Then the whole column is text, since a lookup fails on a mix of text and numbers."""
    unsafe = r"^(?:0[0-9]|[0-9]{16})|[^0-9]"
    if column.text is None:
        return False
    return bool(column.set_aside) and any(matches(cells, unsafe).mean() > 0.01 for _, cells in pieces(column.cells))


def _originals(table: Outgoing, column: Column, span: slice, as_numbers: bool) -> list[tuple[Any, str]]:
    texts = table.text(column, span).to_pylist()
    if column.kind == "date":
        return [_date(text) for text in texts]
    if column.numbers is None or not as_numbers:
        return [(text, "") for text in texts]
    numbers = column.numbers[table.source_rows(span)].tolist()
    return [_number(text, number) for text, number in zip(texts, numbers, strict=True)]


def _added(values: pa.Array) -> list[tuple[Any, str]]:
    return [
        (float(value) if type(value) in (int, float) else "" if value is None else str(value), "")
        for value in values.to_pylist()
    ]


def _date(text: str) -> tuple[Any, str]:
    if found := _ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(text), "yyyy-mm-dd hh:mm:ss" if found[1] else "yyyy-mm-dd"
    return text, ""


def _number(text: str, number: float) -> tuple[Any, str]:
    bare = tidy(text)
    if number != number or (bare.isdigit() and (len(bare) > 15 or (bare[0] == "0" and len(bare) > 1))):
        return text, ""
    # Whether the last mark is the decimal one shows in the value: 1.250 may have been read as 1250.
    integral = number % 1 == 0 and re.sub("[^0-9]", "", bare) == f"{abs(number):.0f}"
    return number, _number_format(bare.translate(_SHAPE), integral, bare.endswith("0"))


@cache
def _number_format(shape: str, integral: bool, ends_in_zero: bool) -> str:
    """The Excel format for text of this shape, such as $0,000.00. "" where the general one shows the same."""
    if re.fullmatch(r"-?0{1,11}|[+-]?[0.,]+[eE][+-]?0+", shape):
        return ""
    found = re.search(r"[.,]?0(?:[0.,'’\s]*0)?", shape)
    if not found:
        return ""
    digits, before, after = found[0], shape[: found.start()], shape[found.end() :]
    fraction = None if integral else re.search(r"[.,](0+)$", digits)
    grouped = bool((digits[: fraction.start()] if fraction else digits).strip("0"))
    if fraction and not (grouped or ends_in_zero or before.strip("-") or after):
        return ""
    code = ("#,##0" if grouped else "0") + (f".{fraction[1][:30]}" if fraction else "") + ("%" if "%" in after else "")
    if sign := re.search(rf"{CURRENCY}\s?", before):
        code = f'"{sign[0]}"{code}'
    elif sign := re.search(rf"\s?{CURRENCY}", after):
        code = f'{code}"{sign[0]}"'
    return f"{code};({code})" if "(" in before else code
