"""Reading Parquet."""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import cast_text, from_numpy
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files import limits
from stepmeans.files.read.errors import damage
from stepmeans.files.read.formats.typed import typed_column
from stepmeans.files.read.grid import PREVIEW_ROWS, Grid


@damage("The Parquet file is damaged or incomplete", "Export it again.")
def read_parquet(stream: IO[bytes], choices: ImportChoices, progress: Progress, preview: bool = False) -> Grid:
    # In nanoseconds, Spark's 9999-12-31 would overflow into another year.
    file = pq.ParquetFile(stream, coerce_int96_timestamp_unit=None if choices.released else "us")
    count, schema = file.metadata.num_rows, file.schema_arrow
    limits.check_shape(count, len(schema))
    top = next(file.iter_batches(PREVIEW_ROWS, use_threads=False), None)
    if top is None:
        return Grid([], choices)
    shown = len(top) if preview else count
    # A cell is held in its own type, and as text or as a number. A dictionary's texts are spelled out.
    tried = (typed_column("", pa.chunked_array([values])).text for values in top.columns)
    size = top.nbytes + sum(text.nbytes for text in tried if text is not None)
    limits.check_memory(shown * (size / len(top) + len(schema) * limits.BYTES_PER_CELL))
    columns = []
    for at, name in enumerate(schema.names):
        progress.report("Reading", at / len(schema))
        stored = pa.chunked_array([top[at]]) if preview else file.reader.read_column(at)
        # pandas saves its row numbers under this name.
        columns.append(typed_column("" if name == "__index_level_0__" else name, stored))
        if choices.released:  # Its levels were named by pyarrow's own text.
            columns[-1].text = pa.chunked_array([cast_text(chunk) for chunk in stored.chunks])
    # It saves a key that counts evenly as no more than its start and its step.
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] and not choices.released:
            keys = range(index["start"], index["stop"], index["step"])
            if len(keys) == count:
                stored = pa.chunked_array([from_numpy(keys.start + keys.step * np.arange(shown))])
                columns.insert(0, typed_column(str(index["name"]), stored))
    columns.sort(key=lambda column: bool(column.heading))
    return Grid(columns, choices, typed=True, complete=shown == count)
