"""The clusters against a grouping that the data already have."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from stepmeans.analysis.results.profile import Profile
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, aligned, cluster_column
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import adjusted_rand, contingency
from stepmeans.data.levels import Levels, levels_of
from stepmeans.data.table import Column, Table
from stepmeans.data.words import number, percent

MOST_GROUPS = 60
"""Beyond this, numbers are put in bands, and the smallest groups of text share one column."""
MOST_LEVELS = 10_000


@dataclass(frozen=True, eq=False)
class CrossTab:
    column: str
    lines: list[str]
    """As in the Profile."""
    groups: list[str]
    """The last is "All"."""
    rows: Floats
    """(lines, groups)"""
    row_weights: Floats | None
    """(lines, groups)"""
    agreement: float
    """The adjusted Rand index, over the rows that have both a cluster and a group; NaN if groups were pooled."""

    @property
    def shares(self) -> Floats:
        """Each group's share of a line, by row weight where there is one."""
        amounts = self.rows if self.row_weights is None else self.row_weights
        return amounts / np.where(amounts[:, -1:] == 0, np.nan, amounts[:, -1:])

    def table(self, k: int, amount: Literal["rows", "weights", "shares"] = "rows") -> ResultTable:
        amounts = {"shares": self.shares, "weights": self.row_weights}.get(amount)
        amounts = self.rows.astype(np.int64) if amounts is None else amounts
        text = {"shares": percent, "weights": aligned(amounts[-1])}.get(amount)
        columns = [
            ResultColumn(group, values, text, (0, 1) if amount == "shares" and place < len(self.groups) - 1 else None)
            for place, (group, values) in enumerate(zip(self.groups, amounts.T, strict=True))
        ]
        title = f"The clusters against {self.column}"
        return ResultTable(title, [cluster_column(self.lines, k), *columns], notes=[self.verdict], has_total=True)

    @property
    def verdict(self) -> str:
        if np.isnan(self.agreement):
            return f"“{self.column}” has over {MOST_GROUPS} groups, so the smallest share one column."
        return f"Agreement {self.agreement:z.2f} (adjusted Rand index): 1 is the same grouping, 0 is chance."


def cross_tab(profile: Profile, name: str) -> CrossTab:
    column = profile.table.column(name)
    levels = _groups(profile.table, column)
    codes = np.where(column.missing() | (profile.groups > profile.k), -1, levels.codes)
    sizes = np.bincount(codes + 1, minlength=len(levels.names) + 1)[1:]
    present = np.flatnonzero(sizes)
    kept = np.sort(present[np.argsort(-sizes[present], kind="stable")[:MOST_GROUPS]])
    places = np.full(len(sizes) + 1, len(kept), np.int32)
    places[kept], places[-1] = np.arange(len(kept)), len(kept) + 1
    places, shape = places[codes], (profile.k + 2, len(kept) + 2)

    counts = profile.by_line(contingency(profile.groups, places, shape))
    shown = np.flatnonzero(counts[-1])
    titles = [*(levels.names[code] for code in kept), f"({len(present) - len(kept):,} others)", "(blank)"]

    def with_sums(table: Floats) -> Floats:
        return np.column_stack([table[:, shown], table.sum(axis=1)])

    weights = None
    if profile.row_weights is not None:
        weights = with_sums(
            profile.by_line(contingency(profile.groups, places, shape, np.nan_to_num(profile.row_weights)))
        )
    agreement = adjusted_rand(counts[: profile.k, : len(kept)]) if len(kept) == len(present) else np.nan
    groups = [*(titles[place] for place in shown), "All"]
    return CrossTab(column.name, profile.lines, groups, with_sums(counts), weights, agreement)


def _groups(table: Table, column: Column) -> Levels:
    if column.numbers is not None:
        values = np.unique(column.numbers[~np.isnan(column.numbers)])
        if len(values) > MOST_GROUPS:
            return _bands(column.numbers, *np.quantile(values, [0.01, 0.99]))
    elif (distinct := pc.count_distinct(column.cells).as_py()) > MOST_LEVELS:
        raise Refusal(
            f"“{column.name}” has {distinct:,} different values, too many for a grouping. Choose another column."
        )
    return levels_of(table, column)


def _bands(numbers: Floats, low: float, high: float) -> Levels:
    """Up to a dozen, between round numbers. The first and the last are open."""
    widths = 10.0 ** np.floor(np.log10((high - low) / 10)) * np.array([1, 2, 5, 10])
    width = widths[(high - low) / widths <= 10][0]
    edges = [float(f"{step * width:.12g}") for step in np.arange(np.floor(low / width) + 1, np.ceil(high / width))]
    texts = [number(edge, 12) for edge in edges]
    names = [f"<{texts[0]}", *(f"{start} to <{stop}" for start, stop in pairwise(texts)), f"{texts[-1]}+"]
    return Levels(tuple(names), np.searchsorted(edges, numbers, side="right").astype(np.int32))
