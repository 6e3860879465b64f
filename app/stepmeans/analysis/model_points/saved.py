"""The model points of a Fit, chosen once: a project, the window and the report all get the same rows and factors."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import assemble_fit
from stepmeans.analysis.fit.naming import Naming
from stepmeans.analysis.fit.saved_fit import continued_in_segments
from stepmeans.analysis.fit.segments import find_segments
from stepmeans.analysis.model_points.choosing import choose_points
from stepmeans.analysis.model_points.points import ModelPoints, SavedPoints, point_settings
from stepmeans.core.arrays import Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.run import Run
from stepmeans.core.runtime.progress import QUIET, Progress

_chosen: WeakKeyDictionary[Run, dict[object, SavedPoints]] = WeakKeyDictionary()


def model_points(fit: Fit, progress: Progress = QUIET) -> ModelPoints:
    known = _chosen.setdefault(fit.run, {})
    if (saved := known.get(_basis(fit))) is None:
        saved = known[_basis(fit)] = choose_points(fit, progress)
    return ModelPoints(fit, np.array(saved.rows), np.array(saved.factors))


def save_points(fit: Fit, progress: Progress = QUIET) -> SavedPoints | None:
    """None where the Recipe asks for no points, or for points that cannot be had: the rest must still be saved."""
    if fit.recipe.model_points is None:
        return None
    try:
        model_points(fit, progress)
    except Refusal:
        return None
    return _chosen[fit.run][_basis(fit)]


def with_saved_points(fit: Fit, saved: SavedPoints, progress: Progress = QUIET) -> Fit:
    """Return the Fit that gives the saved points, even if a later release would choose others."""
    _require(len(saved.rows) == len(saved.factors) == fit.k and all(0 <= factor < np.inf for factor in saved.factors))
    _require(all(0 <= row < fit.table.row_count and fit.position_of(row) is not None for row in saved.rows))
    positions = np.searchsorted(fit.rows, saved.rows)
    if fit.recipe.segments and not fit.segments:
        fit = _in_segments(fit, saved, positions, progress)
    _require(np.array_equal(fit.run.labels[positions], np.arange(fit.k)))
    _chosen.setdefault(fit.run, {})[_basis(fit)] = saved.but(centroids=())
    return fit


def _basis(fit: Fit) -> object:
    """Everything besides the Run that the choice rests on. Even a column that is no feature can be read as codes."""
    codes = frozenset(feature.name for feature in fit.recipe.features if feature.category)
    return point_settings(fit.recipe).but(checks=(), tolerance=0.0), codes


def _in_segments(whole: Fit, saved: SavedPoints, positions: Indices, progress: Progress) -> Fit:
    """Format version 1 kept a fit of the whole beside the clusters of the points. Only those of the points remain."""
    _require([len(centroid) for centroid in saved.centroids] == [len(whole.points.multipliers)] * whole.k)
    segments, codes = find_segments(whole.prepared, whole.recipe.segments, whole.k)
    _require(len(np.unique(codes[positions])) == len(segments.values))
    run = continued_in_segments(whole.prepared, codes, np.array(saved.centroids), codes[positions], progress)
    fit = assemble_fit(whole.recipe, whole.prepared, run, (), (), segments)
    return Naming().renamed(whole, whole.cluster_names).onto(replace(fit, components=whole.components))


def _require(holds: bool) -> None:
    if not holds:
        raise Refusal("The project's model points do not match its clusters: the file is damaged. Use another copy.")
