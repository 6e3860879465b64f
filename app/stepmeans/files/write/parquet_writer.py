"""Writing Parquet. A column from Parquet keeps its type; any other is numeric only if that loses none of its text."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import blank, from_numpy, matches, to_numpy, whole
from stepmeans.data.table import Column
from stepmeans.files.parallel import pieces
from stepmeans.files.write.batches import Outgoing


def write_parquet(path: Path, table: Outgoing, progress: Progress) -> None:
    types = [_type_for(column, progress) for column in table.originals]
    added = [_without_dictionary(values.type) for values in table.added.values()]
    schema = pa.schema(zip(table.names, types + added, strict=True))
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for span in table.spans(1_000_000, progress):
            arrays = [_original(table, column, kind, span) for column, kind in zip(table.originals, types, strict=True)]
            arrays += [whole(values[span]).cast(kind) for values, kind in zip(table.added.values(), added, strict=True)]
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))


def _without_dictionary(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _type_for(column: Column, progress: Progress) -> pa.DataType:
    if column.stored is not None:
        return column.stored.type
    if column.numbers is None:
        return pa.string()
    if column.text is None:
        return pa.float64()
    integers = floats = True
    for start, cells in pieces(column.cells):
        progress.check()
        empty = blank(cells)
        integers = integers and bool((empty | matches(cells, "^(?:0|-?[1-9][0-9]{0,17})$")).all())
        if floats and not (integers and np.nanmax(np.abs(column.numbers[start : start + len(cells)]), initial=0) < 1e9):
            shortest = pc.cast(from_numpy(column.numbers[start : start + len(cells)]), pa.string())
            other = from_numpy(~empty & ~to_numpy(pc.equal(shortest, cells)))
            # Programs differ over 10.0 and 1e-07, which nobody would call a loss.
            padded = matches(
                cells.filter(other), r"^-?(?:0|[1-9][0-9]{0,14})\.0$|^-?[1-9](?:\.[0-9]*[1-9])?e[+-][0-9]+$"
            )
            floats = bool(padded.all())
        if not (integers or floats):
            return pa.string()
    return pa.int64() if integers else pa.float64()


def _original(table: Outgoing, column: Column, kind: pa.DataType, span: slice) -> pa.Array:
    if column.stored is not None:
        return table.pick(column.stored, span)
    if column.text is None and column.numbers is not None:
        numbers = column.numbers[table.source_rows(span)]
        return from_numpy(numbers, np.isnan(numbers))
    cells = table.pick(column.cells, span)
    if kind == pa.string():
        return cells
    return pc.if_else(from_numpy(blank(cells)), pa.nulls(len(cells), pa.string()), cells).cast(kind)
