"""The test of the clusters on claims that the fit never saw: how much deviance their relativities save."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.preparation import Prepared, held_out_among
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.results.relativities import cluster_relativities
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable
from stepmeans.analysis.validation.holdout import HOLDS, NOISE
from stepmeans.analysis.validation.restating import restating
from stepmeans.core.arrays import Floats, Indices, Mask
from stepmeans.core.credibility import claim_credibility
from stepmeans.core.groups import sum_by
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.spatial.deviance import Saving, deviance_saved
from stepmeans.data.levels import levels_of
from stepmeans.data.status import RowCode, RowReason, RowStatus
from stepmeans.data.table import Table
from stepmeans.data.tariff.derived import claim_experience
from stepmeans.data.tariff.grouping import source_of
from stepmeans.data.tariff.holdout import HoldOut, shuffled
from stepmeans.data.tariff.roles import outcome_columns
from stepmeans.data.words import count

FOLDS = 5
MEANING = (
    "Deviance saved is how much better the relativities predict unseen claims than one rate for all, as Poisson "
    "deviance. It holds when it is more than two standard errors above 0."
)
_KEPT_ROWS = 300_000
"""Up to this many, the folds stay standardized from one k to the next."""


class _Claims:
    """The claims of a Fit's labeled source rows, and what the fitted ones lead one to expect."""

    def __init__(self, fit: Fit, rows: Indices, held_out: Mask) -> None:
        source, roles = source_of(fit.table), fit.recipe.roles
        self.exposure, self.claims = (
            np.nan_to_num(source.numbers(n or "")[rows]) for n in (roles.exposure, roles.claims)
        )
        self.held_out, self.fitted = held_out, ~held_out
        self.rate = self.claims[self.fitted].sum() / (self.exposure[self.fitted].sum() or np.inf)

    def saved(self, relativities: Floats) -> Saving:
        """`relativities` has one for each row. Where there is none, the one rate for all stands."""
        held = self.held_out
        return deviance_saved(
            np.nan_to_num(relativities[held], nan=1.0), self.claims[held], self.rate * self.exposure[held]
        )

    def saved_by_levels(self, codes: np.ndarray) -> Saving:
        sums = (sum_by(codes[self.fitted], v[self.fitted], codes.max() + 1) for v in (self.claims, self.exposure))
        claims, exposure = (np.maximum(values, 0) for values in sums)
        return self.saved(claim_credibility(claims, exposure).relativities[codes])


def _claims_of(fit: Fit) -> tuple[_Claims, Saving] | None:
    rows, positions, status = fit.source_rows
    held_out = held_out_among(rows, status)
    if held_out is None or not held_out.any() or not fit.recipe.roles.has_frequency:
        return None
    claims = _Claims(fit, rows, held_out)
    return claims, claims.saved(cluster_relativities(fit)[fit.run.labels[positions]])


def unseen_table(fit: Fit, progress: Progress = QUIET) -> ResultTable | None:
    """Return a line for the clusters, and one for each column that is tested beside them."""
    if (found := _claims_of(fit)) is None:
        return None
    (claims, saving), recipe, source = found, fit.recipe, source_of(fit.table)
    names, savings, notes = [count(fit.k, "cluster")], [saving], [MEANING]
    for name in recipe.compare:
        progress.check()
        codes = levels_of(source, source.column(name)).codes[fit.source_rows[0]] + 1
        names.append(f"{name} ({count(len(np.unique(codes)), 'level')})")
        savings.append(claims.saved_by_levels(codes))
    verdicts: list[str | None] = [HOLDS if each.deviance > 2 * each.standard_error else NOISE for each in savings]
    headline = f"On unseen claims the clusters save a deviance of {saving.deviance:z,.0f}, give or take "
    headline += f"{2 * saving.standard_error:,.0f}: " + ("they hold." if verdicts[0] == HOLDS else "that may be noise.")
    if restates_claims(fit, progress):
        verdicts[0], headline = None, "The features restate the claims, so unseen claims are no test of the clusters."
    outcomes = outcome_columns(source, recipe.roles)
    for line, name in enumerate(recipe.compare, 1):
        if name in outcomes and name not in (recipe.exposure, recipe.premium):
            verdicts[line] = None
            notes.append(f"“{name}” restates the claims, so unseen claims are no test of it.")
    if recipe.compare:
        notes.append(
            "A column's relativities are those of its levels in the fitted rows, with Bühlmann-Straub credibility."
        )
    whole = "{:z,.1f}".format
    columns = [
        ResultColumn("Grouping", names, key="grouping"),
        ResultColumn("Deviance saved", [each.deviance for each in savings], whole, key="deviance_saved"),
        ResultColumn("Standard error", [each.standard_error for each in savings], whole, key="error"),
        ResultColumn("Verdict", verdicts, str, key="verdict"),
    ]
    return ResultTable(f"Test on {count(int(claims.held_out.sum()), 'held-out row')}", columns, headline, notes)


def restates_claims(fit: Fit, progress: Progress) -> bool:
    """Whether a held-out row's own claims decide its cluster. They never reach a group or a credible figure."""
    if fit.recipe.by:
        return False
    used = {feature.name for feature in fit.space.features if feature.multiplier}
    if claim_experience(fit.table) and used <= {"credible_frequency", "credible_pure_premium", "location"}:
        return False
    return bool(restating(fit, [Measure(fit.recipe.claims or "")], progress))


class Folds:
    """Five parts of the fitted source rows. Each is predicted by a fit, with its own credibility, on the other four."""

    def __init__(self, prepared: Prepared, recipe: Recipe, progress: Progress) -> None:
        self._recipe = recipe.but(
            holdout=0.0, holdout_where="", restarts=recipe.restarts if recipe.by else min(recipe.restarts, 3)
        )
        self._tables = list(self._split(prepared, progress))
        self._prepared: list[Prepared | None] = [None] * len(self._tables)

    def saved(self, k: int, progress: Progress) -> Saving:
        savings = []
        for fold, table in enumerate(self._tables):
            fit = make_fit(table, self._recipe.with_k(k), progress, self._prepared[fold])
            self._prepared[fold] = fit.prepared if len(fit.rows) <= _KEPT_ROWS else None
            savings += [found[1]] if (found := _claims_of(fit)) else []
        deviances, errors = np.reshape(savings, (-1, 2)).T
        return Saving(float(deviances.sum()), float(np.linalg.norm(errors)))

    def _split(self, prepared: Prepared, progress: Progress) -> Iterator[Table]:
        table = source_of(prepared.table)
        status = table.status if self._recipe.by else prepared.status
        # The user's own holdout must not sway the choice of k, so it is set aside altogether.
        aside = (RowReason(RowCode.FILTERED) if r.code is RowCode.HELD_OUT else r for r in status.reasons)
        status = RowStatus(status.places, tuple(aside))
        steps = self._recipe.tariff_steps
        redone = {name for done in table.history if done.step in steps for name in done.added}
        columns = tuple(column for column in table.columns if column.name not in redone)
        history = tuple(done for done in table.history if done.step not in steps and not isinstance(done.step, HoldOut))
        rows = status.labeled()
        folds = shuffled(len(rows), self._recipe.seed) % FOLDS
        for fold in range(FOLDS):
            part = replace(
                table, columns=columns, history=history, status=status.marked(rows[folds == fold], RowCode.HELD_OUT)
            )
            for step in steps:
                part = step.run(part, lambda *_: part, progress)  # noqa: B023 (These steps read no file.)
            yield part
