"""Cells to numbers, many at a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats
from stepmeans.data.arrow import from_numpy, matches, strings, text_bytes, text_offsets, to_numpy
from stepmeans.files.read import cell_forms as forms

STRAY, ERROR, PERCENT, REINTERPRETED = 1, 2, 4, 8
"""A stray is neither a number nor a marker of a missing one."""


@dataclass(frozen=True, eq=False)
class Parsed:
    numbers: Floats
    """Finite, or NaN."""
    flags: NDArray[np.uint8]
    currencies: frozenset[str] = frozenset()


def parse_numbers(cells: pa.Array, decimal: str, missing: Sequence[str] = (), suffix: str = "") -> Parsed:
    """With a `suffix`, which is a pattern, the cells are read as a statistics office or an accountant means them."""
    numbers, flags = _cast_plain(cells, decimal), np.zeros(len(cells), np.uint8)
    currencies: frozenset[str] = frozenset()
    if not missing and np.isfinite(numbers).all():
        return Parsed(numbers, flags)
    numbers = numbers.copy()
    rest = np.flatnonzero(np.isnan(numbers) & (np.diff(text_offsets(cells)) > 0))
    if len(rest):
        encoded = pc.dictionary_encode(cells.take(from_numpy(rest)))
        distinct, which = _parse_written(encoded.dictionary, decimal, suffix), to_numpy(encoded.indices)
        numbers[rest], flags[rest], currencies = distinct.numbers[which], distinct.flags[which], distinct.currencies
    infinite = np.isinf(numbers)
    numbers[infinite], flags[infinite] = np.nan, ERROR
    if missing:
        markers = strings([marker.strip() for marker in missing])
        marked = to_numpy(pc.is_in(pc.utf8_trim(cells, forms.PADDING), markers))
        marked = marked | np.isin(numbers, _parse_written(markers, decimal, "").numbers)
        numbers[marked], flags[marked] = np.nan, 0
    return Parsed(numbers, flags, currencies)


def _cast_plain(cells: pa.Array, decimal: str) -> Floats:
    """The quick way, provided that every cell that ends in a digit is a plain number. NaN for the rest."""
    if decimal == ",":
        cells = _swap_marks(cells)
    offsets = text_offsets(cells)
    filled = offsets[1:] > offsets[:-1]
    if filled.all() and (numbers := _try_cast(cells)) is not None:
        return numbers
    if filled.any():
        last = np.frombuffer(cells.buffers()[2], np.uint8).take(offsets[1:] - 1, mode="clip")
        usable = (last - ord("0") < 10) & filled
        valid = pa.py_buffer(np.packbits(usable, bitorder="little"))
        masked = pa.Array.from_buffers(pa.string(), len(cells), [valid, pa.py_buffer(offsets), cells.buffers()[2]])
        if (numbers := _try_cast(masked)) is not None:
            return np.where(usable, numbers, np.nan)
    return np.full(len(cells), np.nan)


def _try_cast(cells: pa.Array) -> Floats | None:
    try:
        with suppress(pa.ArrowInvalid):
            if _only_digits(cells[:50]) and _only_digits(cells):  # Twice as quick, but it would accept 0x1F.
                return np.frombuffer(pc.cast(cells, pa.uint64()).buffers()[1], np.uint64, len(cells)).astype(np.float64)
        if len(cells) > 500:
            pc.cast(cells[:500], pa.float64())  # A cast is slow to fail on many cells.
        return np.frombuffer(pc.cast(cells, pa.float64()).buffers()[1], np.float64, len(cells))
    except pa.ArrowInvalid:
        return None


def _only_digits(cells: pa.Array) -> bool:
    data = np.frombuffer(text_bytes(cells), np.uint8)
    return bool(len(data)) and data.min() >= ord("0") and data.max() <= ord("9")


def _swap_marks(cells: pa.Array) -> pa.Array:
    offsets = text_offsets(cells)
    data = cells.buffers()[2][int(offsets[0]) : int(offsets[-1])].to_pybytes().translate(bytes.maketrans(b",.", b".,"))
    return pa.Array.from_buffers(
        pa.string(), len(cells), [None, pa.py_buffer(offsets - offsets[0]), pa.py_buffer(data)]
    )


def _parse_written(written: pa.Array, decimal: str, suffix: str) -> Parsed:
    cells = pc.utf8_trim(written, forms.PADDING)
    if matches(cells, f"[{''.join(forms.WIDE_CHARACTERS)}]").any():
        for wide, narrow in forms.WIDE_CHARACTERS.items():
            cells = pc.replace_substring(cells, wide, narrow)
    numbers = np.full(len(cells), np.nan)
    plain = matches(cells, forms.plain_number(decimal))
    numbers[plain] = _cast(cells.filter(from_numpy(plain)), decimal)
    # Excel's accounting format writes zero as a dash, beside the currency or padded with spaces.
    numbers[matches(cells, forms.ACCOUNTING_ZERO) | matches(written, "^ +- {2,}$")] = 0

    dressed = ~plain & matches(cells, forms.dressed_number(decimal))
    amounts = pc.replace_substring_regex(cells.filter(from_numpy(dressed)), f"([0-9])[{decimal}]--?", r"\1")
    signs = pc.extract_regex(amounts, f"(?P<sign>{forms.CURRENCY})").drop_null().field("sign").unique().to_pylist()
    bare = pc.replace_substring_regex(amounts, forms.CURRENCY, "") if signs else amounts
    digits = pc.replace_substring_regex(bare, f"[^0-9%{decimal}]+", "")
    # An exponent gives the double nearest to 27.5%, which dividing by 100 may miss.
    sizes = _cast(pc.replace_substring(digits, "%", "e-2"), decimal)
    numbers[dressed] = np.where(matches(amounts, "[-(]"), -sizes, sizes)

    flags = np.select(
        [~np.isnan(numbers), matches(cells, forms.ERROR), matches(cells, forms.MISSING)],
        [np.where(dressed & matches(cells, "%"), PERCENT, 0), ERROR, 0],
        STRAY,
    ).astype(np.uint8)
    if suffix:
        flags[matches(cells, f"{forms.WITHHELD}|^x$")] = 0
        nil = matches(cells, "(?i)^nil$")
        numbers[nil], flags[nil] = 0, REINTERPRETED
        if (strays := flags == STRAY).any():
            marked = cells.filter(from_numpy(strays))
            bare = _parse_written(pc.replace_substring_regex(marked, forms.followed_by(suffix), r"\1"), decimal, "")
            numbers[strays] = np.where(matches(marked, "C[Rr]$"), -bare.numbers, bare.numbers)
            flags[strays] = np.where(np.isnan(bare.numbers), STRAY, bare.flags | REINTERPRETED)
            signs += bare.currencies
    return Parsed(numbers, flags, frozenset(signs))


def _cast(cells: pa.Array, decimal: str) -> Floats:
    return to_numpy(pc.cast(pc.replace_substring(cells, decimal, "."), pa.float64()))
