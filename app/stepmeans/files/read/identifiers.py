"""Columns of numbers that are not quantities: keys, codes and dates."""

import re

import numpy as np
import pyarrow as pa

from stepmeans.core.arrays import Floats
from stepmeans.data.arrow import matches
from stepmeans.data.column_reasons import ColumnReason
from stepmeans.files.read.grid import GridColumn


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYS = _words("id uid uuid guid identifier identifiant rowid")
_CODES = _words(
    "code cd key zip zipcode postcode postalcode plz npa insee fips naics nace sic iban ssn vin phone telephone "
    "tel fax spcode"
)
_NUMBERINGS = _words("no nr num nbr number nummer numero numéro n° ref reference #")
_THINGS = _words(
    "policy pol police polis poliza contract contrat vertrag customer cust client kunde kunden member account acct "
    "certificate cert quote invoice employee agent broker serial record row line case mobile phone house "
    "policyholder holder person user insured scheme product branch office model point"
)
_COUNTERS = _words("row rows rownames rowname rownum index idx obs observation seq sequence unnamed key")
_DATES = _words("date datum dt dob birthdate timestamp datetime fecha")
_EVENTS = _words("inception expiry start end birth effective")
_QUANTITIES = _words(
    "age ages year years yr term duration month months day days count amount amt sum premium premiums loss losses "
    "claims paid incurred reserve income salary value cost price limit deductible exposure rate ratio score weight "
    "balance total revenue assets population density size power mileage pv benefit severity frequency "
    "alter âge edad età leeftijd jahr année año anno jaar dauer laufzeit durée"
)
_WHEN = _words("as at on since before after until by per")
_SAMPLE = 2000


def reason_to_set_aside(
    name: str, source: GridColumn, numbers: Floats, *, unnamed: bool, alone: bool
) -> ColumnReason | None:
    """Why this column should not start as a feature, or None.

    `unnamed`: it is first and has no heading, as R and pandas write row numbers. `alone`: no other is numeric.
    """
    words = _split(name)
    if words[:2] in (["count", "of"], ["anzahl", "von"]):
        return None  # A pivot table counts the keys.
    if words and (words[-1] in _KEYS or _is_compound(words[-1], _KEYS)):
        return ColumnReason.IDENTIFIER_NAME
    rows = np.arange(0, len(numbers), max(1, len(numbers) // _SAMPLE))
    if np.isnan(numbers[rows]).all():
        rows = np.flatnonzero(~np.isnan(numbers))[:_SAMPLE]
    rows = rows[~np.isnan(numbers[rows])]
    sample = numbers[rows]
    quantity = not _QUANTITIES.isdisjoint(words)
    if not len(sample) or sample.min() < 0:
        return None
    if _is_date(words, sample, quantity):
        return ColumnReason.DATE
    if (sample != np.floor(sample)).any():
        return None
    distinct = len(set(sample.tolist())) == len(sample)
    if reason := _by_name(words, distinct, quantity):
        return reason
    if quantity:
        return None
    if reason := _by_digits(source.take(rows), sample):
        return reason
    if alone or not distinct:
        return None
    if unnamed or name == "...1":
        return ColumnReason.ROW_NUMBERS
    # A short 1, 2, 3 under a name such as x is an exam question.
    symbol = re.fullmatch(r"[a-z]|(?:[a-z]|column|feature|var|variable)[ _]?[0-9]+", name, re.IGNORECASE)
    return ColumnReason.RUNNING_COUNT if _is_running_count(numbers, 20 if symbol else 6) else None


def earlier_results(names: list[str]) -> set[str]:
    """The columns that an export added, should the file be opened again: cluster, and those that follow it."""
    found: set[str] = set()
    following = False
    for name in names:
        stem = re.sub("_[0-9]+$", "", name)
        following = stem == "cluster" or (following and bool(re.fullmatch("cluster_name|distance|PC[0-9]+", stem)))
        if following:
            found.add(name)
    return found


def _split(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|^ID(?=[a-z]|POL)", r"\g<0> ", name)
    return re.findall(r"n°|[^\W\d_]+|#", spaced.lower())


def _is_compound(word: str, endings: frozenset[str]) -> bool:
    """Such as policyid or vertragsnummer."""
    stems = (word.removesuffix(ending) for ending in endings if word.endswith(ending))
    return any(stem in _THINGS or stem.removesuffix("s") in _THINGS for stem in stems)


def _by_name(words: list[str], distinct: bool, quantity: bool) -> ColumnReason | None:
    if not words:
        return None
    first, last = words[0], words[-1]
    if last in _CODES or _is_compound(last, _CODES) or (first in _CODES - {"key"} and not quantity):
        return ColumnReason.CODE_NAME
    others = [word for word in words if word not in _NUMBERINGS]
    numbered = last in _NUMBERINGS or first in ("numero", "numéro", "n°")
    if (
        (first in _KEYS and not quantity)
        or (first.startswith("id") and first[2:] in _THINGS)
        or _is_compound(last, _NUMBERINGS)
        or (numbered and bool(others) and others[-1] in _THINGS)
        # "Claim number" is a key only if no two are alike; otherwise it counts claims.
        or (distinct and not quantity and (numbered or last.endswith(("nummer", "claimid"))))
        or (distinct and len(words) == 1 and first in _THINGS | _COUNTERS)
    ):
        return ColumnReason.IDENTIFIER_NAME
    return None


def _by_digits(cells: pa.Array, sample: Floats) -> ColumnReason | None:
    padded = matches(cells, "^ *0[0-9]+ *$")
    one_length = len({len(cell) for cell in cells.to_pylist()}) == 1
    if padded.mean() >= 0.05 or (padded.any() and one_length and sample.max() >= 1000):
        return ColumnReason.LEADING_ZEROS
    if matches(cells, "^ *[0-9]{16,} *$").mean() > 0.5 or (
        one_length and matches(cells, "^ *[0-9]{11,} *$").all() and (sample % 100).any()
    ):
        return ColumnReason.LONG_DIGITS
    return None


def _is_date(words: list[str], sample: Floats, quantity: bool) -> bool:
    """Such as 20240131, or a spreadsheet's day count under a name that says so."""
    if quantity or words[-2:] == ["to", "date"]:
        return False
    # "Km at the renewal date" is no date, though "closed on date" is one.
    words = next((words[:at] for at in range(1, len(words) - 2) if words[at] in _WHEN), words)
    year, month, day = sample // 10_000, sample // 100 % 100, sample % 100
    named = not _DATES.isdisjoint(words) or any(word.endswith(("datum", "date")) for word in words[-1:])
    event = not _EVENTS.isdisjoint(words)
    if ((year >= 1900) & (year <= 2200) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all():
        return named or event or (len(sample) >= 3 and not (sample % 1).any())
    if words[-1:] in (["start"], ["end"], ["inception"], ["expiry"]) and len(words) > 1 and words[0] not in _THINGS:
        return False  # Such as fund_at_start.
    middle = np.median(sample)
    # Unlike a start capital, a count of days is small and not round, and one of seconds is huge.
    counted = (middle < 80_000 and (sample % 100).any()) or middle > 1e9
    return bool(middle >= 3000 and (named or (event and (counted or words[-1] in _EVENTS))))


def _is_running_count(numbers: Floats, shortest: int) -> bool:
    values = numbers[~np.isnan(numbers)]
    if len(values) < shortest or values.max() - values.min() + 1 != len(values):
        return False
    if len(values) >= 20:
        return bool((np.diff(np.sort(values)) == 1).all())
    return bool((np.diff(values) == 1).all() and (values[0] <= 1 or values[0] > 2200 or values[0] % 100 == 1))
