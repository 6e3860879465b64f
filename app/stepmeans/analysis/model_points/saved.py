"""The model points of a Fit, chosen once: a project, the window and the report all get the same rows and factors."""

from weakref import WeakKeyDictionary

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.model_points.choosing import choose_points, joined_labels
from stepmeans.analysis.model_points.points import ModelPoints, settings_of
from stepmeans.analysis.model_points.points import SavedPoints as SavedPoints
from stepmeans.analysis.model_points.segments import find_segments
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.nearest import nearest_labels
from stepmeans.core.lloyd.run import Run
from stepmeans.core.runtime.progress import QUIET, Progress

_chosen: WeakKeyDictionary[Run, dict[object, SavedPoints]] = WeakKeyDictionary()


def model_points(fit: Fit, progress: Progress = QUIET) -> ModelPoints:
    known = _chosen.setdefault(fit.run, {})
    if saved := known.get(_basis(fit)):
        return _rebuilt(fit, saved, progress)
    points, known[_basis(fit)] = choose_points(fit.prepared, fit.recipe, fit.run, progress)
    return points


def save_points(fit: Fit, progress: Progress = QUIET) -> SavedPoints | None:
    """None where the Recipe asks for no points, or for points that cannot be had: the rest must still be saved."""
    if fit.recipe.notes.model_points is None:
        return None
    try:
        model_points(fit, progress)
    except Refusal:
        return None
    return _chosen[fit.run][_basis(fit)]


def restore_points(fit: Fit, saved: SavedPoints) -> None:
    """Have this Fit give the saved points, even if a later release would choose others."""
    _rebuilt(fit, saved, QUIET)
    _chosen.setdefault(fit.run, {})[_basis(fit)] = saved


def _basis(fit: Fit) -> object:
    """Everything besides the Run that the choice rests on. Even a column that is no feature can be read as codes."""
    codes = frozenset(feature.name for feature in fit.recipe.features if feature.category)
    return settings_of(fit.recipe).but(checks=(), tolerance=0.0), codes


def _rebuilt(fit: Fit, saved: SavedPoints, progress: Progress) -> ModelPoints:
    columns = settings_of(fit.recipe).segments
    _require(len(saved.rows) == len(saved.factors) == fit.k and all(0 <= factor < np.inf for factor in saved.factors))
    _require(all(0 <= row < fit.table.row_count and fit.position_of(row) is not None for row in saved.rows))
    rows, segments, labels = np.array(saved.rows), find_segments(fit.prepared, columns, fit.k), fit.run.labels
    positions = np.searchsorted(fit.rows, rows)
    if columns:
        _require([len(centroid) for centroid in saved.centroids] == [len(fit.points.multipliers)] * fit.k)
        centroids, owners = np.array(saved.centroids), segments.codes[positions]
        _require(bool(np.isfinite(centroids).all()) and len(set(owners.tolist())) == len(segments.names))
        by_segment = [
            nearest_labels(fit.points.take(own), centroids[owners == segment], progress)
            for segment, own in enumerate(segments.positions)
        ]
        labels = joined_labels(segments, by_segment)
    _require(np.array_equal(labels[positions], np.arange(fit.k)))
    return ModelPoints(fit.prepared, fit.recipe, segments, labels, rows, np.array(saved.factors))


def _require(holds: bool) -> None:
    if not holds:
        raise Refusal("The project's model points do not match its clusters: the file is damaged. Use another copy.")
