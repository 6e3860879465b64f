"""What the library's functions return, besides a fit. Each answer is a DataFrame, and clusters count from 1."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from stepmeans.analysis.fit.applying import Applied
from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.results.result_table import shortened
from stepmeans.core.runtime.threads import single_blas_thread
from stepmeans.data.status import LABELED
from stepmeans.files.export.json_text import json_pieces
from stepmeans.library.summaries import Summary, applied_summary

if TYPE_CHECKING:
    import pandas as pd


class Answer:
    """What every result can do: show itself in a terminal or a notebook, and give its command's JSON."""

    printed: Summary

    @property
    def notes(self) -> list[str]:
        """Sentences on whatever was assumed, set aside or left out."""
        return list(self.printed.plain()["notes"])

    def summary(self) -> dict[str, Any]:
        """Return what the command prints with --json."""
        return dict(json.loads("".join(json_pieces(self.printed.plain()))))

    def __repr__(self) -> str:
        from stepmeans.report.text import summary_text

        return summary_text(self.printed.headline, list(map(shortened, self.printed.tables)), self.notes)

    def _repr_html_(self) -> str:
        from stepmeans.report.html import html_fragment

        return html_fragment(self.printed.headline, list(map(shortened, self.printed.tables)), self.notes)


class Labeled(Answer):
    """Rows with their clusters. Whatever goes by row is on the index of the caller's DataFrame."""

    _index: "pd.Index | None"
    _labeling: Labeling

    @property
    def labels(self) -> "pd.Series":
        """Each row's cluster, from 1, and missing where the row was left out."""
        return self._by_row(self._labeling.labels + 1, "cluster").astype("Int64")

    @property
    def distances(self) -> "pd.Series":
        """Each row's distance to its centroid, not squared."""
        squares = self._labeling.squared_distances
        return self._by_row(np.sqrt(np.nan if squares is None else squares), "distance")

    @property
    def left_out(self) -> "pd.Series":
        """The reason, for each row that has no cluster."""
        import pandas as pd

        status = self._labeling.status
        reasons = np.array(list(map(str, status.reasons)), object)[status.places]
        return pd.Series(reasons, self._index, name="left_out")[~status.has(LABELED)]

    @property
    def scores(self) -> "pd.DataFrame":
        """Each row's scores on the first ten principal components."""
        import pandas as pd

        with single_blas_thread:
            scores = self._labeling.scores(10).T
        return pd.concat([self._by_row(values, f"PC{place}") for place, values in enumerate(scores, 1)], axis=1)

    def _by_row(self, values: np.ndarray, name: str) -> "pd.Series":
        import pandas as pd

        every = np.full(self._labeling.row_count, np.nan)
        every[self._labeling.rows] = values
        return pd.Series(every, self._index, name=name)


class NewRows(Labeled):
    """New rows under a fit."""

    def __init__(self, applied: Applied, index: "pd.Index | None", notes: list[str]) -> None:
        self._labeling, self._index, self.printed = applied.labeling, index, applied_summary(applied)
        self.printed.notes += notes

    @property
    def clusters(self) -> "pd.DataFrame":
        """The rows in each cluster, beside its share in the fit."""
        return self.printed.tables[0].frame()


class Scores(Answer):
    """The scores of a range of k."""

    def __init__(self, printed: Summary) -> None:
        self.printed = printed

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each k."""
        import pandas as pd

        return pd.DataFrame(self.printed.values["scores"]).set_index("k")

    @property
    def k(self) -> int:
        """The suggested k."""
        return int(self.printed.values["suggestion"]["k"])

    @property
    def clear_groups(self) -> bool:
        """If not, `k` is only the most defensible way to cut up one cloud."""
        return bool(self.printed.values["suggestion"]["clear_groups"])
