"""Which columns are the exposure, the claims, the losses, the premium and the location."""

import re
from collections.abc import Callable

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.data.table import Table
from stepmeans.data.value import Value
from stepmeans.data.words import count

RATIOS = {
    "frequency": ("claims", "exposure"),
    "severity": ("losses", "claims"),
    "pure_premium": ("losses", "exposure"),
    "loss_ratio": ("losses", "premium"),
}
CREDIBLE = {"credible_frequency": ("claims", "exposure"), "credible_pure_premium": ("losses", "exposure")}
LOCATION = "location"

# A name must match whole, in lower case and without separators, so that prior_claims is not taken. Earlier ones win.
_NAMES = {
    "exposure": ("(earned)?(exposures?|expo)(years?)?", "(policy|car|vehicle)years|yearsatrisk"),
    "claims": (
        "(n|nb|no|num|number)(of)?claims?|claims?(n|nb|no|num|count|counts)",
        "claims",
        "claim|clm|hasclaim|claimflag",
    ),
    "losses": (
        r"(total)?(claims?|loss)(amounts?|amt|costs?|cst\d?|paid|incurred)",
        "(total|incurred|paid|ultimate)?(loss|losses)|incurred|(incurred|paid)?claims",
    ),
    "premium": ("earnedprem(ium)?s?", "(gross|net)?(written)?prem(ium)?s?|gwp"),
}
_VAGUE_LOSSES = "amount|paid|cost|payment"
EAST, NORTH = "lon|long|lng|longitude|easting", "lat|latitude|northing"
_MOST_FREQUENT = 20
"""Claims for each unit of exposure. A column with more holds amounts."""


class Roles(Value, frozen=True):
    exposure: str | None = None
    claims: str | None = None
    losses: str | None = None
    premium: str | None = None
    location: tuple[str, str] | None = None

    @property
    def outcomes(self) -> dict[str, str]:
        """The column of each role that judges the clusters."""
        return {role: column for role in _NAMES if (column := getattr(self, role))}

    @property
    def has_frequency(self) -> bool:
        return bool(self.exposure and self.claims)

    @property
    def derived(self) -> list[str]:
        """The names of the features that follow from these roles."""
        ratios = [name for name, parts in (RATIOS | CREDIBLE).items() if set(parts) <= self.outcomes.keys()]
        return [*ratios, LOCATION] if self.location else ratios


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def guess_roles(table: Table, given: Roles) -> Roles:
    """Return the given roles, with a guess at the others. Nothing is guessed in a table that has no exposure."""
    taken = {*given.outcomes.values(), *(given.location or ())}
    free = {c.name: c.numbers for c in table.columns if c.numbers is not None and c.name not in taken}

    def take(*patterns: str, suits: Callable[[Floats], object] = lambda _: True) -> str | None:
        named = (name for pattern in patterns for name in free if re.fullmatch(pattern, plain_name(name)))
        found = next((name for name in named if suits(free[name])), None)
        free.pop(found or "", None)
        return found

    def are_counts(numbers: Floats) -> object:
        return not (numbers % 1 > 0).any() and np.nansum(numbers) <= _MOST_FREQUENT * np.nansum(table.numbers(exposure))

    def follows_claims(numbers: Floats) -> bool:
        return bool(claims) and _follows(numbers, table.numbers(claims or ""))

    exposure = given.exposure or take(*_NAMES["exposure"], suits=lambda numbers: np.nansum(numbers) > 0) or ""
    if not exposure:
        return given
    claims = given.claims or take(*_NAMES["claims"], suits=are_counts)
    losses = given.losses or take(*_NAMES["losses"]) or take(_VAGUE_LOSSES, suits=follows_claims)
    premium = given.premium or take(*_NAMES["premium"])
    east, north = given.location or (take(EAST), take(NORTH))
    return Roles(exposure, claims, losses, premium, (east, north) if east and north else None)


def outcome_columns(table: Table, roles: Roles) -> list[str]:
    """Return the outcomes: those with a role, and any other column that has a value only where there are claims."""
    named = [name for name in roles.outcomes.values() if table.has(name)]
    if roles.claims not in named:
        return named
    claims = table.numbers(roles.claims)
    others = (c for c in table.columns if c.numbers is not None and c.name not in named and not c.set_aside)
    return named + [column.name for column in others if _follows(table.numbers(column.name), claims)]


def _follows(numbers: Floats, claims: Floats) -> bool:
    """A claim can close with no payment, so a few claims may lack a value."""
    for rows in slice(1000), slice(None):  # The first rows settle it for most columns.
        has_value, has_none = np.abs(numbers[rows]) > 0, claims[rows] == 0
        if (has_value & has_none).any():
            return False
    return bool(has_none.any() and 2 * has_value.sum() > (claims > 0).sum() > 0)


def outcome_notes(table: Table, roles: Roles, rows: Indices) -> list[str]:
    """Return a sentence on each oddity in the outcomes of these rows. All of them stay in the sums."""
    notes, values = [], {role: table.numbers(name)[rows] for role, name in roles.outcomes.items()}
    for role, numbers in values.items():
        name = roles.outcomes[role]
        if role != "losses" and (blank := int(np.isnan(numbers).sum())):
            notes.append(f"“{name}” is blank in {count(blank, 'row')}, which counts as 0.")
        if role in ("exposure", "claims") and (negative := numbers < 0).any():
            notes.append(
                f"“{name}” is negative in {count(int(negative.sum()), 'row')}, first in row "
                f"{rows[negative.argmax()] + 1:,}. That is taken off the sums, as a reversal would be."
            )
    if roles.has_frequency and (idle := ~(np.abs(values["exposure"]) > 0)).any():
        claimed = int((idle & (values["claims"] > 0)).sum())
        with_claims = f", {claimed:,} of them with claims, which still count in the sums" if claimed else ""
        notes.append(f"{count(int(idle.sum()), 'row')} with no exposure{with_claims}.")
    return notes
