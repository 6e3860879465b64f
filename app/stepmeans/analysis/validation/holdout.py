"""The fitted rows beside the held-out ones: which differences between the clusters come back, and which are noise."""

from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.results.profile import Profile
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, cluster_column
from stepmeans.analysis.validation.restating import restating
from stepmeans.core.arrays import Floats
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.words import count

HOLDS, PARTLY, NOISE, NOTHING = "Holds", "Holds in part", "May be noise", "Nothing to compare"
EXPLANATION = (
    "“Comes back” is how much of the fitted differences between clusters the held-out rows show again, give or take "
    "two standard errors: 100% is all, and 0% is none. Where that range reaches 0%, the differences may be noise. "
    "A figure that restates a feature, or that one was made from, comes back by construction and gets no verdict."
)


@dataclass(frozen=True, eq=False)
class Pair:
    title: str
    fitted: ResultColumn
    held_out: ResultColumn
    is_test: bool
    persistence: float
    """The slope of the held-out figures on the fitted ones, across the clusters. NaN where there is none."""
    error: float
    """Its standard error, from the scatter of the held-out rows."""

    @property
    def verdict(self) -> str | None:
        if not self.is_test:
            return None
        if np.isnan(self.persistence):
            return NOTHING
        if not self.persistence > 2 * self.error:
            return NOISE
        return HOLDS if self.persistence >= 0.5 else PARTLY


@dataclass(frozen=True, eq=False)
class HoldoutComparison:
    """Figures have one value for each cluster, and last one for all."""

    lines: list[str]
    fitted_sizes: list[ResultColumn]
    held_out_sizes: list[ResultColumn]
    pairs: list[Pair]
    """The measures, then the columns that are a test, then the others."""

    @property
    def headline(self) -> str:
        fitted, held_out = (int(sizes[0].values[-1]) for sizes in (self.fitted_sizes, self.held_out_sizes))
        return f"Fitted on {count(fitted, 'row')}, with {held_out:,} held out."

    def verdict_table(self) -> ResultTable:
        pairs = self.pairs
        columns = [
            ResultColumn("Figure", [pair.title for pair in pairs], key="figure"),
            ResultColumn("Comes back", [pair.persistence for pair in pairs], "{:z,.0%}".format, key="comes_back"),
            ResultColumn("Give or take", [pair.error for pair in pairs], _two_errors, key="error"),
            ResultColumn("Verdict", [pair.verdict for pair in pairs], str, key="verdict"),
            ResultColumn("", ["" if pair.is_test else "No test: it restates a feature" for pair in pairs]),
        ]
        columns = columns if any(columns[-1].values) else columns[:-1]
        return ResultTable("Whether the differences hold", columns, self.headline, [EXPLANATION])

    def part_table(self, pair: Pair | None) -> ResultTable:
        """Return one figure, and the clusters' shares, in the two parts."""
        columns = [cluster_column(self.lines, len(self.lines) - 1)]
        if pair:
            values = np.nan_to_num([0.0, *pair.fitted.values, *pair.held_out.values])
            for title, figure in ("Fitted", pair.fitted), ("Held out", pair.held_out):
                columns.append(replace(figure, title=title, text=pair.fitted.format, bars=(values.min(), values.max())))
        for title, sizes in ("Fitted share", self.fitted_sizes), ("Held-out share", self.held_out_sizes):
            columns.append(replace(sizes[-1], title=title, bars=None))
        return ResultTable(f"{pair.title}, by cluster" if pair else "By cluster", columns, has_total=True)


def _two_errors(error: float) -> str:
    return f"± {2 * error:,.0%}" if np.isfinite(error) else "± ∞"


def compare_holdout(fit: Fit, progress: Progress = QUIET) -> HoldoutComparison | None:
    held_out = fit.prepared.held_out
    if held_out is None or not held_out.any():
        return None
    progress.report("Comparing the two parts")
    parts = []
    for chosen in ~held_out, held_out:
        only = np.zeros(fit.table.row_count, np.bool_)
        only[fit.rows[chosen]] = True
        parts.append(Profile(fit, only))
    fitted, held = parts
    means = [Measure(name) for name in fitted.names(progress)]
    no_tests = restating(fit, [*fit.recipe.measures, *means], progress)

    def pair(measure: Measure) -> Pair:
        progress.check()
        before, after = fitted.measure(measure)[0], held.measure(measure)[0]
        slope, error = _persistence(before.values[: fit.k], held, measure)
        return Pair(before.title, before, after, measure not in no_tests, slope, error)

    measures = [*fit.recipe.measures, *sorted(means, key=no_tests.__contains__)]
    pairs = list({found.title: found for found in map(pair, dict.fromkeys(measures))}.values())
    return HoldoutComparison(fitted.lines, fitted.sizes(), held.sizes(), pairs)


def _persistence(fitted: Floats, held: Profile, measure: Measure) -> tuple[float, float]:
    """Weighted least squares over the clusters. A held-out figure's error is that of a ratio of sums."""
    rows = np.flatnonzero(held.groups < held.k)
    above, below = (terms[rows] for terms in held.terms(measure))
    known = ~np.isnan(above + below)
    above, below, labels = above[known], below[known], held.groups[rows][known]
    weights = np.bincount(labels, below, held.k)
    used = (weights > 0) & ~np.isnan(fitted)
    if used.sum() < 2 or np.ptp(fitted[used]) <= 1e-12 * np.abs(fitted[used]).max():
        return np.nan, np.nan

    figures = np.bincount(labels, above, held.k) / np.where(weights > 0, weights, np.inf)
    scatter = np.bincount(labels, np.square(above - figures[labels] * below), held.k)[used]
    weights, figures, sizes = weights[used], figures[used], np.bincount(labels, minlength=held.k)[used]
    offsets = fitted[used] - np.average(fitted[used], weights=weights)
    spread = weights @ offsets**2
    slope = float((weights * offsets) @ (figures - figures[0]) / spread)
    if (spare := sizes.sum() - len(sizes)) < 1:
        return slope, np.inf
    # A small cluster without a claim shows no scatter of its own, so none is taken to have less than the average.
    pooled = scatter.sum() * sizes.sum() / spare * weights / weights.sum()
    return slope, float(np.sqrt(offsets**2 @ np.maximum(scatter, pooled)) / spread)
