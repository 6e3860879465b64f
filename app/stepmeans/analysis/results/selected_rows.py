"""Some of the rows beside the rest."""

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.profile import Profile
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable
from stepmeans.core.arrays import Indices, Mask
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.table import Table
from stepmeans.data.tariff.grouping import grouping_of
from stepmeans.data.words import count, percent

MOST_LINES = 100


def against_the_rest(fit: Fit, chosen: Mask, progress: Progress = QUIET) -> ResultTable:
    """Return the profile's figures for the chosen rows of the Table, and for the other rows that have a cluster."""
    profile = Profile(fit)
    profile.regroup(np.where(profile.groups < fit.k, ~chosen, 3), ["These", "The rest"])
    figures = [profile.measure(measure)[0] for measure in fit.recipe.measures]
    figures += [profile.mean(name) for name, _ in zip(profile.names(progress), range(MOST_LINES), strict=False)]
    figures = list({figure.title: figure for figure in figures}.values())
    values = np.reshape([figure.values for figure in figures], (-1, 3))
    formats = [figure.format for figure in figures]
    columns = [
        ResultColumn("Mean", [figure.title for figure in figures]),
        *(ResultColumn(title, values[:, at], line_texts=formats) for at, title in enumerate(profile.lines[:2])),
    ]
    rows, *_, shares = profile.sizes()
    whole = fit.recipe.row_weight or f"{fit.recipe.unit}s"
    headline = f"{count(int(rows.values[0]), fit.recipe.unit)}, {percent(shares.values[0])} of the {whole}"
    return ResultTable("Against the rest", columns, headline)


def file_rows(table: Table, chosen: Mask) -> Indices:
    """Return the rows of the file that the chosen rows of the Table stand for."""
    grouping = grouping_of(table)
    return np.flatnonzero(np.append(chosen, False)[grouping.codes] if grouping else chosen)
