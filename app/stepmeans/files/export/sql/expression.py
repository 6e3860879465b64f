"""The fitted rule as one SQL expression that gives a row's cluster number, or NULL where the row has none."""

from collections.abc import Sequence

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.files.export.plain_rule import source_columns, weight_gaps
from stepmeans.files.export.sql.literals import Dialect, double, identifier, is_bare, text
from stepmeans.files.export.sql.terms import Term, feature_term, gap
from stepmeans.version import RELEASE

_LONGEST_CHAIN = 100_000
"""Characters. A chain names each distance up to k times, so beyond this the centroids become a table."""


def sql_expression(fit: Fit, dialect: Dialect = "standard", progress: Progress = QUIET) -> str:
    progress.report("Writing the SQL")
    space, table = fit.space, fit.table
    terms = [
        feature_term(feature, fit.run.centroids[:, block], table, dialect)
        for feature, block in zip(space.features, space.blocks, strict=True)
        if feature.multiplier
    ]
    names, unusable = (
        [c for f in space.features if f.multiplier for c in source_columns(table, f.name)],
        [term.unusable for term in terms if term.unusable],
    )
    if weight := weight_gaps(fit):
        names += source_columns(table, weight.name)
        unusable.append(gap(weight, table, dialect))
    if dialect == "standard":
        unusable = [*_misread_name(fit, names), *unusable]

    within = double(1 + fit.points.tie_tolerance)
    branches = [f"WHEN {condition} THEN NULL" for condition in unusable]
    if fit.k**2 / 2 * len(_distance(terms, 0)) <= _LONGEST_CHAIN:
        branches += _chain(terms, fit.k, within)
    else:
        branches.append(f"ELSE {_lookup(terms, fit.k, within, names, progress)}")
    if len(branches) == 1:
        branches.insert(0, "WHEN 1 = 0 THEN NULL")
    return f"{_heading(fit, dialect)}\nCASE\n" + "".join(f"  {branch}\n" for branch in branches) + "END\n"


def _heading(fit: Fit, dialect: Dialect) -> str:
    """None of the user's text goes here, where it could end the comment."""
    return (
        f"/* Stepmeans {RELEASE}: a row's cluster, from 1 to {fit.k}, or NULL if it lacks a usable value.\n"
        "   The nearest centroid wins, and among equally near ones the lowest-numbered.\n"
        f"   Use as: SELECT ..., this expression AS cluster FROM your_table. Dialect: {dialect}."
        + (f"\n   Fitted on the file with SHA-256 {fit.table.sha256}." if fit.table.sha256 else "")
        + " */"
    )


def _misread_name(fit: Fit, names: Sequence[str]) -> list[str]:
    """Spark and MySQL read "a name" as text. Every row then gets NULL, and not a wrong cluster."""
    levels = {level for feature in fit.space.features for level in feature.levels or ()}
    quoted = [name for name in names if not is_bare(name) and name not in levels]
    return [f"CAST({identifier(name, 'standard')} AS VARCHAR(4000)) = {text(name)}" for name in quoted[:1]]


def _distance(terms: Sequence[Term], cluster: int) -> str:
    return "\n      + ".join(term.part(term.value, list(map(double, term.constants[cluster]))) for term in terms)


def _chain(terms: Sequence[Term], k: int, within: str) -> list[str]:
    """A cluster that is passed over is not the nearest, so each is held only against those after it."""
    distances = [_distance(terms, cluster) for cluster in range(k)]
    branches = []
    for cluster in range(k - 1):
        rest = ",\n        ".join(distances[cluster + 1 :])
        least = f"{'LEAST' if cluster < k - 2 else ''}(\n        {rest})"
        branches.append(f"WHEN    {distances[cluster]}\n    <= {within} * {least}\n    THEN {cluster + 1}")
    return [*branches, f"ELSE {k}"]


def _lookup(terms: Sequence[Term], k: int, within: str, names: Sequence[str], progress: Progress) -> str:
    own = "sm_"
    while any(name.lower().startswith(own) for name in names):  # Our names must not hide the table's.
        own += "_"
    columns = [[f"{own}{j}_{i}" for i in range(term.constants.shape[1])] for j, term in enumerate(terms, 1)]
    distance = "\n        + ".join(term.part(term.value, known) for term, known in zip(terms, columns, strict=True))
    rows = []
    for cluster in range(k):
        progress.check()
        rows.append(f"({cluster + 1}, {', '.join(double(c) for term in terms for c in term.constants[cluster])})")
    table = ",\n        ".join(rows)
    return (
        f"(SELECT MIN({own}cluster) FROM (\n"
        f"    SELECT {own}cluster, {own}distance, MIN({own}distance) OVER () AS {own}least FROM (\n"
        f"      SELECT {own}cluster,\n          {distance} AS {own}distance\n"
        f"      FROM (VALUES\n        {table}\n"
        f"      ) AS {own}centroids ({own}cluster, {', '.join(name for known in columns for name in known)})\n"
        f"    ) AS {own}distances\n"
        f"  ) AS {own}ranked WHERE {own}distance <= {within} * {own}least)"
    )
