"""The map's two axes, as a linear map from z."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.arrays import Floats
from stepmeans.core.pca import Components, principal_components
from stepmeans.core.raster import project
from stepmeans.data.words import percent

_MOST_ON_A_LINE = 20
"""So few rows of one feature lie on a number line, as on paper. More would cover each other there."""


class Axis(NamedTuple):
    kind: Literal["component", "coordinate", "row", "none"]
    place: int = 0


@dataclass(frozen=True, eq=False)
class Projection:
    axes: tuple[Axis, Axis]
    titles: tuple[str, str]
    names: list[str]
    """Of the coordinates."""
    matrix: Floats
    """(2, coordinates). An axis of row numbers, or none, is all zeros here."""
    offset: Floats
    components: Components
    multipliers: Floats
    """Those of the distance, per coordinate, even where the components are of the unmultiplied features."""

    @property
    def shows_components(self) -> bool:
        return all(axis.kind == "component" for axis in self.axes)

    def same_as(self, other: "Projection") -> bool:
        return np.array_equal(self.matrix, other.matrix) and np.array_equal(self.offset, other.offset)

    def place(self, z: Floats) -> Floats:
        """(..., 2) for centroids."""
        return z @ self.matrix.T + self.offset

    def place_rows(self, z: Floats, rows: np.ndarray) -> tuple[Floats, Floats]:
        """(2, n), and (2, 2) the least and greatest on each axis."""
        xy, ends = project(z, self.matrix, self.offset)
        for which, axis in enumerate(self.axes):
            if axis.kind == "row":
                xy[which], ends[which] = rows + 1, (rows[0] + 1, rows[-1] + 1)
        return xy, ends

    def moved_to(self, z: Floats, x: float, y: float) -> Floats:
        """The z nearest to this one that the map shows at (x, y). Its other components stay as they are."""
        weights = self.components.multipliers
        give = 1 / np.where(weights > 0, weights, 1.0)
        scaled, lengths = _unit_rows(self.matrix * give)
        return z + give * (np.linalg.pinv(scaled) @ (((x, y) - self.place(z)) / lengths))

    def metric(self) -> Floats | None:
        """The 2 × 2 form that gives the squared distance from map positions alone, if the map holds all of it."""
        if np.count_nonzero(self.multipliers) > 2:
            return None
        scaled, lengths = _unit_rows(self.matrix)
        back = np.linalg.pinv(scaled)
        used = self.multipliers > 0
        if not np.allclose(back[used] @ scaled, np.eye(len(used))[used], atol=1e-9):
            return None
        back = back / lengths * self.multipliers[:, None]
        return back.T @ back

    def continues_as(self, other: "Projection") -> bool:
        """Whether both show the same components of the same features, so that one can turn into the other."""
        return self.shows_components and (self.axes, self.names) == (other.axes, other.names)

    def toward(self, target: "Projection", share: float) -> "Projection":
        """Partway to `target`, by the shorter way: an axis that points against it is first turned over."""
        kept = (1 - share) * np.where(self.alignment(target) < 0, -1.0, 1.0)
        matrix, offset = kept[:, None] * self.matrix + share * target.matrix, kept * self.offset + share * target.offset
        return replace(target, matrix=matrix, offset=offset)

    def alignment(self, other: "Projection") -> Floats:
        """(2,) the cosine between each axis and the other's."""
        return (_unit_rows(self.matrix)[0] * _unit_rows(other.matrix)[0]).sum(axis=1)


def default_axes(fit: Fit) -> tuple[Axis, Axis]:
    """One or two coordinates show everything as they are."""
    used = np.flatnonzero(fit.points.multipliers).tolist()
    if len(used) > 2:
        return Axis("component", 0), Axis("component", 1)
    if len(used) == 2:
        return Axis("coordinate", used[0]), Axis("coordinate", used[1])
    return Axis("coordinate", used[0]), Axis("none" if len(fit.rows) <= _MOST_ON_A_LINE else "row")


def make_projection(
    fit: Fit, axes: tuple[Axis, Axis] | None = None, multipliers: Floats | None = None, multiplied: bool = True
) -> Projection:
    """`multipliers`, one per feature, stand in for the Fit's. Axes that are gone give way to the default."""
    space = fit.space
    weights = space.multipliers if multipliers is None else space.per_coordinate(multipliers.tolist())
    if multiplied and np.array_equal(weights, fit.components.multipliers):
        components = fit.components
    else:
        components = principal_components(fit.prepared.moments, weights if multiplied else np.sign(weights))
    limits = {"component": len(components.variances), "coordinate": len(weights), "row": 1, "none": 1}
    if axes is None or any(axis.place >= limits[axis.kind] for axis in axes):
        axes = default_axes(fit)
    if any(axis.place >= limits[axis.kind] for axis in axes):
        axes = Axis("component", 0), Axis("row")

    matrix, offset, titles = np.zeros((2, len(weights))), np.zeros(2), []
    for which, (kind, place) in enumerate(axes):
        if kind == "component":
            matrix[which] = components.loadings[place] * components.multipliers
            offset[which] = -matrix[which] @ components.means
            titles.append(f"PC{place + 1} ({percent(components.shares[place], 0)} of the variance)")
        elif kind == "coordinate":
            matrix[which, place], offset[which] = space.spreads[place], space.centers[place]
            titles.append(space.coordinate_labels[place])
        elif kind == "none":
            titles.append("")
        else:
            offset[which] = (fit.rows[0] + fit.rows[-1]) / 2 + 1
            titles.append("Row number")
    return Projection(axes, (titles[0], titles[1]), space.coordinate_labels, matrix, offset, components, weights)


def _unit_rows(matrix: Floats) -> tuple[Floats, Floats]:
    lengths = np.linalg.norm(matrix, axis=1)
    lengths[lengths == 0] = 1.0
    return matrix / lengths[:, None], lengths
