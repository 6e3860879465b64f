"""Two Fits of one Table, side by side. Their objectives are left out: under other settings they do not compare."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.naming import migrate
from stepmeans.analysis.recipe.describing import differences
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, text_table
from stepmeans.core.arrays import Indices
from stepmeans.core.groups import adjusted_rand, best_pairs
from stepmeans.data.words import count, percent


@dataclass(frozen=True, eq=False)
class Comparison:
    """Over the rows that both Fits clustered."""

    migration: Indices
    """(baseline's k, current k) rows."""
    matches: dict[int, int]
    """Baseline cluster to current cluster, paired so that as many rows as possible stay."""
    movers: Indices
    """Positions in the current Fit."""
    adjusted_rand: float

    @property
    def rows(self) -> int:
        return int(self.migration.sum())

    @property
    def moved_share(self) -> float:
        return len(self.movers) / self.rows if self.rows else float("nan")

    @property
    def column_order(self) -> list[int]:
        """Current clusters, ordered to put the matches on the diagonal."""
        matched = list(self.matches.values())
        return matched + sorted(set(range(self.migration.shape[1])) - set(matched))

    @property
    def row_order(self) -> list[int]:
        return sorted(range(len(self.migration)), key=lambda cluster: cluster not in self.matches)


def compare(baseline: Fit, current: Fit) -> Comparison:
    before, migration = migrate(baseline.rows, baseline.run.labels, baseline.k, current)
    sources, targets = best_pairs(migration)
    partner = np.full(baseline.k, -1, np.int32)
    partner[sources] = targets
    movers = np.flatnonzero((before >= 0) & (partner[before] != current.run.labels))
    return Comparison(
        migration,
        dict(zip(sources.tolist(), targets.tolist(), strict=True)),
        movers,
        adjusted_rand(migration.astype(np.float64)),
    )


def migration_table(baseline: Fit, found: Comparison) -> ResultTable:
    before = found.row_order
    counts = found.migration[before]
    columns = [
        ResultColumn(f"to {cluster + 1}", counts[:, cluster], strong=[line], cluster=cluster)
        for line, cluster in enumerate(found.column_order)
    ]
    return ResultTable(
        "Rows, from the baseline's clusters to these",
        [ResultColumn("From", [baseline.cluster_title(cluster) for cluster in before], swatches=before), *columns],
        f"{len(found.movers):,} of {count(found.rows, 'row')} moved ({percent(found.moved_share)})",
        [
            f"Adjusted Rand index {found.adjusted_rand:z.3f}, where 1 is the same grouping and 0 is chance. "
            "Clusters are matched so that as many rows as possible stay; those are in bold."
        ],
    )


def difference_table(baseline: Recipe, current: Recipe) -> ResultTable:
    lines = differences(baseline, current) or [("No setting differs", "", "")]
    return text_table("Settings that differ", ("Setting", "Baseline", "Now"), lines)
