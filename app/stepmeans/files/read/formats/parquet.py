"""Reading Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import as_text, from_numpy, string, to_numpy
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files import limits
from stepmeans.files.parallel import in_order
from stepmeans.files.read.grid import PREVIEW_ROWS, Grid, GridColumn


def read_parquet(path: Path, choices: ImportChoices, progress: Progress, preview: bool = False) -> Grid:
    try:
        with path.open("rb") as stream, pq.ParquetFile(stream) as file:
            count, schema = file.metadata.num_rows, file.schema_arrow
            limits.check_shape(count, len(schema))
            # A cell is held in its own type, as text and as a number.
            limits.check_memory(count * len(schema) * (limits.BYTES_PER_CELL + 16))
            batches, texts, done, size = [], [], 0, 0
            rows = PREVIEW_ROWS if preview else max(1000, min(65_536, 500_000 // max(1, len(schema))))
            for batch, cells in in_order(_with_text, file.iter_batches(rows, use_threads=False)):
                batches.append(batch)
                texts.append(cells)
                done, size = done + len(batch), size + batch.nbytes + sum(column.nbytes for column in cells)
                progress.report("Reading", done / count)
                if preview:
                    break
                if len(batches) % 16 == 1:
                    limits.check_memory(size * (count / done - 1))
    except (MemoryError, Refusal):
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Refusal(f"The Parquet file is damaged or incomplete ({error}). Export it again.") from error
    if not batches:
        return Grid([], choices)
    columns = []
    for name, stored, chunks in zip(
        schema.names, pa.Table.from_batches(batches).columns, zip(*texts, strict=True), strict=True
    ):
        progress.check()
        text = pa.chunked_array(chunks)
        # pandas saves its row numbers under this name.
        heading = "" if name == "__index_level_0__" else name
        columns.append(GridColumn(heading, text, _numbers(stored, text), stored))
    columns.sort(key=lambda column: bool(column.heading))
    return Grid(columns, choices, typed=True, complete=done == count)


def _with_text(batch: pa.RecordBatch) -> tuple[pa.RecordBatch, list[pa.Array]]:
    return batch, [as_text(column) for column in batch.columns]


def _numbers(stored: pa.ChunkedArray, cells: pa.ChunkedArray) -> Floats | None:
    kind = stored.type.value_type if pa.types.is_dictionary(stored.type) else stored.type
    if not (pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
        return None
    if pa.types.is_integer(kind) or pa.types.is_float64(kind):
        numbers = pc.cast(stored, pa.float64(), safe=False)
    else:
        # Through its text, a float32 0.1 stays 0.1 and does not become 0.10000000149.
        numbers = pc.cast(pc.if_else(pc.is_valid(stored), cells, string("nan")), pa.float64())
    values = to_numpy(pc.coalesce(numbers, from_numpy(np.array([np.nan]))[0]))
    return np.where(np.isfinite(values), values, np.nan)
