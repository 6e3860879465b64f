"""Tables with a line for each cluster, cut to a size that can be read."""

from collections.abc import Sequence

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.profile import Figure
from stepmeans.plots.palette import cluster_color
from stepmeans.report.blocks import TableBlock

MOST_COLUMNS = 30
MOST_CLUSTERS = 50
_LARGEST = 12

Column = tuple[str, Sequence[str]]


def cluster_table(
    lines: Sequence[str], fit: Fit, columns: Sequence[Column], caption: str, words: bool = False
) -> TableBlock:
    """`lines` are the Fit's clusters, then any totals. With `words`, the last column is text."""
    k, clusters = fit.k, list(range(fit.k))
    if k > MOST_CLUSTERS:
        clusters = sorted(np.argsort(-fit.run.sizes[-1], kind="stable")[:_LARGEST].tolist())
        caption += f" Of the {k:,} clusters, the {_LARGEST} with most rows are listed."
        caption += " The total covers all." * (len(lines) > k)
    shown = [*clusters, *range(k, len(lines))]
    caption += cut_short(MOST_COLUMNS, len(columns), "columns")
    columns = columns[:MOST_COLUMNS]
    return TableBlock(
        ["Cluster", *(title for title, _ in columns)],
        [[lines[line], *(cells[line] for _, cells in columns)] for line in shown],
        caption,
        text_columns=(0, len(columns)) if words else (0,),
        total=len(lines) > k,
        swatches=[cluster_color(cluster) for cluster in clusters],
    )


def cut_short(most: int, total: int, things: str) -> str:
    """A sentence to add to a caption, or nothing if all are there."""
    return f" The first {most} of {total:,} {things} are listed." * (total > most)


def figure_column(figure: Figure) -> Column:
    return figure.title, [figure.text(line) for line in range(len(figure.values))]
