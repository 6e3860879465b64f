"""Which rows an audit workbook shows."""

import numpy as np

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.core.arrays import Indices
from stepmeans.data.words import count

MOST_ROWS = 2_000
_MOST_FORMULAS = 120_000
"""Beyond this a workbook is slow to open and to recalculate."""
_MOST_LEFT_OUT = 20


def audit_sample(labeling: Labeling, seed: int, formulas_per_row: int) -> tuple[Indices, str]:
    """Return rows of the Table, rising, and a sentence on how they were chosen."""
    table, labeled = labeling.table, labeling.rows
    unlabeled = np.ones(table.row_count, np.bool_)
    unlabeled[labeled] = unlabeled[list(table.not_data)] = False
    left_out, size = np.flatnonzero(unlabeled), min(MOST_ROWS, max(20, _MOST_FORMULAS // formulas_per_row))
    if len(labeled) + len(left_out) <= size:
        return np.union1d(labeled, left_out), f"All {count(table.data_row_count, 'row')}."

    random = np.random.default_rng([seed, 0, 2])
    shown_out = random.choice(left_out, min(len(left_out), _MOST_LEFT_OUT, size // 4), replace=False)
    room, firsts = min(size - len(shown_out), len(labeled)), np.unique(labeling.labels, return_index=True)[1]
    firsts = firsts if len(firsts) <= room // 2 else firsts[:0]
    drawn = random.choice(len(labeled), room, replace=False)
    drawn = drawn[~np.isin(drawn, firsts)][: room - len(firsts)]
    rows = np.union1d(labeled[np.concatenate([firsts, drawn])], shown_out)
    parts = (
        "the first row of each cluster" if len(firsts) else "",
        f"{count(len(drawn), 'clustered row')} drawn at random (seed {seed})",
        f"{len(shown_out):,} of the {len(left_out):,} left out" if len(left_out) else "",
    )
    return rows, f"A sample of {len(rows):,} of the {table.data_row_count:,} rows: {'; '.join(filter(None, parts))}."
