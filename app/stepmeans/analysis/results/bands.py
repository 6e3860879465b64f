"""A column cut into a few bands or levels, by which rows can be colored or selected."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stepmeans.core.arrays import Floats, Labels
from stepmeans.data.levels import levels_of
from stepmeans.data.status import OUT_OF_SCOPE
from stepmeans.data.table import Table
from stepmeans.data.tariff.grouping import grouping_of
from stepmeans.data.tariff.roles import RATIOS, Roles
from stepmeans.data.words import number

MOST_BANDS, MOST_LEVELS = 7, 9


@dataclass(frozen=True, eq=False)
class Bands:
    name: str
    codes: Labels
    """For each row of the Table, its place in `titles`."""
    titles: list[str]
    """The last one is for the rows that are in no band."""
    is_ordered: bool

    @cached_property
    def has_rest(self) -> bool:
        return bool((self.codes == len(self.titles) - 1).any())


def band_names(table: Table, roles: Roles) -> list[str]:
    """Return what there are bands of: for groups their ratios first, and then the columns."""
    ratios = [name for name in roles.derived if name in RATIOS or table.has(name)] if grouping_of(table) else []
    names = dict.fromkeys([*ratios, *table.names])
    return [name for name in names if not table.has(name) or table.column(name).kind != "place"]


def bands_of(table: Table, roles: Roles, name: str) -> Bands:
    """Return bands with about equally many rows or, for text, the commonest levels."""
    in_scope = ~table.status.has(OUT_OF_SCOPE)
    if not table.has(name):
        above, below = (table.numbers(roles.outcomes[role]) for role in RATIOS[name])
        return _of_numbers(name, above / np.where(below > 0, below, np.nan), in_scope)
    column = table.column(name)
    if column.numbers is not None:
        return _of_numbers(name, column.numbers, in_scope)
    levels = levels_of(table, column)
    sizes = np.bincount(levels.codes[in_scope] + 1, minlength=len(levels.names) + 1)[1:]
    kept = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_LEVELS, np.count_nonzero(sizes))])
    places = np.full(len(sizes) + 1, len(kept), np.int32)
    places[kept] = np.arange(len(kept))
    rest = "Others" if np.count_nonzero(sizes) > len(kept) else "Blank"
    return Bands(name, places[levels.codes], [*(levels.names[level] for level in kept), rest], False)


def _of_numbers(name: str, numbers: Floats, in_scope: np.ndarray) -> Bands:
    known = np.sort(numbers[in_scope & ~np.isnan(numbers)])
    starts = known[np.append(True, known[1:] > known[:-1])] if len(known) else known
    if len(starts) > MOST_BANDS:
        # Where most rows share one value, such as no losses, the bands are those of the other rows.
        others = known[known > known[0]] if known[len(known) // 2] == known[0] else known
        shares = np.linspace(0, len(others), MOST_BANDS + (len(others) == len(known)), dtype=int)[:-1]
        starts = np.unique(np.append(known[0], others[shares]))
    ends = np.append(known[np.searchsorted(known, starts[1:]) - 1], known[-1:])
    titles = [number(a) if a == b else f"{number(a)} to {number(b)}" for a, b in zip(starts, ends, strict=True)]
    codes = np.where(np.isnan(numbers), len(starts), np.maximum(np.searchsorted(starts, numbers, "right") - 1, 0))
    return Bands(name, codes.astype(np.int32), [*titles, "Blank"], True)
