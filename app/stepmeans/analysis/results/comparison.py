"""Two Fits of one Table, side by side. Their objectives are left out: under other settings they do not compare."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.recipe import Feature, Limit, Recipe
from stepmeans.core.arrays import Indices, Labels
from stepmeans.core.groups import adjusted_rand, best_pairs, contingency
from stepmeans.data.words import SCALE_NAMES, START_NAMES, number, percent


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


def migrate(rows: Indices, groups: Labels, count: int, current: Fit) -> tuple[Labels, Indices]:
    """The earlier group of each of the Fit's rows, or -1 for none; and (count, k) the rows from each to each."""
    by_row = np.full(current.table.row_count, -1, np.int32)
    by_row[rows] = groups
    before = by_row[current.rows]
    return before, contingency(before + 1, current.run.labels, (count + 1, current.k))[1:].astype(np.int64)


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


def differences(baseline: Recipe, current: Recipe) -> list[tuple[str, str, str]]:
    """Each setting that differs, with its two values."""
    names = dict.fromkeys(feature.name for recipe in (baseline, current) for feature in recipe.enabled)
    lines = [
        (name, describe_feature(baseline.feature(name)), describe_feature(current.feature(name))) for name in names
    ]
    before, after = _settings(baseline), _settings(current)
    lines += [(name, before[name], after[name]) for name in before]
    changed = [line for line in lines if line[1] != line[2]]
    if baseline.start.kind == current.start.kind and baseline.start.centroids != current.start.centroids:
        changed.append(("Start", "Given centroids", "Other given centroids"))
    return changed


def describe_feature(feature: Feature) -> str:
    return ", ".join([f"w = {number(feature.multiplier, 8)}", *transforms(feature)]) if feature.enabled else "off"


def transforms(feature: Feature) -> list[str]:
    def limit(name: str, value: Limit | None) -> str:
        return "" if value is None else f"{name} {number(value.value, 8)}{'%' * value.percentile}"

    fill = {"none": "", "own-level": "blanks as a level"}.get(feature.fill, f"gaps as {feature.fill}")
    parts = (
        "category" * feature.category,
        fill,
        limit("floor", feature.floor),
        limit("cap", feature.cap),
        "log" * feature.log,
    )
    return [part for part in parts if part]


def _settings(recipe: Recipe) -> dict[str, str]:
    return {
        "k": str(recipe.k),
        "Scale": SCALE_NAMES[recipe.scale],
        "Row weight": recipe.row_weight or "none",
        "Start": " ".join(filter(None, (START_NAMES[recipe.start.kind], recipe.start.column))),
        "Restarts": str(recipe.restarts),
        "Restart kept": "the best" if recipe.restart is None else str(recipe.restart + 1),
        "Seed": str(recipe.seed),
        "Better optimum": "searched for" if recipe.thorough else "no",
        "Holdout": percent(recipe.holdout) if recipe.holdout else "none",
        "Numbered by": recipe.order_by.label if recipe.order_by else "default",
    }
