"""Everything that the user can set. A Recipe is a plain immutable value: undo is only an earlier one."""

import math
from typing import Any, Literal

from stepmeans.core.errors import Refusal
from stepmeans.core.scaling import Scale
from stepmeans.data.value import Value

MAX_K = 10_000
MAX_RESTARTS = 10_000
MAX_MULTIPLIER = 1e15

StartKind = Literal["k-means++", "random-rows", "random-grouping", "centroids", "grouping"]
Fill = Literal["none", "mean", "median", "own-level"]


class Limit(Value, frozen=True):
    """A cap or a floor: a value in the data's units, or a percentile from 0 to 100."""

    value: float
    percentile: bool = False


class Feature(Value, frozen=True):
    name: str
    enabled: bool = True
    """Switched off, a feature keeps its other settings."""
    multiplier: float = 1.0
    reason: str = ""
    floor: Limit | None = None
    cap: Limit | None = None
    log: bool = False
    fill: Fill = "none"
    """`own-level` is for a category, whose blank cells then form a level."""
    category: bool = False
    """Read a column of numbers as codes. Text always is a category."""


class Ratio(Value, frozen=True):
    """A derived column."""

    name: str
    numerator: str
    denominator: str


class Measure(Value, frozen=True):
    """A figure per cluster: a column's mean by row weight or, with a denominator, a ratio of sums."""

    column: str
    denominator: str | None = None

    @property
    def label(self) -> str:
        return self.column if self.denominator is None else f"{self.column} / {self.denominator}"


class Start(Value, frozen=True):
    kind: StartKind = "k-means++"
    centroids: dict[str, tuple[float, ...]] = {}
    """For `centroids`: by coordinate name, k values in the data's units."""
    column: str | None = None
    """For `grouping`."""

    @property
    def is_given(self) -> bool:
        return self.kind in ("centroids", "grouping")


class ModelPointSettings(Value, frozen=True):
    calibrate: bool = True
    totals: tuple[str, ...] | None = None
    """The columns whose totals are to be met; None for the features."""
    segments: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    """Paths of other tables to test the totals on."""
    tolerance: float = 0.01
    nearest: bool = False
    """Take the row nearest each centroid, rather than the rows that together resemble the portfolio best."""


class Notes(Value, frozen=True):
    """Choices that describe or use a fit without changing it."""

    cluster_names: tuple[str, ...] = ()
    """By cluster; blank or absent where a cluster has only its number."""
    measures: tuple[Measure, ...] = ()
    """Ratios of sums for the profile."""
    key: str | None = None
    """The column that names a row."""
    purpose: str = ""
    author: str = ""
    model_points: ModelPointSettings | None = None


class Recipe(Value, frozen=True):
    features: tuple[Feature, ...]
    k: int = 4
    """A given start has its own k, and this one is then unused."""
    scale: Scale = "zscore"
    ratios: tuple[Ratio, ...] = ()
    row_weight: str | None = None
    start: Start = Start()
    restarts: int = 10
    seed: int = 0
    restart: int | None = None
    """Keep this restart, counted from 0, rather than the best."""
    thorough: bool = False
    order_by: Measure | None = None
    holdout: float = 0.0
    """The share of rows that are labeled but kept out of everything that is learned."""
    notes: Notes = Notes()

    @property
    def enabled(self) -> tuple[Feature, ...]:
        return tuple(feature for feature in self.features if feature.enabled)

    def feature(self, name: str) -> Feature:
        return next((feature for feature in self.features if feature.name == name), Feature(name, enabled=False))

    def with_feature(self, name: str, **changes: Any) -> "Recipe":
        changed = self.feature(name).but(**changes)
        if all(feature.name != name for feature in self.features):
            return self.but(features=(*self.features, changed))
        return self.but(features=tuple(changed if old.name == name else old for old in self.features))

    def with_notes(self, **changes: Any) -> "Recipe":
        return self.but(notes=self.notes.but(**changes))

    def with_k(self, k: int) -> "Recipe":
        """Names and a given start belong to the old clusters, so they go."""
        start = Start() if self.start.is_given else self.start
        return self.but(k=k, start=start, restart=None).with_notes(cluster_names=())

    def with_centroids(self, centroids: dict[str, tuple[float, ...]]) -> "Recipe":
        """Start from exactly these: no search replaces them, and nothing renumbers them."""
        k = len(next(iter(centroids.values())))
        recipe = self if k == self.k else self.with_k(k)
        return recipe.but(start=Start("centroids", centroids), restart=None, thorough=False, order_by=None)

    def with_equal_multipliers(self) -> "Recipe":
        return self.but(features=tuple(feature.but(multiplier=1.0) for feature in self.features))

    def essentials(self) -> "Recipe":
        """Recipes with equal essentials give the same clusters."""
        return self.but(features=tuple(feature.but(reason="") for feature in self.enabled), notes=Notes())

    def scores_like(self, other: "Recipe") -> bool:
        """Whether scoring a range of k gives both the same figures."""
        own, others = (recipe.with_k(1).but(order_by=None).essentials() for recipe in (self, other))
        return own == others

    @property
    def scored_k(self) -> int | None:
        """None where the clusters are not those that scoring this k gives, as with a given start."""
        return self.k if self.with_k(self.k).essentials() == self.essentials() else None

    def check(self) -> None:
        """Refuse what is wrong whatever the data."""
        if not self.enabled:
            raise Refusal("No feature is switched on. Choose at least one column to cluster on.")
        for feature in self.enabled:
            check_multiplier(feature.name, feature.multiplier)
            for limit in filter(None, (feature.floor, feature.cap)):
                if not math.isfinite(limit.value) or (limit.percentile and not 0 <= limit.value <= 100):
                    raise Refusal(
                        f"A cap or floor of “{feature.name}” must be a number, or a percentile from 0 to 100."
                    )
        if not any(feature.multiplier for feature in self.enabled):
            raise Refusal("Every multiplier is zero, so all rows are alike. Set at least one above zero.")
        if not 1 <= self.k <= MAX_K:
            raise Refusal(f"k must be from 1 to {MAX_K:,}, not {self.k:,}.")
        if not 1 <= self.restarts <= MAX_RESTARTS:
            raise Refusal(f"The number of restarts must be from 1 to {MAX_RESTARTS:,}, not {self.restarts:,}.")
        if self.restart is not None and not 0 <= self.restart < self.restarts:
            raise Refusal(f"There is no restart {self.restart + 1}: choose one from 1 to {self.restarts}.")
        if self.seed < 0:
            raise Refusal("The seed cannot be negative. Use a whole number from 0 up.")
        if not 0 <= self.holdout < 1:
            raise Refusal("The holdout is a share of the rows: at least 0 and below 1.")


def check_multiplier(name: str, multiplier: float) -> None:
    if multiplier < 0:
        raise Refusal(
            f"The multiplier of “{name}” is negative. Distances square it, so it would act as {-multiplier:g}. "
            "Use zero or more."
        )
    if not multiplier <= MAX_MULTIPLIER:
        raise Refusal(f"The multiplier of “{name}” must be a number from 0 to {MAX_MULTIPLIER:g}.")
