"""The data table's columns. A cell is fetched only when a view asks for it, so size costs nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.results.explanation import distance_table
from stepmeans.analysis.results.result_table import ResultColumn, aligned
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.lloyd.points import ROUNDING
from stepmeans.data.table import Column, Table

MOST_ROWS_WITH_DISTANCES, MOST_CLUSTERS_WITH_DISTANCES = 1_000, 50


class Lazy:
    """A sequence of `fetch(row)`, for the Table's rows in a given order."""

    def __init__(self, rows: range | Indices, fetch: Callable[[int], Any]) -> None:
        self._rows, self._fetch = rows, fetch

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, line: int) -> Any:
        return self._fetch(int(self._rows[line]))


def data_columns(table: Table, frame: Frame | None, order: Indices | None) -> list[ResultColumn]:
    """The row number, the cluster, each centroid's squared distance if the table is small, then the cells."""
    rows = range(table.row_count) if order is None else order

    def cluster(row: int) -> int | None:
        position = frame.fit.position_of(row) if frame else None
        return None if frame is None or position is None else int(frame.labels[position])

    def title(row: int) -> str:
        found = cluster(row)
        return "" if frame is None else "left out" if found is None else frame.fit.cluster_title(found)

    return [
        ResultColumn("Row", Lazy(rows, lambda row: row + 1)),
        ResultColumn("Cluster", Lazy(rows, title), swatches=Lazy(rows, cluster)),  # type: ignore[arg-type]
        *(_distances(frame, np.asarray(rows)) if frame and _is_small(frame) else ()),
        *(_as_written(column, rows) for column in table.columns),
    ]


def _as_written(column: Column, rows: range | Indices) -> ResultColumn:
    if column.numbers is None or column.set_aside:
        return ResultColumn(column.name, Lazy(rows, column.cell))
    return ResultColumn(
        column.name, Lazy(rows, column.cell), written_numbers=True, numbers=Lazy(rows, column.numbers.item)
    )


def by_row(frame: Frame, values: Floats) -> Floats:
    """From the clustered rows to the Table's, with NaN for those left out."""
    spread = np.full((frame.fit.table.row_count, *values.shape[1:]), np.nan)
    spread[frame.fit.rows] = values
    return spread


def _is_small(frame: Frame) -> bool:
    fit = frame.fit
    return fit.table.row_count <= MOST_ROWS_WITH_DISTANCES and fit.k <= MOST_CLUSTERS_WITH_DISTANCES


def _distances(frame: Frame, rows: Indices) -> list[ResultColumn]:
    distances = by_row(frame, distance_table(frame.fit, frame.index, frame.multipliers))[rows]
    nearest = distances <= distances.min(axis=1, keepdims=True) * (1 + ROUNDING)
    text, about = aligned(distances.ravel(), 6), "The squared distance at this step. The least in each row is bold."
    return [
        ResultColumn(
            f"d² to {c + 1}", distances[:, c], text, strong=set(np.flatnonzero(nearest[:, c])), cluster=c, tip=about
        )
        for c in range(frame.fit.k)
    ]
