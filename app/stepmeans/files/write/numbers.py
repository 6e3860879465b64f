"""Which cells of a column of numbers can go into a format with types as numbers, and lose nothing by it."""

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Floats, Mask
from stepmeans.data.arrow import blank, float_text, from_numpy, matches
from stepmeans.data.table import Column
from stepmeans.files.read.cell_forms import LETTERED_CODE
from stepmeans.files.read.number_parsing import parse_numbers
from stepmeans.files.write.batches import Outgoing

_CODE = rf"^ *0[0-9]+ *$|{LETTERED_CODE}"
_MANY_DIGITS = r"[1-9](?:[^0-9eE]?[0-9]){14,}[^0-9eE]?[1-9]|^[^0-9]*[0-9]{16,} *$"


def exact_numbers(table: Outgoing, column: Column, span: slice) -> tuple[Floats, Mask]:
    """Return the span's numbers as the file had them, and the cells that only their text keeps whole.

    A total, or a marker such as -999, is a number again here. 110+, 00731 and a number of twenty digits are text.
    """
    assert column.numbers is not None
    rows = table.source_rows(span)
    numbers = column.numbers[rows].copy()
    if column.text is None:
        return numbers, np.zeros(len(numbers), np.bool_)
    cells = table.text(column, span)
    again = np.isnan(numbers) & ~blank(cells)
    if len(column.reinterpreted):
        again |= np.isin(np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows, column.reinterpreted)
    if again.any():
        numbers[again] = parse_numbers(cells.filter(from_numpy(again)), table.decimal).numbers
    wordy = (again & np.isnan(numbers)) | matches(cells, _CODE)
    if (long := matches(cells, _MANY_DIGITS) & ~wordy).any():
        wordy[long] = _lose_digits(cells.filter(from_numpy(long)), numbers[long])
    return numbers, wordy


def _lose_digits(cells: pa.Array, numbers: Floats) -> list[bool]:
    """Programs print a float with up to 17 digits, which it keeps. A sheet would round a longer whole number."""
    shortest = float_text(numbers).to_pylist()
    return [
        abs(number) >= 1e15
        or _digits(cell) not in (_digits(text), _digits(f"{number:.17g}"), _digits(f"{number:.18e}"))
        for cell, text, number in zip(cells.to_pylist(), shortest, numbers.tolist(), strict=True)
    ]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text.lower().partition("e")[0])).strip("0")
