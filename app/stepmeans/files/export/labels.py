"""Exporting each row's cluster."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.preparation import held_out_among
from stepmeans.core.arrays import Indices
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.arrow import from_numpy, release_scratch_space, strings
from stepmeans.data.status import LABELED, RowStatus
from stepmeans.files.write.tables import Values, write_table

MOST_SCORES = 10


def export_labels(
    labeling: Labeling,
    path: Path,
    *,
    key: str | None = None,
    scores: bool = False,
    verbatim: bool = False,
    rows: Indices | None = None,
    progress: Progress = QUIET,
) -> list[str]:
    """Write these rows of the input, or all, and return notes. With `key`, only that column and the label."""
    count = labeling.table.row_count

    def spread(values: np.ndarray, empty: float) -> np.ndarray:
        if len(values) == count:
            return values
        every = np.full(count, empty, values.dtype)
        every[labeling.rows] = values
        return every

    clusters = spread(labeling.labels + 1, 0)
    added: dict[str, Values] = {"cluster": from_numpy(clusters, clusters == 0)}
    if any(labeling.cluster_names):
        added["cluster_name"] = _coded(clusters, ["", *labeling.cluster_names])
    if key is None and labeling.squared_distances is not None:
        added["distance"] = spread(np.sqrt(labeling.squared_distances), np.nan)
    if scores:
        progress.report("Computing scores")
        for number, column in enumerate(_scores(labeling, progress), 1):
            added[f"PC{number}"] = spread(column, np.nan)
    if (held_out := held_out_among(labeling.rows, labeling.status)) is not None:
        added["held_out"] = _coded(spread(held_out.astype(np.int8) + 1, 0), ["", "no", "yes"])
    if len(labeling.rows) < count:
        added["left_out"] = reasons_column(labeling.status)
    release_scratch_space()
    columns = None if key is None else [key]
    if rows is not None:
        added = {
            name: values[rows] if isinstance(values, np.ndarray) else values.take(from_numpy(rows))
            for name, values in added.items()
        }
    return write_table(
        path, labeling.table.for_export, added, rows=rows, columns=columns, verbatim=verbatim, progress=progress
    )


def reasons_column(status: RowStatus) -> pa.Array:
    """Return why each row has no cluster."""
    return _coded(np.where(status.has(LABELED), np.int16(0), status.places), list(map(str, status.reasons)))


def _coded(codes: np.ndarray, texts: Sequence[str]) -> pa.Array:
    """Code 0 is blank."""
    return pa.DictionaryArray.from_arrays(from_numpy(codes, codes == 0), strings(texts))


def _scores(labeling: Labeling, progress: Progress) -> np.ndarray:
    """(components, n)"""
    wanted = min(MOST_SCORES, len(labeling.components.loadings))
    scores = np.empty((wanted, len(labeling.rows)))
    for start in range(0, len(labeling.rows), 100_000):
        progress.check()
        span = slice(start, start + 100_000)
        scores[:, span] = labeling.scores(wanted, span).T
    return scores
