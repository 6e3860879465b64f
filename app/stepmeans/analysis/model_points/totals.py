"""Actual totals against the model points' estimates of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from stepmeans.analysis.model_points.points import ModelPoints, segments_of
from stepmeans.core.arrays import Floats, Indices
from stepmeans.data.names import folded
from stepmeans.data.words import decimals, number, percent

NEAR_ZERO = 0.01
"""A total under this share of its gross is mostly cancellation, and no basis for a percentage."""
MET = 1e-6

Role = Literal["calibrated", "implied", "feature", "independent"]
ROLE_MEANINGS = {
    "calibrated": "The scale factors were set to reproduce this total, so it proves nothing.",
    "implied": "A sum of calibrated columns: it holds when they do, so it proves nothing.",
    "feature": "Not calibrated, but the points were chosen with it in view, so it is a weak test.",
    "independent": "Played no part in choosing the points or their factors: a real test.",
}

DOUBTFUL_IMPACT = 0.1
"""An impact that is off by more than this share is pointed out, whatever the tolerance for totals."""


@dataclass(frozen=True, eq=False)
class Total:
    name: str
    role: Role
    actual: float
    """Over the whole portfolio, rows that were left out included."""
    estimate: float
    gross: float
    """The sum of the absolute values."""
    left_out: float = 0.0
    """The part of `actual` that no point stands for."""
    by_segment: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(segments, 3) actual, estimate and gross."""
    mix_of: str = ""
    """The text column of which this counts one level."""
    impact: "Total | None" = None
    """The total of stress minus base. The base is the first table that has this total, and has other amounts."""

    @property
    def error(self) -> float:
        return self.estimate - self.actual

    @property
    def near_zero(self) -> bool:
        return abs(self.actual) < NEAR_ZERO * self.gross

    @property
    def share(self) -> float:
        """The error as a share of the total's size or, where that is near zero, of the gross."""
        return self.error / (self.gross if self.near_zero else abs(self.actual)) if self.gross else 0.0

    @property
    def proves_nothing(self) -> bool:
        return self.role in ("calibrated", "implied")

    @property
    def miss(self) -> float:
        """The error on the rows that the points stand for, or 0 where it is only rounding."""
        miss = self.error + self.left_out
        return miss if abs(miss) > MET * self.gross else 0.0

    @property
    def is_unmet(self) -> bool:
        return self.role == "calibrated" and self.miss != 0

    @property
    def has_doubtful_impact(self) -> bool:
        return self.impact is not None and abs(self.impact.share) > DOUBTFUL_IMPACT

    def within(self, tolerance: float) -> bool:
        only_rounding = self.proves_nothing and not self.miss and not self.left_out
        return only_rounding or abs(self.share) <= tolerance + 1e-12

    def tells(self, tolerance: float) -> bool:
        """Whether it does more than hold by construction."""
        return not (self.proves_nothing and self.within(tolerance)) or self.is_unmet or self.impact is not None

    def result(self, tolerance: float) -> str:
        """The verdict, and whether it is worth anything."""
        if self.is_unmet:
            return "Not met"
        if self.within(tolerance):
            if self.proves_nothing:
                return self.role.capitalize()
            return ("Near zero" if self.near_zero else "Within") + (", feature" if self.role == "feature" else "")
        return f"Outside, {self.role}" if self.role != "independent" else "Outside"

    def in_segment(self, segment: int) -> "Total":
        actual, estimate, gross = self.by_segment[segment].tolist()
        impact = self.impact and self.impact.in_segment(segment)
        return replace(self, actual=actual, estimate=estimate, gross=gross, left_out=0.0, impact=impact)

    def amount_text(self, amount: float) -> str:
        """All amounts of one total get the same decimals."""
        places = min(12, decimals([self.gross], 5))
        if all(round(part, places) % 1 == 0 for part in (self.actual, self.estimate, self.left_out)):
            places = 0
        return f"{round(amount, places) + 0.0:,.{places}f}" if self.gross < 1e18 else f"{amount:.6g}"

    @property
    def share_text(self) -> str:
        return signed_percent(self.share) + (" of gross" if self.near_zero else "")


@dataclass(frozen=True)
class Unmatched:
    policies: int = 0
    """Rows of the portfolio that the other table lacks."""
    points: int = 0
    """Those of them that are model points."""
    rows: int = 0
    """Rows of the other table that the portfolio lacks."""


@dataclass(frozen=True, eq=False)
class Totals:
    """Those of one table: the portfolio itself, or another that was matched to it."""

    name: str
    lines: tuple[Total, ...] = ()
    notes: tuple[str, ...] = ()
    path: Path | None = None
    sha256: str = ""
    unmatched: Unmatched = Unmatched()
    untested: tuple[str, ...] = ()
    """Each column that has no total, with the reason."""
    errors: tuple[str, ...] = ()
    """Sentences on cells that hold an error in place of an amount."""
    problem: str = ""
    """Why there are no lines."""

    def in_segment(self, segment: int) -> "Totals":
        return replace(self, lines=tuple(line.in_segment(segment) for line in self.lines))


def total_names(tables: Sequence[Totals], tolerance: float) -> list[str]:
    """Return each total once, those of the checked files first. One that tells nothing is listed only if all do."""
    names: dict[str, str] = {}
    lines = [line for table in (*tables[1:], tables[0]) for line in table.lines]
    for line in [line for line in lines if line.tells(tolerance)] or lines:
        names.setdefault(folded(line.name), line.name)
    return list(names.values())


def lines_named(table: Totals, names: Sequence[str]) -> list[Total | None]:
    own = {folded(line.name): line for line in table.lines}
    return [own.get(folded(name)) for name in names]


def signed_percent(share: float) -> str:
    return "0.00%" if abs(share) < 5e-5 else ("+" if share > 0 else "-") + percent(abs(share), 2)


def tolerance_text(tolerance: float) -> str:
    return f"±{number(100 * tolerance)}%"


def add_up(points: ModelPoints, name: str, role: Role, values: Floats, left_out: Indices) -> Total:
    """`values` has one number for each row of the portfolio; `left_out` lists the data rows that have no point."""
    used = values if len(points.fit.rows) == len(values) else values[points.fit.rows]
    rest, parts = values[left_out], points.factors * values[points.rows]
    sizes = np.abs(used)
    actual, gross = float(used.sum() + rest.sum()), float(sizes.sum() + np.abs(rest).sum())
    total = Total(name, role, actual, float(parts.sum()), gross, float(rest.sum()))
    if not points.settings.segments:
        return total
    codes, point_segments = segments_of(points.fit)
    sums = np.bincount(codes, used), np.bincount(point_segments, parts), np.bincount(codes, sizes)
    return replace(total, by_segment=np.column_stack(sums))
