"""Figures by cluster for any column, in the data's own units, with totals that reconcile to the portfolio."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.columns import find_ratio, measure_terms, numbers_of, numeric_names, ratio_by_cluster
from stepmeans.analysis.recipe.recipe import Measure, Recipe
from stepmeans.core.arrays import Floats, Indices, Labels, Mask
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.table import Table
from stepmeans.data.words import cluster_title, count, decimals, listed, number, percent

FigureKind = Literal["rows", "share", "total", "mean", "ratio", "relativity"]


@dataclass(frozen=True, eq=False)
class Figure:
    """One column of a profile."""

    title: str
    kind: FigureKind
    values: Floats
    """One for each of the profile's `lines`; NaN where there is nothing to divide by."""
    gaps: int = 0
    """Rows that lack a value, and so count neither above nor below the line."""

    @cached_property
    def places(self) -> int:
        """Decimal places that suit the whole column."""
        if self.kind == "relativity":
            return 2
        if self.kind in ("rows", "total") and (self.values == np.round(self.values)).all():
            return 0
        # The grand total would leave a small cluster's part of it no digit.
        return decimals(self.values[:-1] if self.kind == "total" else self.values)

    def text(self, line: int) -> str:
        return self.format(float(self.values[line]))

    def format(self, value: float) -> str:
        if self.kind == "share":
            return percent(value)
        return f"{value:z,.{self.places}f}" if abs(value) < 1e15 and self.places < 9 else number(value)


class Profile:
    """Its lines are the clusters, then the rows left out if there are any, then the whole portfolio.

    `rows` of the Table have `labels`. `only` narrows the portfolio to some of the Table's rows.
    """

    def __init__(
        self,
        table: Table,
        recipe: Recipe,
        rows: Indices,
        labels: Labels,
        names: tuple[str, ...],
        only: Mask | None = None,
    ) -> None:
        self.table, self.recipe, self.k = table, recipe, len(names)
        self.groups = np.full(table.row_count, self.k, np.int32)
        """For each row of the Table: its cluster, k if it is left out, k + 1 if it is outside the portfolio."""
        self.groups[rows] = labels
        self.groups[list(table.not_data)] = self.k + 1
        if only is not None:
            self.groups[~only] = self.k + 1
        self.has_left_out = bool((self.groups == self.k).any())
        titles = [cluster_title(cluster, names) for cluster in range(self.k)]
        self.lines = [*titles, *["Left out"] * self.has_left_out, "All"]
        self.row_weight = recipe.row_weight if recipe.row_weight and self.has(recipe.row_weight) else None
        """None too where new rows come without that column."""
        self.row_weights = self.numbers(self.row_weight) if self.row_weight else None

    @classmethod
    def of_fit(cls, fit: Fit, only: Mask | None = None) -> "Profile":
        return cls(fit.table, fit.recipe, fit.rows, fit.run.labels, fit.cluster_names, only)

    def has(self, name: str) -> bool:
        """Whether the Table has that column of numbers, or the two that make it."""
        ratio = find_ratio(self.recipe.ratios, name)
        needed = {ratio.numerator, ratio.denominator} if ratio else {name}
        return needed <= set(numeric_names(self.table, ()))

    def numbers(self, name: str) -> Floats:
        return numbers_of(self.table, self.recipe.ratios, name)

    def sizes(self) -> list[Figure]:
        """Rows and their share or, with a row weight, rows, the row weight's total and its share."""
        figures = [Figure("Rows", "rows", self.by_line(np.bincount(self.groups, minlength=self.k + 2)))]
        if self.row_weight:
            figures.append(self.total(self.row_weight))
        return [*figures, Figure("Share", "share", _relative(figures[-1].values))]

    def total(self, name: str) -> Figure:
        numbers = self.numbers(name)
        sums = np.bincount(self.groups, np.nan_to_num(numbers), self.k + 2)
        return Figure(name, "total", self.by_line(sums), self._gaps(numbers))

    def mean(self, name: str) -> Figure:
        return self._quotient(Measure(name))

    def terms(self, measure: Measure) -> tuple[Floats, Floats]:
        return measure_terms(self.table, self.recipe.ratios, measure, self.row_weight)

    def measure(self, measure: Measure) -> list[Figure]:
        """A ratio of sums or a mean, and its relativity: how many times the portfolio's it is."""
        figure = self._quotient(measure)
        return [figure, Figure("Relativity", "relativity", _relative(figure.values))]

    def measures(self, progress: Progress = QUIET) -> list[Figure]:
        """The Recipe's measures, as far as the Table has their columns."""
        figures = []
        for measure in self.recipe.notes.measures:
            progress.check()
            if self.has(measure.column) and self.has(measure.denominator or measure.column):
                figures += self.measure(measure)
        return figures

    def means(self, progress: Progress = QUIET) -> list[Figure]:
        return [self.mean(name) for name in self._names(progress)]

    def totals(self, progress: Progress = QUIET) -> list[Figure]:
        """Not of derived ratios, whose sum means nothing."""
        return [self.total(name) for name in self._names(progress) if not find_ratio(self.recipe.ratios, name)]

    def by_line(self, by_group: np.ndarray) -> Floats:
        """From sums by `groups` to sums by line, along the first axis."""
        inside = by_group[: self.k + self.has_left_out].astype(np.float64)
        return np.concatenate([inside, inside.sum(axis=0, keepdims=True)])

    def _names(self, progress: Progress) -> Iterable[str]:
        """The features, then the other columns of numbers; no identifiers, codes or row weight."""
        features = [feature.name for feature in self.recipe.enabled]
        skipped = {column.name for column in self.table.columns if column.set_aside} - set(features)
        skipped |= {feature.name for feature in self.recipe.features if feature.category}
        skipped |= {self.row_weight or "", self.recipe.notes.key or "", self.recipe.start.column or ""} - set(features)
        for name in dict.fromkeys(features + numeric_names(self.table, self.recipe.ratios)):
            progress.check()
            if name not in skipped and self.has(name):
                yield name

    def _quotient(self, measure: Measure) -> Figure:
        above, below = self.terms(measure)
        kind: FigureKind = "mean" if measure.denominator is None else "ratio"
        values = ratio_by_cluster(above, below, self.groups, self.k + 2)[: self.k + self.has_left_out]
        whole = ratio_by_cluster(above, below, (self.groups > self.k).astype(np.int32), 2)[0]
        return Figure(measure.label, kind, np.append(values, whole), self._gaps(above + below))

    def _gaps(self, numbers: Floats) -> int:
        return int((np.isnan(numbers) & (self.groups <= self.k)).sum())


def gap_notes(figures: Iterable[Figure]) -> list[str]:
    """What to say where figures pass over rows without a value."""
    gaps = {figure.title: f"{count(figure.gaps, 'row')} in “{figure.title}”" for figure in figures if figure.gaps}
    return [f"A figure passes over rows that lack a value it needs: {listed(list(gaps.values()), 4)}."] if gaps else []


def _relative(values: Floats) -> Floats:
    return values / (values[-1] or np.nan)
