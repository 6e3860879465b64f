"""The steps that make features from the outcomes: ratios such as the frequency, and their credible forms."""

from dataclasses import dataclass

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.credibility import Credibility, claim_credibility, loss_credibility
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import sum_by
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.status import LABELED, RowCode
from stepmeans.data.steps.formula import Formula
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Column, Table
from stepmeans.data.tariff.grouping import grouping_of, source_of
from stepmeans.data.tariff.location import Places, places_of
from stepmeans.data.words import number


class DerivedRatio(Formula, frozen=True):
    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        return table if table.has(self.name) else super().run(table, read, progress)


@dataclass(frozen=True, eq=False)
class Experience:
    """Each row's own claims or losses, and how far they are believed. Held-out rows have none."""

    actual: Floats
    expected: Floats
    relativities: Floats
    """The credible ones, θ."""
    strength: float
    """λ"""
    by_chance: bool

    def level(self, rows: Indices) -> float:
        """Return these rows' actual over expected. Claims with no exposure behind them do not count."""
        rows = rows[self.expected[rows] > 0]
        return float(self.actual[rows].sum() / self.expected[rows].sum()) if self.actual[rows].sum() > 0 else 1.0

    def by_cluster(self, rows: Indices, labels: Labels, k: int) -> Floats:
        """Return each cluster's relativity: the mean of its rows' credible ones, weighted by what they expect.

        Where groups are left out, it is against the average of the others, as an observed relativity is.
        """
        weights = self.expected[rows] + (sum_by(labels, self.expected[rows], k) == 0)[labels]
        means = sum_by(labels, weights * self.relativities[rows], k) / np.maximum(sum_by(labels, weights, k), 1e-300)
        return means / self.level(rows)


class ClaimExperience(Experience):
    pass


class LossExperience(Experience):
    pass


class Credible(Step, frozen=True):
    name: str
    outcome: str
    exposure: str
    counts: bool = True
    """Whether the outcome counts claims, or else is an amount."""
    strength: float | None = None
    """In place of the estimate."""
    cap: float | None = None
    """On each source row's amount."""

    @property
    def title(self) -> str:
        return f"Credibility of {self.outcome} / {self.exposure}"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        exposure, outcome, squares = self._sums(table)
        if not outcome[exposure > 0].sum() > 0:
            raise Refusal(f"“{self.outcome}” is 0 in every fitted row that has exposure, so there is nothing to weigh.")
        rate, places = outcome[exposure > 0].sum() / exposure.sum(), places_of(table)

        def estimate(rows: Indices, edges: Indices | None, strength: float | None) -> Credibility:
            if self.counts:
                return claim_credibility(outcome[rows], exposure[rows], edges, strength, progress)
            return loss_credibility(outcome[rows], exposure[rows], squares[rows], edges, strength, progress)

        in_use, relativities = np.flatnonzero(table.status.has(LABELED)), np.full(table.row_count, np.nan)
        units, by_chance = "groups" if grouping_of(table) else "rows", True
        if not places or len(places.rows) < len(in_use):  # Without a location, a group borrows from the portfolio.
            found = estimate(in_use, None, self.strength)
            relativities[in_use], strength, by_chance = found.relativities, found.strength, found.by_chance
            units += " with a location" if places else ""
        if places:
            # The places alone may claim more or less than the portfolio, in whose terms θ and λ are both given.
            rows = places.rows[exposure[places.rows] > 0]
            level = outcome[rows].sum() / (rate * exposure[rows].sum()) if outcome[rows].sum() > 0 else 1.0
            found = estimate(places.rows, places.edges, self.strength and self.strength * level)
            relativities[places.rows], strength = found.relativities * level, self.strength or found.strength / level
        kind = ClaimExperience if self.counts else LossExperience
        experience = kind(outcome, rate * exposure, relativities, strength, by_chance and found.by_chance)
        added = [] if table.has(self.name) else [Column(self.name, "number", None, relativities * rate)]
        summary, notes = self._words(strength, found.by_chance, places, units)
        return self.recorded(table, summary, in_use[:0], [self.outcome, self.exposure], added, notes, experience)

    def _sums(self, table: Table) -> list[Floats]:
        """Return each row's exposure, outcome, and sum of squared surprises."""
        grouping, source = grouping_of(table), source_of(table)
        fitted = source.status.has([RowCode.IN_USE])
        exposure, outcome = (
            np.where(fitted, np.nan_to_num(source.numbers(n)), 0.0) for n in (self.exposure, self.outcome)
        )
        outcome = outcome if self.cap is None else np.minimum(outcome, self.cap)
        parts = [exposure, outcome, np.square(outcome - exposure * (outcome.sum() / (exposure.sum() or 1.0)))]
        if not grouping:
            return parts
        return [table.numbers(self.exposure), grouping.sums(outcome), grouping.sums(parts[2])]

    def _words(self, strength: float, by_chance: bool, places: Places | None, units: str) -> tuple[str, list[str]]:
        amount = f"{number(strength)} expected {'claims' if self.counts else 'losses'}"
        source = "borrowing from neighbors" if places else "Bühlmann-Straub"
        summary = f"Half credible at {amount}{'' if self.strength is None else ', as given'}; {source}"
        if not by_chance:
            return summary, []
        flat = ", so their credible figures are nearly flat" if self.strength is None else ""
        return summary, [f"The {units} differ in {self.outcome} no more than by chance{flat}. Do not price on them."]


def claim_experience(table: Table) -> Experience | None:
    return table.details(ClaimExperience)
