"""The fitted way from columns to standardized coordinates: transform, then center and scale."""

from collections.abc import Sequence

import numpy as np

from stepmeans.core.arrays import Floats, Labels
from stepmeans.data.expression import Call, Constant, Expression, Reference
from stepmeans.data.formulas.evaluation import evaluate
from stepmeans.data.levels import Levels, as_fitted
from stepmeans.data.table import Table
from stepmeans.data.tariff.location import Location
from stepmeans.data.value import Value
from stepmeans.data.words import count, number

LARGEST_Z = 1e100
"""Below it, sums of squares stay finite."""
UNSEEN = -2
"""The code of a level that the fit never saw. All its indicators are 0."""


class FittedFeature(Value, frozen=True):
    """A number is one coordinate: fill, floor and cap, log, then (x - center) / spread.

    A category is one indicator per level, and a location is kilometers east and north. Each of their coordinates has
    its own center, and all have one spread.
    """

    name: str
    multiplier: float
    centers: tuple[float, ...] = (0.0,)
    spread: float = 1.0
    """0 for a constant feature, whose z is 0 in every row."""
    fill: float | None = None
    floor: float | None = None
    cap: float | None = None
    log: bool = False
    levels: tuple[str, ...] | None = None
    """Trimmed cell texts; "" where blank cells form a level."""
    location: Location | None = None

    @property
    def coordinate_names(self) -> list[str]:
        if self.location:
            return [f"{self.name}: km {way}" for way in ("east", "north")]
        if self.levels is None:
            return [self.name]
        return [f"{self.name}: {level or '(blank)'}" for level in self.levels]

    @property
    def coordinate_labels(self) -> list[str]:
        """Names for values in the feature's own units, which a log changes."""
        return [f"log {self.name}"] if self.log else self.coordinate_names

    def read(self, table: Table) -> Floats | Labels:
        """For each row of the Table, the number as it stands, or the level's code (-1 for a gap)."""
        if self.location:
            return self.location.kilometers(table)
        if self.levels is None:
            return table.numbers(self.name)
        return self.recode(as_fitted(table, table.column(self.name), self.levels))

    def recode(self, found: Levels) -> Labels:
        places = {level: place for place, level in enumerate(self.levels or ())}
        return np.array([*(places.get(name, UNSEEN) for name in found.names), places.get("", -1)], np.int32)[
            found.codes
        ]

    @property
    def expressions(self) -> list[Expression]:
        """For a feature that is no category: from the columns to each coordinate, in the feature's own units."""
        if self.location:
            return self.location.expressions
        value: Expression = Reference(self.name)
        for function, title, parameter in (
            ("IFERROR", "Fill", self.fill),
            ("MAX", "Floor", self.floor),
            ("MIN", "Cap", self.cap),
        ):
            if parameter is not None:
                value = Call(function, (value, Constant(parameter, parameter=title)))
        return [Call("LN", (value,)) if self.log else value]

    def transform(self, numbers: Floats) -> Floats:
        """Return the numbers in the feature's own units: NaN for a gap, and where there is no log."""
        return numbers if self.location else evaluate(self.expressions[0], lambda _: numbers)

    @np.errstate(over="ignore")  # Only in a row that is left out, or then refused.
    def transform_notes(self, numbers: np.ndarray, whose: str, fill: str = "value") -> list[str]:
        """Return a sentence on each transform that changes some of these numbers. `whose` is "its" or the like."""
        notes, name = [], f"“{self.name}”"
        if self.fill is not None and (gaps := int(np.isnan(numbers).sum())):
            notes.append(f"{count(gaps, 'gap')} in {name} filled with {whose} {fill}, {number(self.fill)}.")
        if self.floor is not None and (raised := int((numbers < self.floor).sum())):
            notes.append(f"{count(raised, 'value')} of {name} raised to {whose} floor, {number(self.floor)}.")
        if self.cap is not None and (lowered := int((numbers > self.cap).sum())):
            notes.append(f"{count(lowered, 'value')} of {name} lowered to {whose} cap, {number(self.cap)}.")
        return notes

    def standardize(self, read: Floats | Labels, out: Floats) -> None:
        """Write z into (n, coordinates). A gap, which only a zero multiplier lets through, becomes 0."""
        if self.spread == 0:
            out[:] = 0.0
        elif self.levels is not None:
            out[:] = ((read[:, None] == np.arange(len(self.levels))) - np.array(self.centers)) / self.spread
        else:
            z = self.transform(np.asarray(read, np.float64)).reshape(out.shape) - self.centers
            z /= self.spread
            out[:] = z if self.multiplier else np.nan_to_num(z, copy=False)


class Space(Value, frozen=True):
    """The features in order. Arrays here have one entry per coordinate."""

    features: tuple[FittedFeature, ...]

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def coordinate_names(self) -> list[str]:
        return [name for feature in self.features for name in feature.coordinate_names]

    @property
    def coordinate_labels(self) -> list[str]:
        return [label for feature in self.features for label in feature.coordinate_labels]

    @property
    def widths(self) -> list[int]:
        return [len(feature.centers) for feature in self.features]

    @property
    def blocks(self) -> list[slice]:
        """Each feature's coordinates."""
        stops = np.cumsum(self.widths).tolist()
        return [slice(stop - width, stop) for stop, width in zip(stops, self.widths, strict=True)]

    @property
    def multipliers(self) -> Floats:
        return self.per_coordinate([feature.multiplier for feature in self.features])

    @property
    def centers(self) -> Floats:
        return np.array([center for feature in self.features for center in feature.centers])

    @property
    def spreads(self) -> Floats:
        return self.per_coordinate([feature.spread for feature in self.features])

    def per_coordinate(self, per_feature: Sequence[float]) -> Floats:
        return np.repeat(np.array(per_feature, np.float64), self.widths)

    def per_feature(self, per_coordinate: Floats) -> Floats:
        """Add up the last axis within each feature."""
        return np.add.reduceat(per_coordinate, [block.start for block in self.blocks], axis=-1)

    def with_multipliers(self, per_feature: Sequence[float]) -> "Space":
        return Space(tuple(f.but(multiplier=float(w)) for f, w in zip(self.features, per_feature, strict=True)))

    def to_own_units(self, z: Floats) -> Floats:
        """After any transform. A level's coordinate is its share."""
        return self.centers + z * self.spreads

    def to_data_units(self, z: Floats) -> Floats:
        return self.undo_logs(self.to_own_units(z))

    def undo_logs(self, own: Floats) -> Floats:
        """A mean becomes a geometric mean."""
        own, logged = own.copy(), self._logged
        own[..., logged] = np.exp(own[..., logged])
        return own

    def from_data_units(self, values: Floats) -> Floats:
        own, logged, spreads = np.array(values, np.float64), self._logged, self.spreads
        own[..., logged] = np.log(np.where(own[..., logged] > 0, own[..., logged], np.nan))
        return (own - self.centers) / np.where(spreads == 0, np.inf, spreads)

    @property
    def _logged(self) -> np.ndarray:
        return self.per_coordinate([feature.log for feature in self.features]) > 0
