"""The scores of a range of k as the window, the command and the report all list them."""

from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, aligned
from stepmeans.analysis.validation.choosing_k import Score, Scoring, suggest
from stepmeans.data.words import percent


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

    def value(self, score: Score) -> float:
        return float(getattr(score, self.field))

    def column(self, scoring: Scoring) -> ResultColumn:
        values = np.array([self.value(score) for score in scoring.scores])
        text = percent if self.share else aligned(values) if self.places is None else f"{{:z,.{self.places}f}}".format
        return ResultColumn(
            self.title, np.where(np.isinf(values), np.nan, values), text, key=self.field, tip=self.meaning
        )


CRITERIA = (
    Criterion(
        "objective",
        "Objective",
        "look for a bend",
        "The sum of squared distances to the centroids. It falls as k rises, so alone it never picks k.",
    ),
    Criterion(
        "deviance_saved",
        "Deviance saved",
        "on unseen claims; higher is better",
        "How much better the clusters predict unseen claims than one rate for all, added up over five folds.",
        places=0,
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
        "How much nearer a row is to its own cluster than to the next, from −1 to 1.",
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
    ),
    Criterion(
        "stability",
        "Stability",
        "weakest cluster; 0.75 is stable",
        "How well the least stable cluster comes back when the rows are resampled, from 0 to 1.",
        places=2,
    ),
    Criterion(
        "smallest_share",
        "Smallest",
        "share of the whole",
        "The share of the smallest cluster.",
        share=True,
    ),
)


def score_table(scoring: Scoring, used: int | None = None) -> ResultTable:
    """Return a line for each k, with the one in use in bold. A score that no k has is left out."""
    ks, suggestion = [score.k for score in scoring.scores], suggest(scoring)
    strong = [line for line, k in enumerate(ks) if k == used]
    columns = [replace(criterion.column(scoring), strong=strong) for criterion in CRITERIA]
    columns = [ResultColumn("k", ks, strong=strong, key="k"), *(c for c in columns if not np.isnan(c.values).all())]
    return ResultTable("Scores by k", columns, f"{suggestion.headline}. {suggestion.reason}", scoring.notes)
