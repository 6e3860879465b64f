"""The colors of clusters and of everything around them, for plots, tables and reports."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

# Okabe and Ito's set for color blindness, less its black and yellow, then four that also read on light and dark.
_FIRST = (
    "#1f7fc0", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7561c9", "#a3a53a", "#a8405f", "#7d8b99",
)  # fmt: skip
_RAMP = ("#f2cf4a", "#6fbf63", "#1f9c8c", "#2f6fa8", "#6a3d9a")
_GOLDEN = 0.6180339887


@dataclass(frozen=True)
class Ink:
    paper: str
    panel: str
    line: str
    grid: str
    text: str
    muted: str
    accent: str
    tint: str
    warning: str
    warning_tint: str


LIGHT = Ink(
    "#ffffff", "#f5f6f8", "#d5d9df", "#eceef1", "#1d242d", "#626c79", "#1668b0", "#e1edf9", "#9a4a00", "#fdf1df"
)
DARK = Ink("#191d23", "#22272e", "#3b434e", "#282e36", "#e4e8ed", "#9aa5b2", "#62aef0", "#253b52", "#f2b865", "#3d3120")


def cluster_color(cluster: int) -> str:
    """Beyond the first ten, consecutive clusters are far apart in hue and differ in lightness."""
    if cluster < len(_FIRST):
        return _FIRST[cluster]
    parts = colorsys.hls_to_rgb(cluster * _GOLDEN % 1, (0.42, 0.62, 0.52)[cluster % 3], (0.7, 0.5)[cluster % 2])
    return "#" + bytes(round(255 * part) for part in parts).hex()


@cache
def cluster_rgb(k: int) -> NDArray[np.uint8]:
    """(k, 3)"""
    return rgb([cluster_color(cluster) for cluster in range(k)])


def text_on(color: str) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return LIGHT.text if 0.299 * red + 0.587 * green + 0.114 * blue > 148 else "#ffffff"


def band_colors(count: int, is_ordered: bool) -> list[str]:
    """Return a color for each band, and a gray for the rest. Ordered ones run from light to dark in either theme."""
    places = np.linspace(0, len(_RAMP) - 1, count)
    ramp = np.column_stack([np.interp(places, range(len(_RAMP)), channel) for channel in rgb(_RAMP).T])
    ordered = [f"#{bytes(line).hex()}" for line in ramp.round().astype(np.uint8)]
    return [*(ordered if is_ordered else _FIRST[:count]), "#b4bac2"]


def rgb(colors: Sequence[str]) -> NDArray[np.uint8]:
    return np.array([list(bytes.fromhex(color[1:])) for color in colors], np.uint8)


def cluster_key(titles: Sequence[str], only_if_named: bool = False) -> list[tuple[str, str]]:
    """Return each cluster's color and title. A plot that shows the clusters' numbers needs it only for their names."""
    is_needed = not only_if_named or not all(title.isdigit() for title in titles)
    return [(cluster_color(cluster), title) for cluster, title in enumerate(titles)] if is_needed else []
