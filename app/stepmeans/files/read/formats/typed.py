"""Columns that come with a type, as from Parquet or a DataFrame, and the text that stands for their values."""

import datetime
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.data.arrow import as_text, from_numpy, matches, strings, to_numpy
from stepmeans.files.read.grid import GridColumn

if TYPE_CHECKING:
    import pandas as pd


def typed_column(heading: str, stored: pa.ChunkedArray) -> GridColumn:
    """Numbers get no text of their own where a float gives it back, which saves most of the time and memory."""
    if pa.types.is_string_view(stored.type) or pa.types.is_binary_view(stored.type):  # Few kernels take views.
        stored = stored.cast(pa.string() if pa.types.is_string_view(stored.type) else pa.binary())
    plain = stored.cast(stored.type.value_type) if pa.types.is_dictionary(stored.type) else stored
    kind = plain.type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
        return GridColumn(heading, _text(plain), stored=stored)
    # Through its text, a float32 0.1 stays 0.1 and does not become 0.10000000149.
    exact = plain if pa.types.is_integer(kind) or pa.types.is_float64(kind) else plain.cast(pa.string())
    values = to_numpy(pc.coalesce(exact.cast(pa.float64(), safe=False), from_numpy(np.array([np.nan]))[0]))
    largest = np.fmax.reduce(np.abs(values), initial=0)
    if pa.types.is_decimal(kind) or largest >= (1e15 if pa.types.is_integer(kind) else np.inf):
        return GridColumn(heading, _text(plain), np.where(np.isinf(values), np.nan, values), stored)
    if pa.types.is_float64(stored.type):  # One copy serves as both.
        stored = pa.chunked_array([from_numpy(values, to_numpy(stored.is_null()) if stored.null_count else None)])
    return GridColumn(heading, None, values, stored)


def frame_column(heading: str, series: "pd.Series") -> GridColumn:
    try:
        values = pa.array(series.copy(), from_pandas=True)
        kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
        if isinstance(kind, pa.BaseExtensionType):  # Periods and intervals.
            values = pa.array(series.astype(str), from_pandas=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        cells = series.astype(object).where(series.notna(), None)
        return mixed_column(heading, [cell.item() if isinstance(cell, np.number) else cell for cell in cells])
    column = typed_column(heading, values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))
    if pa.types.is_boolean(values.type):
        column.text = pc.utf8_capitalize(column.text)
    return column


def mixed_column(heading: str, cells: Sequence[Any]) -> GridColumn:
    """Python values of any types, as a sheet has them."""
    numbers = np.array([cell if type(cell) is float or _is_whole(cell) else np.nan for cell in cells], float)
    text = pa.chunked_array([strings([cell_text(cell) for cell in cells])])
    return GridColumn(heading, text, np.where(np.isinf(numbers), np.nan, numbers))


def cell_text(value: Any) -> str:
    match value:
        case str():
            return value
        case float():
            text = repr(value).removesuffix(".0")
            return f"{Decimal(text):f}" if 1e16 <= value < 1e22 else text
        case bool():
            return str(value).upper()
        case datetime.datetime() if value.time() == datetime.time():
            return str(value.date())
    return "" if value is None else str(value)


def _is_whole(cell: Any) -> bool:
    return type(cell) is int and cell.bit_length() < 1000


def _text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_duration(values.type):
        return pa.chunked_array([strings(values.to_pandas().astype(str).fillna("").tolist())])
    text = pa.chunked_array([as_text(chunk) for chunk in values.chunks], pa.string())
    if pa.types.is_timestamp(values.type) or pa.types.is_time(values.type):
        text = pc.replace_substring_regex(text, r"\.0+($|[Z+-])", r"\1")
        return pc.replace_substring(text, " 00:00:00", "") if matches(text, "^$| 00:00:00$").all() else text
    if pa.types.is_decimal(values.type) and matches(text, "E").any():
        return pa.chunked_array([strings([cell and f"{Decimal(cell):f}" for cell in text.to_pylist()])])
    return text
