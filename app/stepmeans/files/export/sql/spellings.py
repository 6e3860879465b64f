"""The texts and numbers that stand for each level in a database, which may hold it as a number, truth or date."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from stepmeans.data.arrow import take, to_numpy
from stepmeans.data.column_reasons import ColumnReason
from stepmeans.data.dates import DAY_ZERO, days_of
from stepmeans.data.formulas.evaluation import PLAIN_NUMBER
from stepmeans.data.levels import as_fitted, level_values
from stepmeans.data.table import Column, Table
from stepmeans.files.export.step_trees import computed_value

_GAPS = ("NA", "N/A", "NULL", "nan", "NaN")
_TRUTHS = {"true": 1, "t": 1, "yes": 1, "y": 1, "1": 1, "false": 0, "f": 0, "no": 0, "n": 0, "0": 0}


class Spellings(NamedTuple):
    texts: dict[str, list[str]]
    numbers: dict[str, list[float]]
    look_alikes: list[str]
    """The texts of one level that have the value of another."""


def level_spellings(table: Table, column: Column, levels: Sequence[str]) -> Spellings:
    """No text and no number stands for two levels."""
    texts, numbers = dict[str, str](), dict[float, str]()
    if column.origin is None:
        texts, numbers = _stored(table, column, levels)
    for level in filter(None, levels if column.origin else ()):
        if isinstance(value := computed_value(column, level), str):
            texts[value] = level
        else:
            numbers[value] = level
    found = Spellings({level: [] for level in levels}, {level: [] for level in levels}, [])
    for value, level in numbers.items():
        found.numbers.get(level, []).append(value)
    for own, level in texts.items():
        by_value = numbers.get(float(own)) if re.fullmatch(PLAIN_NUMBER, own) else None
        if own and by_value != level:
            found.texts.get(level, []).append(own)
            found.look_alikes.extend([] if by_value is None else [own])
    return found


def _stored(table: Table, column: Column, levels: Sequence[str]) -> tuple[dict[str, str], dict[float, str]]:
    """Return the level of each text and of each number."""
    texts, numbers = dict[str, str](), dict[float, str]()
    for level, truth in truths(levels).items():
        word = "true" if truth else "false"
        texts |= dict.fromkeys((word, word.upper(), word.title()), level)
        numbers[truth] = level
    first = to_numpy(pc.index_in(pc.unique(column.cells), column.cells))
    first = first[~np.isin(first, list(table.not_data))]
    fitted = as_fitted(table, column, levels)
    found = [fitted.names[code] if code >= 0 else "" for code in fitted.codes[first].tolist()]
    if column.kind == "date" or column.set_aside == ColumnReason.DATE:
        for level, day in zip(found, days_of(column)[first].tolist(), strict=True):
            if not math.isnan(day):
                moment = str(DAY_ZERO + np.timedelta64(round(day * 86_400), "s")).replace("T", " ")
                texts |= dict.fromkeys((moment, moment.removesuffix(" 00:00:00")), level)
    if column.numbers is not None:
        texts |= dict.fromkeys((*_GAPS, *table.choices.missing), "")
        numbers |= dict.fromkeys(numeric_markers(table), "")
    # The last of these decides, so a value that 1 and 01 share is that of 1.
    by_length = sorted(set(levels), key=lambda level: (-len(level), level))
    if column.numbers is not None:
        values = dict(zip(found, column.numbers[first].tolist(), strict=True))
        numbers |= {values[level]: level for level in by_length if level and abs(values.get(level, math.nan)) < 1e15}
    numbers |= level_values(by_length)
    texts |= dict(zip((cell.strip() for cell in take(column.cells, first).to_pylist()), found, strict=True))
    return texts | {level: level for level in levels}, numbers


def truths(levels: Sequence[str]) -> dict[str, int]:
    """Return which level is true and which false, if a database could hold them all as booleans."""
    known = {level: _TRUTHS.get(level.lower(), -1) for level in levels if level}
    return known if -1 not in known.values() and len(set(known.values())) == len(known) else {}


def numeric_markers(table: Table) -> list[float]:
    """Return the numbers that the user has said to stand for a gap."""
    values = []
    for marker in table.choices.missing:
        with suppress(ValueError):
            values.append(float(marker.replace(table.choices.decimal or ".", ".")))
    return list(filter(math.isfinite, values))
