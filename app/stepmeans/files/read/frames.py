"""A pandas DataFrame in, a Table out."""

import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow.compute as pc

from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.arrow import text_bytes, to_numpy
from stepmeans.data.import_choices import UNCHOSEN, ImportChoices
from stepmeans.data.table import Table
from stepmeans.files import limits
from stepmeans.files.parallel import in_order
from stepmeans.files.read.formats.typed import frame_column
from stepmeans.files.read.grid import Grid, GridColumn
from stepmeans.files.read.tables import table_of

if TYPE_CHECKING:
    import pandas as pd


def read_frame(frame: "pd.DataFrame", choices: ImportChoices = UNCHOSEN, progress: Progress = QUIET) -> Table:
    """The index is ignored, and the Table shares no memory that the caller could change."""
    choices.check()
    limits.check_shape(*frame.shape)
    named = [(_heading(label), series) for label, series in frame.items()]
    columns: list[GridColumn] = []
    digest = hashlib.sha256()
    for column, fingerprint in in_order(lambda pair: _hashed(frame_column(*pair)), named):
        progress.report("Reading", len(columns) / len(named))
        columns.append(column)
        digest.update(fingerprint)
    return replace(table_of(Grid(columns, choices, typed=True), "DataFrame", progress), sha256=digest.hexdigest())


def _heading(label: Any) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(str(part) for part in parts if part is not None).strip()


def _hashed(column: GridColumn) -> tuple[GridColumn, bytes]:
    digest = hashlib.sha256(ascii(column.heading).encode())
    if column.text is None:
        assert column.values is not None
        gaps = np.isnan(column.values)  # A NaN has many bit patterns.
        digest.update(np.where(gaps, np.inf, column.values).data if gaps.any() else column.values.data)
    else:
        digest.update(to_numpy(pc.binary_length(column.text)).data)
        for chunk in filter(len, column.text.chunks):
            digest.update(text_bytes(chunk))
    return column, digest.digest()
