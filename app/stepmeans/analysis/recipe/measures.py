"""Working out a Measure by cluster."""

import numpy as np

from stepmeans.analysis.recipe.parts import Measure
from stepmeans.core.arrays import Floats, Labels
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


def ratio_by_cluster(above: Floats, below: Floats, labels: Labels, k: int) -> Floats:
    known = ~np.isnan(above + below)
    totals = np.bincount(labels[known], below[known], k)
    return np.bincount(labels[known], above[known], k) / np.where(totals == 0, np.nan, totals)
