"""Two columns that say where a row is, and their way to kilometers on a flat map."""

from stepmeans.data.expression import Call, Constant, Expression, Reference
from stepmeans.data.value import Value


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
            Call("-", (Reference(name), Constant(origin)))
            for name, origin in zip(self.columns, self.origin, strict=True)
        )
        if self.in_degrees:  # The short way around the globe.
            turns = Call("ROUND", (Call("/", (east, Constant(360.0))), Constant(0.0)))
            east = Call("-", (east, Call("*", (Constant(360.0), turns))))
        return [Call("*", (way, Constant(km))) for way, km in zip((east, north), self.km_per_unit, strict=True)]
