"""The engine as a scikit-learn estimator. Only this module needs scikit-learn: install `stepmeans[sklearn]`."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.errors import InvalidSetting, Refusal, UnknownColumn
from stepmeans.core.lloyd.algorithm import objective, run_lloyd
from stepmeans.core.lloyd.distinct import require_distinct
from stepmeans.core.lloyd.nearest import nearest_labels
from stepmeans.core.lloyd.points import ROUNDING, Points, prepare
from stepmeans.core.lloyd.run import Run
from stepmeans.core.starts.search import RandomStart, best_of
from stepmeans.core.starts.swaps import improve


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """Exact k-means, with a multiplier for each feature.

    The squared distance from a row x to a centroid c is sum_j multipliers_j² (x_j - c_j)². Nothing is standardized,
    and a run has no tolerance: it ends when no row changes cluster.

    Parameters
    ----------
    n_clusters : int
    multipliers : sequence of float, or dict from column name to float, or None
        Zero or more. A feature that is not named has 1.
    init : "k-means++", "random-rows", "random-grouping", or array of shape (n_clusters, n_features)
    n_init : int
        Restarts, of which the best is kept. Given centroids are run once.
    thorough : bool
        Whether to search for a better optimum afterward.
    random_state : int, RandomState or None

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features), unmultiplied
    labels_ : array of shape (n_samples,), from 0
    inertia_ : float, the weighted sum of squared distances
    n_iter_ : int
    multipliers_ : array of shape (n_features,)
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        multipliers: ArrayLike | Mapping[str, float] | None = None,
        init: RandomStart | ArrayLike = "k-means++",
        n_init: int = 10,
        thorough: bool = False,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.multipliers = multipliers
        self.init = init
        self.n_init = n_init
        self.thorough = thorough
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        check_scalar(self.n_init, "n_init", Integral, min_val=1)
        values = validate_data(self, X, dtype=np.float64, ensure_min_samples=self.n_clusters)
        multipliers = self._multipliers()
        run = self._run(_points(values, sample_weight, multipliers))
        self.multipliers_, self.cluster_centers_, self.labels_ = multipliers, run.centroids.copy(), run.labels
        self.inertia_, self.n_iter_, self._n_features_out = run.objective, run.iterations, len(run.centroids)
        return self

    def predict(self, X: ArrayLike) -> Labels:
        """Return each row's nearest centroid. The lowest-numbered wins a tie."""
        return nearest_labels(_points(self._new_rows(X), None, self.multipliers_), self.cluster_centers_)

    def transform(self, X: ArrayLike) -> Floats:
        """Return the distance from each row to each centroid, under the multipliers."""
        return cdist(self._new_rows(X), self.cluster_centers_, w=np.square(self.multipliers_))

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the objective of these rows. It rises with n_clusters and as multipliers fall."""
        return -objective(_points(self._new_rows(X), sample_weight, self.multipliers_), self.cluster_centers_)

    def _new_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "cluster_centers_")
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _multipliers(self) -> Floats:
        given: Any = self.multipliers
        if given is None:
            return np.ones(self.n_features_in_)
        if hasattr(given, "keys"):  # A Series goes by its names too.
            names, by_name = list(getattr(self, "feature_names_in_", ())), dict(given)
            if unknown := [name for name in by_name if name not in names]:
                raise UnknownColumn(
                    f"X has no column named {unknown[0]!r}. Multipliers by name need a DataFrame: in a Pipeline, "
                    'call set_output(transform="pandas").'
                )
            given = [by_name.get(name, 1.0) for name in names]
        return _amounts(given, self.n_features_in_, "multipliers", "feature")

    def _run(self, points: Points) -> Run:
        k, state = int(self.n_clusters), self.random_state
        seed = int(state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1))
        require_distinct(points, k)
        init: Any = self.init
        if not isinstance(init, str):
            if len(centroids := check_array(init, dtype=np.float64, input_name="init")) != k:
                raise InvalidSetting(f"n_clusters is {k}, but init has {len(centroids)} centroids.")
            run = run_lloyd(points, centroids)
        elif init in get_args(RandomStart):
            run = best_of(points, k, init, self.n_init, seed).run  # type: ignore[arg-type]
        else:
            raise InvalidSetting(f"init must be centroids or one of {get_args(RandomStart)}, not {init!r}.")
        return improve(points, run, seed) if self.thorough else run


def _points(values: Floats, sample_weight: ArrayLike | None, multipliers: Floats) -> Points:
    weights = None if sample_weight is None else _amounts(sample_weight, len(values), "sample_weight", "row")
    return prepare(values, weights, ROUNDING).with_multipliers(multipliers)


def _amounts(given: ArrayLike, length: int, name: str, unit: str) -> Floats:
    amounts = check_array(given, dtype=np.float64, ensure_2d=False, ensure_non_negative=True, input_name=name)
    if amounts.shape != (length,):
        raise Refusal(f"{name} needs one number for each {unit}, {length:,} in all, and has the shape {amounts.shape}.")
    if not amounts.any():
        raise Refusal(f"{name} is zero for every {unit}. At least one must be above zero.")
    if amounts.max() > 1e50:
        raise Refusal(f"{name} holds numbers too large to compute with. Rescale it.")
    return amounts.copy()
