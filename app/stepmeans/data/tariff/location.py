"""Two columns that say where a row is, and their way to kilometers on a flat map."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal, TooLarge
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.spatial.projection import fit_projection
from stepmeans.data import arrow
from stepmeans.data.expression import Call, Constant, Expression, Reference
from stepmeans.data.formulas.evaluation import evaluate
from stepmeans.data.status import LABELED
from stepmeans.data.steps.step import Reader, Step
from stepmeans.data.table import Column, Table
from stepmeans.data.tariff.roles import EAST, LOCATION, NORTH, plain_name
from stepmeans.data.value import Value
from stepmeans.data.words import count

if TYPE_CHECKING:
    from stepmeans.core.spatial.cells import Cells

MOST_PLACES = 200_000


class Location(Value, frozen=True):
    columns: tuple[str, str]
    """East and north: longitude and latitude, or coordinates on a flat grid."""
    origin: tuple[float, float]
    km_per_unit: tuple[float, float]
    in_degrees: bool = True

    @property
    def expressions(self) -> list[Expression]:
        """Kilometers east and north of the origin."""
        east, north = (
            Call("-", (Reference(name), Constant(at))) for name, at in zip(self.columns, self.origin, strict=True)
        )
        if self.in_degrees:  # The short way around the globe.
            turns = Call("ROUND", (Call("/", (east, Constant(360.0))), Constant(0.0)))
            east = Call("-", (east, Call("*", (Constant(360.0), turns))))
        return [Call("*", (way, Constant(km))) for way, km in zip((east, north), self.km_per_unit, strict=True)]

    def kilometers(self, table: Table) -> Floats:
        """Return (rows, 2), with NaN where a row has no location."""
        values = dict(zip(self.columns, usable_coordinates(table, self.columns, self.in_degrees)[0], strict=True))
        return np.column_stack([evaluate(way, lambda column: values[column.name]) for way in self.expressions])


@dataclass(frozen=True, eq=False)
class Places:
    location: Location
    xy: Floats
    """(rows, 2) in kilometers, or NaN."""
    rows: Indices
    """Those that are in use and have a location. Edges and cells count among these."""

    @cached_property
    def edges(self) -> Indices:
        """(m, 2) the neighbors."""
        from stepmeans.core.spatial.neighbors import gabriel_edges

        return gabriel_edges(self._located())

    @cached_property
    def cells(self) -> "Cells":
        from stepmeans.core.spatial.cells import map_cells

        return map_cells(self._located())

    def neighbors_of(self, row: int) -> Indices:
        pairs = self.rows[self.edges]
        return np.sort(pairs[:, ::-1][pairs == row])

    def _located(self) -> Floats:
        if len(self.rows) > MOST_PLACES:
            raise TooLarge(
                f"There are {len(self.rows):,} places, and neighbors are found for up to {MOST_PLACES:,}. "
                "Cluster by a key, such as the postcode."
            )
        return self.xy[self.rows]


class Locate(Step, frozen=True):
    columns: tuple[str, str]
    needed: bool = True
    """If not, groups that are no places, and so have lost these columns, go without."""

    only_for_fitting = True

    @property
    def title(self) -> str:
        return f"Locate by {self.columns[0]} and {self.columns[1]}"

    def run(self, table: Table, read: Reader, progress: Progress) -> Table:
        if not all(map(table.has, names := _east_first(self.columns))):
            if self.needed:
                raise Refusal("There are no places to map. Cluster by a key such as the postcode, or use no location.")
            return self.recorded(table, "Not used", np.empty(0, np.int64), [])
        (east, north), notes = usable_coordinates(table, names)
        known, in_use = ~np.isnan(east), table.status.has(LABELED)
        if not len(rows := np.flatnonzero(known & in_use)):
            raise Refusal(f"No row has both “{names[0]}” and “{names[1]}”. Choose other columns as the location.")
        if names != self.columns:
            notes.append(f"By their names, “{names[0]}” is taken as the longitude and “{names[1]}” as the latitude.")
        if _are_degrees(names, east, north):
            longitude, latitude, *scale = fit_projection(east[rows], north[rows])
            location = Location(names, (longitude, latitude), (scale[0], scale[1]))
        else:
            unit, km = ("meters", 0.001) if np.abs([east[rows], north[rows]]).max() > 10_000 else ("kilometers", 1.0)
            location = Location(names, (float(np.median(east[rows])), float(np.median(north[rows]))), (km, km), False)
            notes.append(f"The location is not in degrees, so it is taken as {unit} on a flat grid.")
            if np.abs(east[rows]).max() <= 90 and np.abs(north[rows]).max() <= 360:
                notes.append(f"If “{names[0]}” is a latitude, the two are swapped: give the longitude first.")
        lost = np.flatnonzero(in_use & ~known)
        summary = f"{count(len(rows), 'place')}" + (f", and {len(lost):,} with no location" if len(lost) else "")
        added = [] if table.has(LOCATION) else [_place_column(table, names, known)]
        return self.recorded(
            table, summary, lost, names, added, notes, Places(location, location.kilometers(table), rows)
        )


def places_of(table: Table) -> Places | None:
    return table.details(Places)


def usable_coordinates(
    table: Table, names: tuple[str, str], in_degrees: bool | None = None
) -> tuple[list[Floats], list[str]]:
    """Return the two columns, with a gap in both wherever they are no place, and notes."""
    east, north = map(table.numbers, ordered := _east_first(names))
    known, wrong, notes = ~np.isnan(east + north), np.zeros(len(east), np.bool_), []
    if _are_degrees(ordered, east, north) if in_degrees is None else in_degrees:
        wrong = (np.abs(east) > 360) | (np.abs(north) > 90)
        if 10 * wrong.sum() > known.sum():
            raise Refusal(
                f"“{ordered[1]}” is beyond 90 in {count(int(wrong.sum()), 'row')}, so it is no latitude. "
                "If longitude and latitude are swapped, swap the columns' names back. "
                "Coordinates on a flat grid can be named easting and northing."
            )
        # Geocoders write 0, 0 for an address that they cannot find. It is believed only among places near it.
        is_zero = (east == 0) & (north == 0)
        if is_zero.any() and not ((np.hypot(east, north) < 3) & ~is_zero).any():
            wrong |= is_zero
    if wrong.any():
        notes.append(
            f"{count(int(wrong.sum()), 'row')} with a location of 0, 0 or off the globe, which counts as none."
        )
    return [np.where(known & ~wrong, table.numbers(name), np.nan) for name in names], notes


def _east_first(names: tuple[str, str]) -> tuple[str, str]:
    return (names[1], names[0]) if _is_named((names[1], names[0])) else names


def _is_named(names: tuple[str, str]) -> bool:
    """Whether the names say that the first is east and the second north."""
    words = [set(re.findall(r"[a-z]+", name.lower())) | {plain_name(name)} for name in names]
    return all(any(re.fullmatch(way, word) for word in own) for way, own in zip((EAST, NORTH), words, strict=True))


def _are_degrees(names: tuple[str, str], east: Floats, north: Floats) -> bool:
    """Columns that are called longitude and latitude may hold a few strays. Others must lie wholly on the globe."""
    if re.search("easting|northing|km|meter|metre", " ".join(names).lower()):
        return False
    if _is_named(names):
        return bool(2 * ((np.abs(east) > 360) | (np.abs(north) > 360)).sum() < np.isfinite(east + north).sum())
    return not ((np.abs(east) > 360) | (np.abs(north) > 90)).any()


def _place_column(table: Table, names: tuple[str, str], known: np.ndarray) -> Column:
    east, north = (arrow.number_text(arrow.from_numpy(table.numbers(name).round(5), ~known)) for name in names)
    text = pc.if_else(arrow.from_numpy(known), pc.binary_join_element_wise(east, north, arrow.string(", ")), east)
    return Column(LOCATION, "place", pa.chunked_array([text]))
