"""Working out a Measure by cluster."""

import numpy as np

from stepmeans.analysis.recipe.parts import Measure
from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.groups import sum_by
from stepmeans.data.table import Table


def measure_terms(table: Table, measure: Measure, row_weight: str | None) -> tuple[Floats, Floats]:
    """Return what each row adds above and below the line. A mean is by row weight, except that of the weight."""
    above = table.numbers(measure.column)
    if measure.denominator is not None:
        return above, table.numbers(measure.denominator)
    if row_weight is None or measure.column == row_weight:
        return above, np.ones(len(above))
    weights = table.numbers(row_weight)
    return above * weights, weights


def known_sums(above: Floats, below: Floats, labels: Labels, k: int) -> Floats:
    """Return (2, k) each cluster's sums above and below the line, over the rows that have both."""
    if np.isnan(above.sum() + below.sum()):
        known = ~np.isnan(above + below)
        above, below, labels = above[known], below[known], labels[known]
    return np.array([sum_by(labels, above, k), sum_by(labels, below, k)])


def ratio_of(sums: Floats) -> Floats:
    return sums[0] / np.where(sums[1] == 0, np.nan, sums[1])


def ratio_by_cluster(above: Floats, below: Floats, labels: Labels, k: int) -> Floats:
    return ratio_of(known_sums(above, below, labels, k))
