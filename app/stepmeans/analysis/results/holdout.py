"""The fitted rows beside the held-out ones: which differences between the clusters come back, and which are noise."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.recipe import Measure
from stepmeans.analysis.results.profile import Figure, Profile
from stepmeans.core.arrays import Floats
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.words import count

HOLDS, PARTLY, NOISE, NOTHING = "Holds", "Holds in part", "May be noise", "Nothing to compare"
EXPLANATION = (
    "“Comes back” is how much of the fitted differences between clusters the held-out rows show again, give or take "
    "two standard errors: 100% is all, and 0% is none. Where that range reaches 0%, the differences may be noise. "
    "Features come back by construction, so the real test is the other columns."
)


@dataclass(frozen=True, eq=False)
class Pair:
    title: str
    fitted: Figure
    held_out: Figure
    is_feature: bool
    persistence: float
    """The slope of the held-out figures on the fitted ones, across the clusters. NaN where there is none."""
    error: float
    """Its standard error, from the scatter of the held-out rows."""

    @property
    def verdict(self) -> str:
        if np.isnan(self.persistence):
            return NOTHING
        if not self.persistence > 2 * self.error:
            return NOISE
        return HOLDS if self.persistence >= 0.5 else PARTLY

    @property
    def comes_back(self) -> str:
        if np.isnan(self.persistence):
            return ""
        return f"{self.persistence:z,.0%} ± {f'{2 * self.error:,.0%}' if np.isfinite(self.error) else '∞'}"


@dataclass(frozen=True, eq=False)
class HoldoutComparison:
    """Figures have one value for each cluster, and last one for all."""

    lines: list[str]
    fitted_sizes: list[Figure]
    held_out_sizes: list[Figure]
    pairs: list[Pair]
    """The measures, then the columns that are not features, then the features."""

    @property
    def headline(self) -> str:
        fitted, held_out = (int(sizes[0].values[-1]) for sizes in (self.fitted_sizes, self.held_out_sizes))
        return f"Fitted on {count(fitted, 'row')}, with {held_out:,} held out."


def compare_holdout(fit: Fit, progress: Progress = QUIET) -> HoldoutComparison | None:
    held_out = fit.prepared.held_out
    if held_out is None or not held_out.any():
        return None
    progress.report("Comparing the two parts")
    parts = []
    for chosen in ~held_out, held_out:
        only = np.zeros(fit.table.row_count, np.bool_)
        only[fit.rows[chosen]] = True
        parts.append(Profile.of_fit(fit, only))
    fitted, held = parts
    in_use = [feature for feature in fit.space.features if feature.multiplier]
    features = {Measure(feature.name) for feature in in_use}
    # Claims over exposure is no test of clusters that were made from the same ratio.
    features |= {Measure(f.ratio.numerator, f.ratio.denominator) for f in in_use if f.ratio}
    means = sorted((Measure(figure.title) for figure in fitted.means(progress)), key=features.__contains__)
    measures = [m for m in fit.recipe.notes.measures if held.has(m.column) and held.has(m.denominator or m.column)]

    def pair(measure: Measure) -> Pair:
        progress.check()
        before, after = fitted.measure(measure)[0], held.measure(measure)[0]
        is_feature = measure in features
        return Pair(measure.label, before, after, is_feature, *_persistence(before.values[: fit.k], held, measure))

    pairs = [pair(measure) for measure in dict.fromkeys([*measures, *means])]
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
