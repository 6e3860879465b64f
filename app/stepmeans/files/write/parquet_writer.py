"""Writing Parquet. A column that came with a type keeps it; any other is numeric if that loses no digit or word."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import blank, from_numpy, matches, whole
from stepmeans.data.table import Column
from stepmeans.files.read.cell_forms import ERROR, MISSING
from stepmeans.files.write.batches import Outgoing
from stepmeans.files.write.numbers import exact_numbers

_WHOLE = "^(?:0|-?[1-9][0-9]{0,17})$"


def write_parquet(path: Path, table: Outgoing, progress: Progress) -> None:
    types = [_type_for(table, column, progress) for column in table.originals]
    added = [_without_dictionary(values.type) for values in table.added.values()]
    schema = pa.schema(zip(table.names, types + added, strict=True))
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for span in table.spans(1_000_000, progress):
            arrays = [_original(table, column, kind, span) for column, kind in zip(table.originals, types, strict=True)]
            arrays += [whole(values[span]).cast(kind) for values, kind in zip(table.added.values(), added, strict=True)]
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))


def _without_dictionary(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _type_for(table: Outgoing, column: Column, progress: Progress) -> pa.DataType:
    if column.stored is not None:
        return column.stored.type
    if column.numbers is None or column.text is None:
        return pa.string() if column.numbers is None else pa.float64()
    integers = floats = True
    for span in table.spans(1_000_000, progress.muted()):
        cells = table.text(column, span)
        wordy = exact_numbers(table, column, span)[1]
        gaps, words = blank(cells), pc.utf8_trim_whitespace(cells.filter(from_numpy(wordy)))
        gaps[wordy] = matches(words, MISSING) & ~matches(words, f"{ERROR}|^nil$")  # Parquet's own NA is the null.
        integers = integers and bool((gaps | matches(cells, _WHOLE)).all())
        floats = floats and not (wordy & ~gaps).any()
        if not (integers or floats):
            return pa.string()
    return pa.int64() if integers else pa.float64()


def _original(table: Outgoing, column: Column, kind: pa.DataType, span: slice) -> pa.Array:
    if column.stored is not None:
        return table.pick(column.stored, span)
    if kind == pa.float64():
        numbers = exact_numbers(table, column, span)[0]
        return from_numpy(numbers, np.isnan(numbers))
    cells = table.text(column, span)
    if kind == pa.string():
        return cells
    return pc.if_else(from_numpy(matches(cells, _WHOLE)), cells, pa.nulls(len(cells), pa.string())).cast(kind)
