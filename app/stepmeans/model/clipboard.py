"""Cells for the clipboard, such that Excel takes numbers as numbers and text as text."""

import csv
import html
import io
from collections.abc import Sequence
from numbers import Integral

from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.files.write.formula_guard import guard_text

MOST_CELLS = 1_000_000


def as_text_and_html(
    columns: Sequence[ResultColumn], lines: Sequence[int], titles: bool, decimal: str
) -> tuple[str, str]:
    """Numbers go unrounded. Excel and Calc prefer the HTML, where each has its own text format to keep 00731."""
    rows = [[_cell(column, line, decimal) for column in columns] for line in lines]
    if titles:
        rows.insert(0, [(column.title, True) for column in columns])
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(
        [guard_text(cell) if is_text else cell for cell, is_text in r] for r in rows
    )
    tags = {True: "<td sdnum='1033;0;@' style='mso-number-format:\"\\@\"'>", False: "<td>"}
    markup = "".join(
        "<tr>"
        + "".join(f"{tags[is_text]}{html.escape(guard_text(cell) if is_text else cell)}</td>" for cell, is_text in r)
        + "</tr>"
        for r in rows
    )
    return text.getvalue(), f"<meta charset='utf-8'><table>{markup}</table>"


def _cell(column: ResultColumn, line: int, decimal: str) -> tuple[str, bool]:
    value = column.values[line]
    if column.numbers is not None and (read := float(column.numbers[line])) == read:
        return repr(read).removesuffix(".0").replace(".", decimal), False
    if isinstance(value, str):
        cluster = column.swatches[line] if line < len(column.swatches) else None
        is_number = column.written_numbers or (cluster is not None and value == str(cluster + 1))
        return value, not is_number or guard_text(value) != value
    if value is None or value != value:
        return "", False
    return (str(value) if isinstance(value, Integral) else repr(float(value)).replace(".", decimal)), False
