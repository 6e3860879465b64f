"""A column as levels: its different values, and which of them each row has."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from stepmeans.core.arrays import Labels
from stepmeans.data.arrow import to_numpy
from stepmeans.data.table import Column, Table

_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,15}(\.\d{1,15})?", re.ASCII)
_OWN_LEVEL = re.compile(r"\d+(E\d+|\+)", re.ASCII)


@dataclass(frozen=True, eq=False)
class Levels:
    names: tuple[str, ...]
    """Sorted: by value if all are numbers, otherwise as text."""
    codes: Labels
    """For each row of the Table, its place in `names`; -1 for a blank cell or a row that is not data."""


def levels_of(table: Table, column: Column) -> Levels:
    encoded = pc.utf8_trim_whitespace(column.cells).dictionary_encode().combine_chunks()
    found: list[str] = encoded.dictionary.to_pylist()
    codes = to_numpy(encoded.indices).copy()
    codes[list(table.not_data)] = len(found)
    present = np.flatnonzero(np.bincount(codes, minlength=len(found) + 1)[:-1])
    keys: dict[int, tuple[float, str]] = {index: (0.0, found[index]) for index in present.tolist() if found[index]}
    if column.numbers is not None:
        values = np.empty(len(found) + 1)
        values[codes] = column.numbers
        lettered = not table.choices.released
        keys = {index: key for index in keys if (key := _code_key(found[index], float(values[index]), lettered))}
    names: dict[tuple[float, str], str] = {}
    for index in sorted(keys, key=lambda index: (keys[index], len(found[index]), found[index])):
        names.setdefault(keys[index], found[index])
    ranks = {key: rank for rank, key in enumerate(names)}
    places = np.full(len(found) + 1, -1, np.int32)
    places[list(keys)] = [ranks[key] for key in keys.values()]
    return Levels(tuple(names.values()), places[codes])


def _code_key(text: str, value: float, lettered: bool) -> tuple[float, str] | None:
    """Among numeric codes, 1 and 1.0 are one level, 01, 2A, 5+ and 12E3 are their own, and NA is a gap."""
    if math.isnan(value):
        return (math.inf, text) if text.isalnum() and not text.isalpha() else None
    padded = len(text) > 1 and text[0] == "0" and text[1].isdigit()
    own = lettered and bool(_OWN_LEVEL.fullmatch(text))
    return value, text if padded or own or abs(value) >= 1e15 else ""


def level_values(levels: Sequence[str]) -> dict[float, str]:
    """The numeric codes among the levels, by value. Codes that share a value, as 1 and 01 do, go by their text."""
    codes = [level for level in levels if _PLAIN_NUMBER.fullmatch(level)]
    uses = Counter(map(float, codes))
    return {float(code): code for code in codes if uses[float(code)] == 1}


def as_fitted(table: Table, column: Column, fitted: Sequence[str]) -> Levels:
    """A code is the same level however another program wrote it: 1, 01 or 1.0; 1.5 or 1,5; true or TRUE."""
    found = levels_of(table, column)
    # With three digits after it, a comma may mark thousands.
    pointed = {re.sub(r"^([-+]?\d+),(\d{1,2})$", r"\1.\2", level): level for level in fitted} | {n: n for n in fitted}
    values = {value: pointed[code] for value, code in level_values(list(pointed)).items()}
    known = set(fitted)
    truths = {level.lower(): level for level in fitted if level.lower() in ("true", "false")}
    numbers = np.full(len(found.names) + 1, np.nan)
    if column.numbers is not None:
        numbers[found.codes] = column.numbers

    def level(name: str, value: float) -> str:
        if name in known or _OWN_LEVEL.fullmatch(name):
            return name
        if np.isnan(value) and _PLAIN_NUMBER.fullmatch(name):
            value = float(name)
        return values.get(value) or truths.get(name.lower(), name)

    return Levels(tuple(map(level, found.names, numbers.tolist())), found.codes)
