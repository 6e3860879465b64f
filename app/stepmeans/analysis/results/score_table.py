"""The scores of a range of k as the window, the command and the report all list them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from stepmeans.analysis.results.choosing_k import Score, Scoring
from stepmeans.data.words import decimals, percent


@dataclass(frozen=True)
class Criterion:
    field: str
    """Of a Score."""
    title: str
    hint: str
    """How to read it, in a few words."""
    meaning: str
    places: int | None = None
    """None for as many as suit the column."""
    share: bool = False
    resampled: bool = False

    def value(self, score: Score) -> float:
        return float(getattr(score, self.field))

    def text(self, score: Score, scoring: Scoring) -> str:
        return self.format(scoring)(self.value(score))

    def format(self, scoring: Scoring) -> Callable[[float], str]:
        """The same for the whole column."""
        places = decimals(map(self.value, scoring.scores)) if self.places is None else self.places
        mark = "~" * (self.field == "silhouette" and not scoring.scores[-1].silhouette_exact)

        def text(value: float) -> str:
            if not math.isfinite(value):
                return ""
            if self.share:
                return percent(value)
            return f"{mark}{value:z,.{places}f}" if places < 9 and abs(value) < 1e12 else f"{value:.3e}"

        return text


CRITERIA = (
    Criterion(
        "objective",
        "Objective",
        "look for a bend",
        "The sum of squared distances to the centroids. It falls as k rises, so alone it never picks k.",
    ),
    Criterion(
        "share_explained",
        "Explained",
        "look for a bend",
        "The share of the total variance that lies between the clusters.",
        share=True,
    ),
    Criterion(
        "silhouette",
        "Silhouette",
        "higher is better",
        "How much nearer a row is to its own cluster than to the next, from −1 to 1. ~ marks an estimate.",
        places=3,
    ),
    Criterion(
        "calinski_harabasz",
        "Calinski-Harabasz",
        "higher is better",
        "The variance between clusters over that within them, allowing for k.",
    ),
    Criterion(
        "davies_bouldin",
        "Davies-Bouldin",
        "lower is better",
        "How wide clusters are beside the distance to their most similar neighbor.",
        places=3,
    ),
    Criterion(
        "gap",
        "Gap",
        "above k = 1 (dashed) is good",
        "How much tighter the clusters are than those of evenly spread rows, on a log scale.",
        places=3,
        resampled=True,
    ),
    Criterion(
        "stability",
        "Stability",
        "weakest cluster; 0.75 is stable",
        "How well the least stable cluster comes back when the rows are resampled, from 0 to 1.",
        places=2,
        resampled=True,
    ),
    Criterion(
        "smallest_share",
        "Smallest",
        "share of the whole",
        "The smallest cluster's share of the row weight, or of the rows where there is none.",
        share=True,
    ),
)
