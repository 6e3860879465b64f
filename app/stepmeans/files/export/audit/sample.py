"""Which rows an audit workbook shows, and what stands in their input cells."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.core.arrays import Indices, Labels
from stepmeans.data.arrow import take
from stepmeans.data.levels import levels_of
from stepmeans.data.words import count
from stepmeans.files.export.plain_rule import source_columns, weight_gaps

MOST_ROWS = 2_000
_MOST_FORMULAS = 120_000
"""Beyond this a workbook is slow to open and to recalculate."""
_MOST_LEFT_OUT = 20


@dataclass(frozen=True, eq=False)
class AuditSample:
    rows: Indices
    """Of the Table, rising."""
    labels: Labels
    """From 0, and -1 for a row that is left out."""
    keys: list[str] | None
    numbers: dict[str, list[float]]
    """By column; NaN for a gap."""
    texts: dict[str, list[str]]
    """By column that is a category."""
    description: str


def audit_sample(fit: Fit, features: list[FittedFeature], formulas_per_row: int) -> AuditSample:
    table = fit.table
    labels = np.full(table.row_count, -1, np.int32)
    labels[fit.rows] = fit.run.labels
    left_out = np.setdiff1d(np.flatnonzero(labels < 0), list(table.not_data))
    size = min(MOST_ROWS, max(20, _MOST_FORMULAS // formulas_per_row))
    if len(fit.rows) + len(left_out) <= size:
        rows, description = np.union1d(fit.rows, left_out), f"All {count(table.data_row_count, 'row')}."
    else:
        rows, description = _drawn(fit, left_out, size)

    numbers: dict[str, list[float]] = {}
    texts = {}
    for feature in filter(None, (*features, weight_gaps(fit))):
        if feature.levels is None:
            numbers |= {name: table.numbers(name)[rows].tolist() for name in source_columns(table, feature.name)}
        else:
            found = levels_of(table, table.column(feature.name))
            texts[feature.name] = [found.names[code] if code >= 0 else "" for code in found.codes[rows]]
    key = fit.recipe.key
    keys = take(table.column(key).cells, rows).to_pylist() if key else None
    return AuditSample(rows, labels[rows], keys, numbers, texts, description)


def _drawn(fit: Fit, left_out: Indices, size: int) -> tuple[Indices, str]:
    random = np.random.default_rng([fit.recipe.seed, 0, 2])
    shown_out = random.choice(left_out, min(len(left_out), _MOST_LEFT_OUT, size // 4), replace=False)
    room = min(size - len(shown_out), len(fit.rows))
    firsts = np.unique(fit.run.labels, return_index=True)[1] if fit.k <= room // 2 else np.empty(0, np.int64)
    drawn = random.choice(len(fit.rows), room, replace=False)
    drawn = drawn[~np.isin(drawn, firsts)][: room - len(firsts)]
    rows = np.union1d(fit.rows[np.concatenate([firsts, drawn])], shown_out)
    parts = ["the first row of each cluster"] * bool(len(firsts))
    parts.append(f"{count(len(drawn), 'clustered row')} drawn at random (seed {fit.recipe.seed})")
    parts += [f"{len(shown_out):,} of the {len(left_out):,} left out"] * bool(len(left_out))
    return rows, f"A sample of {len(rows):,} of the {fit.table.data_row_count:,} rows: {'; '.join(parts)}."
