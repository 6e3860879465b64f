"""The table for a rating engine: each key with its cluster and relativity."""

from pathlib import Path
from typing import Any

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.relativities import cluster_relativities, experience_columns
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data import arrow
from stepmeans.data.tariff.derived import claim_experience
from stepmeans.data.tariff.grouping import GROUP_ROWS
from stepmeans.data.tariff.roles import CREDIBLE
from stepmeans.files.export.labels import reasons_column
from stepmeans.files.write.tables import write_table


def lookup_columns(fit: Fit) -> dict[str, Any]:
    """Return a value for each group, by column. A group that was left out has NaN as its cluster."""
    if not fit.recipe.by:
        raise Refusal("A lookup has a row for each key. Cluster by one, such as the postcode, with --by.")
    table, labels = fit.table, np.full(fit.table.row_count, -1)
    labels[fit.rows] = fit.run.labels
    columns: dict[str, Any] = {"cluster": np.where(labels < 0, np.nan, labels + 1)}
    if any(fit.cluster_names):
        columns["cluster_name"] = np.array([*fit.cluster_names, ""], object)[labels]
    if experience := claim_experience(table):
        columns["relativity"] = np.append(cluster_relativities(fit), np.nan)[labels]
    columns |= {name: table.numbers(name) for name in (*fit.recipe.roles.outcomes.values(), GROUP_ROWS)}
    if experience:
        columns |= {c.key: c.values for c in experience_columns(table, experience, np.arange(table.row_count))[2:]}
    return columns | {name: table.numbers(name) for name in CREDIBLE if table.has(name)}


def export_lookup(fit: Fit, path: Path, progress: Progress = QUIET) -> list[str]:
    added = lookup_columns(fit)
    absent = np.isnan(added["cluster"])
    added["cluster"] = arrow.from_numpy(np.nan_to_num(added["cluster"]).astype(np.int32), absent)
    if "cluster_name" in added:
        added["cluster_name"] = arrow.strings(added["cluster_name"].tolist())
    if absent.any():
        added["left_out"] = reasons_column(fit.prepared.status)
    notes = write_table(path, fit.table, added, columns=[fit.table.columns[0].name], progress=progress)
    if fit.recipe.holdout or fit.recipe.holdout_where:
        notes.append(
            "The lookup rests on the fitted rows alone. To use every claim, remove the holdout and export again."
        )
    return notes
