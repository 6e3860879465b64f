"""Everything that the user can set. A Recipe is a plain immutable value, so undo is only an earlier one.

Each setting is declared here and nowhere else. `editing.py` has the rules for changing one.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import structs

from stepmeans.analysis.recipe import parts
from stepmeans.analysis.recipe.parts import MAX_K, Limit, Measure, Start
from stepmeans.analysis.recipe.step_forms import FormulasForm, JoinsForm, RatiosForm
from stepmeans.core.errors import InvalidSetting
from stepmeans.core.scaling import Scale
from stepmeans.data.inputs import Input, InputFiles
from stepmeans.data.settings.forms import Amount, ColumnName, ColumnNames, Share, Switch, Text, Whole, Word
from stepmeans.data.settings.row_numbers import RowNumbers
from stepmeans.data.settings.setting import Setting, check_settings, values_of
from stepmeans.data.steps.changes import Changes
from stepmeans.data.steps.formula import Filter, Formula
from stepmeans.data.steps.join import Join
from stepmeans.data.steps.leaving_out import LeaveOut
from stepmeans.data.steps.step import Step
from stepmeans.data.tariff.derived import Credible, DerivedRatio
from stepmeans.data.tariff.grouping import Group
from stepmeans.data.tariff.holdout import HoldOut
from stepmeans.data.tariff.location import Locate
from stepmeans.data.tariff.roles import CREDIBLE, LOCATION, RATIOS, Roles
from stepmeans.data.value import Value

STEPS = "Data steps"
"""The heading of the settings that make the table, and so are read before those that name its columns."""
ROLES = "Roles"
GROUPS = "Groups and territories"
_ROLE = parts.RoleForm(numeric=True)

SCALE_NAMES = {
    "zscore": "z-score",
    "zscore-population": "z-score (divisor n)",
    "range": "Range, 0 to 1",
    "robust": "Robust (median, IQR)",
    "none": "None",
}
FILL_NAMES = {
    "none": "Leave the row out",
    "mean": "Fill with the mean",
    "median": "Fill with the median",
    "own-level": "Make blanks a level",
}


class Feature(Value, frozen=True):
    name: str
    enabled: bool = True
    """Switched off, a feature keeps its other settings."""
    multiplier: Annotated[float, Setting("The multiplier", "Stretch this feature.", parts.MultiplierForm())] = 1.0
    reason: Annotated[str, Setting("Reason", "Why that multiplier was chosen.", Text(), changes_fit=False)] = ""
    category: Annotated[bool, Setting("Category", "Treat a numeric code as a category.", Switch())] = False
    """Text always is a category."""
    fill: Annotated[
        Literal["none", "mean", "median", "own-level"],
        Setting("Gaps", "Fill gaps: mean, median, or own-level for text.", Word.titled(FILL_NAMES, "HOW")),
    ] = "none"
    floor: Annotated[
        Limit | None, Setting("Floor", "A least value, or a percentile such as 1%.", parts.LimitForm())
    ] = None
    cap: Annotated[
        Limit | None, Setting("Cap", "A greatest value, or a percentile such as 99%.", parts.LimitForm())
    ] = None
    log: Annotated[bool, Setting("Log", "Take the natural log.", Switch())] = False


_FACTORS = Word({"calibrated": True, "counts": False}, {True: "Calibrated to totals", False: "Plain row counts"})
_PICKS = Word(
    {"balanced": False, "nearest": True},
    {False: "Balanced, to resemble the portfolio together", True: "Nearest to each centroid"},
)


class ModelPointSettings(Value, frozen=True):
    calibrate: Annotated[bool, Setting("Scale factors", "calibrated, or counts.", _FACTORS, "--factors")] = True
    nearest: Annotated[
        bool, Setting("Rows", "Each cluster's row: balanced, or nearest to the centroid.", _PICKS, "--pick", False)
    ] = False
    totals: Annotated[
        tuple[str, ...] | None,
        Setting("Totals to reproduce", "The columns to reproduce. By default the features.", ColumnNames()),
    ] = None
    segments: Annotated[
        tuple[str, ...], Setting("Segments", "Columns whose values must not mix.", ColumnNames(), "--segment")
    ] = ()
    checks: Annotated[
        tuple[Input, ...],
        Setting("Checked on", "Another table to test the totals on, by the key.", InputFiles(), "--check", False),
    ] = ()
    tolerance: Annotated[
        float, Setting("Tolerance", "The error to accept.", Share(needs_sign=True, metavar="P%"), changes_fit=False)
    ] = 0.01


class Recipe(Value, frozen=True):
    features: tuple[Feature, ...] = ()

    joins: Annotated[
        tuple[Join, ...],
        Setting("Joins", "Add another table's columns, by key.", JoinsForm(sums=False), "--join", panel=STEPS),
        Setting("Summing joins", "Add another table's sums per key.", JoinsForm(sums=True), "--join-sum", panel=STEPS),
    ] = ()
    formulas: Annotated[
        tuple[Formula, ...],
        Setting("Ratios", "A column that is one column over another.", RatiosForm(), "--ratio", panel=STEPS),
        Setting("Formulas", "A computed column, written as in Excel.", FormulasForm(), "--formula", panel=STEPS),
    ] = ()
    where: Annotated[str, Setting("Filter", "Keep the rows for which this is true.", Text("EXPR"), panel=STEPS)] = ""
    leave_out: Annotated[
        str, Setting("Rows left out", "Leave out these rows of this file, such as 3,7-9.", RowNumbers(), panel=STEPS)
    ] = ""
    changes: Annotated[
        bool, Setting("Changes", "Cluster each row's change since the row before.", Switch(), panel=STEPS)
    ] = False

    exposure: Annotated[str | None, Setting("Exposure", "Such as policy years.", _ROLE, "", False, ROLES)] = None
    claims: Annotated[str | None, Setting("Claims", "The count of claims.", _ROLE, "", False, ROLES)] = None
    losses: Annotated[str | None, Setting("Losses", "The amount of the claims.", _ROLE, "", False, ROLES)] = None
    premium: Annotated[str | None, Setting("Premium", "For loss ratios.", _ROLE, "", False, ROLES)] = None
    location: Annotated[
        tuple[str, str] | None, Setting("Location", "Longitude and latitude.", parts.LocationForm(), "", False, ROLES)
    ] = None

    by: Annotated[
        str | None, Setting("Clustered by", "Cluster the values of this column.", ColumnName(), panel=GROUPS)
    ] = None
    credibility: Annotated[
        float | None,
        Setting(
            "Half credible at", "Expected claims for half credibility. By default estimated.", Amount(), panel=GROUPS
        ),
    ] = None
    loss_cap: Annotated[
        float | None, Setting("Loss cap", "Cap each row's losses for credible_pure_premium.", Amount(), panel=GROUPS)
    ] = None
    connected: Annotated[
        bool, Setting("Connected", "Make territories that are one piece each.", Switch(), panel=GROUPS)
    ] = False
    min_share: Annotated[
        float | None,
        Setting(
            "Least share", "A connected territory's least share of the exposure. By default 1%.", Share(), panel=GROUPS
        ),
    ] = None
    compare: Annotated[
        tuple[str, ...],
        Setting("Tested beside", "Test these columns on unseen claims too.", ColumnNames(), "", False, GROUPS),
    ] = ()

    k: Annotated[int, Setting("k", "The number of clusters.", Whole(1, MAX_K, metavar="K"), "-k")] = 4
    """A given start has its own k, and this one is then unused."""
    scale: Annotated[
        Scale, Setting("Scale", "zscore, zscore-population, range, robust or none.", Word.titled(SCALE_NAMES))
    ] = "zscore"
    row_weight: Annotated[
        str | None, Setting("Row weight", "Row weights, such as exposure.", ColumnName(numeric=True), "--weight")
    ] = None
    start: Annotated[
        Start,
        Setting("Start", "k-means++, random-rows or random-grouping.", parts.RandomStartForm()),
        Setting("Centroids", "Start from these, in the data's units.", parts.CentroidsForm(), "--centroids"),
        Setting("Grouping", "Start from this grouping.", parts.GroupingForm(), "--assignment"),
    ] = Start()
    restarts: Annotated[int, Setting("Restarts", "How many starts to try.", Whole(1, 10_000))] = 10
    restart: Annotated[
        int | None, Setting("Restart kept", "Keep this restart rather than the best.", Whole(1, offset=1))
    ] = None
    seed: Annotated[int, Setting("Seed", "Decides every random draw.", Whole(0))] = 0
    thorough: Annotated[bool, Setting("Better optimum", "Search further for a better optimum.", Switch())] = False
    holdout: Annotated[
        float, Setting("Holdout", "Label but do not fit this share of the rows, such as 0.3.", Share(below_one=True))
    ] = 0.0
    holdout_where: Annotated[
        str, Setting("Held out where", "Hold out the rows for which this is true.", Text("EXPR"))
    ] = ""
    order_by: Annotated[
        Measure | None,
        Setting("Numbered by", "Number the clusters by a column's mean, or by a ratio of sums.", parts.MeasureForm()),
    ] = None

    cluster_names: Annotated[
        tuple[str, ...], Setting("Names", "A name for cluster N.", parts.ClusterNamesForm(), "--name", False)
    ] = ()
    """By cluster; blank or absent where a cluster has only its number."""
    measures: Annotated[
        tuple[Measure, ...],
        Setting("Measures", "A ratio of sums for the profile.", parts.MeasuresForm(), "--measure", False),
    ] = ()
    key: Annotated[str | None, Setting("Key", "The column that names a row.", ColumnName(), changes_fit=False)] = None
    title: Annotated[str, Setting("Title", "The report's title.", Text(), "", False, "Report")] = ""
    purpose: Annotated[str, Setting("Purpose", "What the grouping is for.", Text(), "", False, "Report")] = ""
    author: Annotated[str, Setting("Author", "Who answers for it.", Text("NAME"), "", False, "Report")] = ""
    model_points: ModelPointSettings | None = None

    @property
    def enabled(self) -> tuple[Feature, ...]:
        return tuple(feature for feature in self.features if feature.enabled)

    @property
    def unit(self) -> str:
        """The word for what is clustered."""
        return "group" if self.by else "row"

    @property
    def roles(self) -> Roles:
        return Roles(self.exposure, self.claims, self.losses, self.premium, self.location)

    @property
    def steps(self) -> tuple[Step, ...]:
        """The data steps, in the order in which they run."""
        return *self.row_steps, *self.tariff_steps

    @property
    def row_steps(self) -> tuple[Step, ...]:
        """Those that prepare the rows of the file."""
        steps: list[Step] = [*self.joins, *self.formulas]
        if self.where:
            steps.append(Filter(self.where))
        if self.leave_out:
            steps.append(LeaveOut(self.leave_out))
        if self.changes:
            steps.append(Changes(tuple(feature.name for feature in self.enabled if not feature.category)))
        return tuple(steps)

    @property
    def tariff_steps(self) -> tuple[Step, ...]:
        """Those that follow from the roles and the groups. A derived column is made only once a setting names it."""
        roles, steps = self.roles, list[Step]()
        measures = (*self.measures, *filter(None, [self.order_by]))
        named = {*(feature.name for feature in self.enabled), *(name for m in measures for name in m.columns)}
        needs_places = self.connected or LOCATION in named
        named |= {"credible_frequency", LOCATION} if self.by else {LOCATION} if self.connected else set()
        wanted = {name: RATIOS.get(name) or CREDIBLE.get(name, ()) for name in roles.derived if name in named}
        columns = {name: [roles.outcomes[role] for role in needed] for name, needed in wanted.items()}
        credible = [name for name in CREDIBLE if name in wanted]
        if self.holdout_where:
            steps.append(HoldOut(self.holdout_where))
        elif self.holdout and (self.by or credible):
            steps.append(HoldOut(share=self.holdout, seed=self.seed))
        if self.by:
            steps.append(Group(self.by, roles, self.row_weight))
        steps += [DerivedRatio.ratio(name, *columns[name]) for name in RATIOS if name in wanted]
        if roles.location and (credible or LOCATION in wanted):
            steps.append(Locate(roles.location, needs_places))
        for name in credible:
            outcome, exposure = columns[name]
            counts = name == "credible_frequency"
            strength, cap = (self.credibility, None) if counts else (None, self.loss_cap)
            steps.append(Credible(name, outcome, exposure, counts, strength, cap))
        return tuple(steps)

    @property
    def segments(self) -> tuple[str, ...]:
        return self.model_points.segments if self.model_points else ()

    @property
    def checks(self) -> tuple[Input, ...]:
        return self.model_points.checks if self.model_points else ()

    @property
    def files(self) -> tuple[Input, ...]:
        """Those that are joined or checked."""
        return *(join.file for join in self.joins), *self.checks

    def with_files(self, convert: Callable[[Input], Input]) -> "Recipe":
        points = self.model_points and self.model_points.but(checks=tuple(map(convert, self.checks)))
        return self.but(joins=tuple(join.but(file=convert(join.file)) for join in self.joins), model_points=points)

    def feature(self, name: str) -> Feature:
        return next((feature for feature in self.features if feature.name == name), Feature(name, enabled=False))

    def with_feature(self, name: str, **changes: Any) -> "Recipe":
        changed = self.feature(name).but(**changes)
        if all(feature.name != name for feature in self.features):
            return self.but(features=(*self.features, changed))
        return self.but(features=tuple(changed if old.name == name else old for old in self.features))

    def with_k(self, k: int) -> "Recipe":
        """Names, a given start and a chosen restart belong to the old clusters, so they go."""
        return self.but(k=k, start=Start() if self.start.is_given else self.start, restart=None, cluster_names=())

    def with_equal_multipliers(self) -> "Recipe":
        return self.but(features=tuple(feature.but(multiplier=1.0) for feature in self.features))

    def essentials(self) -> "Recipe":
        """Recipes with equal essentials give the same clusters."""
        features = tuple(feature.but(reason="") for feature in self.enabled)
        points = _essential(self.model_points) if self.segments else None
        essential = _essential(self.but(features=features, model_points=points))
        # Roles matter only where a data step or the least share rests on them.
        return essential.but(**structs.asdict(self.roles)) if self.tariff_steps else essential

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
            raise InvalidSetting("No feature is switched on. Choose at least one column to cluster on.")
        for feature in self.enabled:
            check_settings(feature, feature.name)
        if not any(feature.multiplier for feature in self.enabled):
            raise InvalidSetting("Every multiplier is zero, so all rows are alike. Set at least one above zero.")
        check_settings(self)
        if self.connected and not self.location:
            raise InvalidSetting("Connected territories need a location. Choose the longitude and the latitude.")
        if self.model_points and (self.by or self.connected):
            raise InvalidSetting("Model points are rows of the file. Cluster rows, not groups or territories.")
        if self.restart is not None and self.restart >= self.restarts:
            raise InvalidSetting(f"There is no restart {self.restart + 1}: choose one from 1 to {self.restarts}.")


def _essential(value: Any) -> Any:
    return value.but(**{s.field: s.default for s, _ in values_of(value) if not s.changes_fit})
