"""Matching the names of columns as a person would."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice

from stepmeans.core.errors import UnknownColumn


def folded(name: str) -> str:
    """Return the name without what a reader takes for no difference: case, spacing, and how an accent is encoded."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def match_name(wanted: str, names: Collection[str], where: str) -> str:
    """Return the name that was meant, whatever its letter case or surrounding spaces, unless that is ambiguous."""
    if wanted in names:
        return wanted
    matches = [name for name in names if folded(name) == folded(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise UnknownColumn(
            f"“{wanted}” could mean {' or '.join(f'“{name}”' for name in matches)}. Type the name exactly."
        )
    if close := similar_name(wanted, names):
        raise UnknownColumn(f"There is no column “{wanted}” in {where}. Did you mean “{close}”?")
    listed = ", ".join(islice(names, 12)) + (", …" if len(names) > 12 else "")
    raise UnknownColumn(f"There is no column “{wanted}” in {where}. Choose from: {listed}.")


def similar_name(wanted: str, names: Iterable[str]) -> str | None:
    """Return what a mistyped name may have meant, in any letter case."""
    by_folded = {folded(name): name for name in names}
    return next((by_folded[close] for close in get_close_matches(folded(wanted), by_folded, n=1)), None)


def unique_names(wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the names that repeat, or are `taken`, in any letter case: premium, premium_2."""
    wanted, used = list(wanted), {name.casefold() for name in taken}
    reserved = {name.casefold() for name in wanted}
    copies: Counter[str] = Counter()
    names = []
    for base in wanted:
        name = base
        while name.casefold() in used or (name != base and name.casefold() in reserved):
            copies[base] += 1
            name = f"{base}_{copies[base] + 1}"
        used.add(name.casefold())
        names.append(name)
    return names
