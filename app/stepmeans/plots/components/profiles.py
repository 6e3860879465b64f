"""Values across the features: loadings, centroids, and a row beside its reconstruction."""

import numpy as np

from stepmeans.analysis.results.components import LEADING, Reading
from stepmeans.data.words import percent
from stepmeans.plots.named_places import PlacesChart, Series
from stepmeans.plots.palette import Ink, cluster_color

MOST_BARS, MOST_CURVES, _MOST_NAMED = 12, 50, 10


def component_colors(ink: Ink) -> tuple[str, str, str]:
    """They are none of the first clusters' colors, which can stand beside them."""
    return ink.text, "#8a6fe0", "#d9485f"


class ProfileChart(PlacesChart):
    """Lines along a series. Otherwise bars, for the features that matter most."""

    def show_loadings(self, reading: Reading) -> None:
        loadings = reading.components.loadings[:LEADING]
        self._show(reading, "Loading", list(map(Series, reading.titles, component_colors(self.ink), loadings)))

    def show_centroids(self, reading: Reading) -> None:
        fit = reading.fit
        titles = fit.cluster_titles if fit.k <= _MOST_NAMED else [""] * fit.k
        curves = list(map(Series, titles, map(cluster_color, range(MOST_CURVES)), fit.transformed_centroids()))
        self._show(reading, _units(reading), curves)

    def show_rebuilt(self, reading: Reading, position: int, kept: int) -> None:
        """Features that are no series have units of their own, so they stay standardized."""
        row, rebuilt, share = reading.rebuilt(position, kept)
        if reading.is_series:
            row, rebuilt = map(reading.fit.space.to_own_units, (row, rebuilt))
        series = [
            Series("The row", self.ink.muted, row),
            Series(f"Rebuilt, {percent(share, 0)}", self.ink.accent, rebuilt),
        ]
        is_scaled = not reading.is_series and reading.fit.recipe.scale != "none"
        self._show(reading, "Standardized" if is_scaled else _units(reading), series)

    def _show(self, reading: Reading, title: str, series: list[Series]) -> None:
        shown = np.arange(len(reading.places))
        if not reading.is_series:
            sizes = np.abs(reading.components.loadings[:LEADING, reading.places]).max(axis=0)
            shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_BARS])
        is_cut, names = len(shown) < len(reading.places), reading.names
        self.set_titles(f"The {len(shown)} features with the largest loadings" if is_cut else "", title)
        self.axis("bottom").showLabel(is_cut)
        series = [each._replace(values=each.values[reading.places[shown]]) for each in series]
        self.show_series([names[at] for at in shown.tolist()], series, reading.is_series)


def _units(reading: Reading) -> str:
    return "Change" if reading.fit.recipe.changes else "Value"
