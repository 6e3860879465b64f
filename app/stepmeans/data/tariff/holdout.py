"""The step that holds rows out before anything is learned from their claims."""

from dataclasses import replace

import numpy as np

from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.expression import references
from stepmeans.data.formulas.evaluation import values_on
from stepmeans.data.status import RowCode
from stepmeans.data.steps.changes import Changes
from stepmeans.data.steps.formula import condition
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Table
from stepmeans.data.words import percent


class HoldOut(Step, frozen=True):
    where: str = ""
    share: float = 0.0
    seed: int = 0

    only_for_fitting = True
    singles_out = "held out"

    @property
    def title(self) -> str:
        return f"Hold out rows where {self.where}" if self.where else f"Hold out {percent(self.share)} of the rows"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        rows, names = table.status.labeled(), []
        if self.where:
            # "year = 2024" means the year itself, even where its changes are clustered.
            changed = {name for done in table.history if isinstance(done.step, Changes) for name in done.step.columns}
            levels = replace(table, columns=tuple(c.before or c if c.name in changed else c for c in table.columns))
            expression = condition(self.where, levels)
            held = rows[values_on(expression, levels, progress)[rows] == 1]
            names = [reference.name for reference in references(expression)]
            if len(held) in (0, len(rows)):
                which = "every" if len(held) else "no"
                raise Refusal(f"The holdout {self.where} is true for {which} row of {table.name}. Change it.")
        else:
            held = drawn(rows, self.share, self.seed)
        table = replace(table, status=table.status.marked(held, RowCode.HELD_OUT))
        return self.recorded(table, f"{len(rows) - len(held):,} fitted, {len(held):,} held out", held, names)


def drawn(rows: Indices, share: float, seed: int) -> Indices:
    """Return a seeded share of the rows: at least one, and never all."""
    return rows[shuffled(len(rows), seed) < min(len(rows) - 1, max(1, round(len(rows) * share)))]


def shuffled(rows: int, seed: int) -> Indices:
    # Restarts draw from [seed, index], so this stream is none of theirs.
    return np.random.default_rng([seed, 0, 1]).permutation(rows)
