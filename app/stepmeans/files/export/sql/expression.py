"""A Rule as one SQL expression that gives a row's cluster number, or NULL where the row has none."""

from collections.abc import Callable

import pyarrow.compute as pc

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.lookup import Lookup
from stepmeans.analysis.fit.rule import Rule, rule_of
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.steps.join import Join
from stepmeans.data.table import Table
from stepmeans.files.export.sql.columns import Columns
from stepmeans.files.export.sql.dialects import DIALECTS
from stepmeans.files.export.sql.distances import nearest_cluster
from stepmeans.files.export.sql.formulas import translated
from stepmeans.files.export.sql.literals import is_bare, text
from stepmeans.files.export.sql.writer import MOST_CHARACTERS, NULL, NeedsNames, Sql, Writer
from stepmeans.files.export.step_trees import require_key, step_trees, step_without_tree
from stepmeans.version import RELEASE


def sql_expression(fit: Fit, dialect: str = "standard", progress: Progress = QUIET) -> str:
    return rule_sql(rule_of(fit), fit.labeling().table, dialect, progress)


def rule_sql(rule: Rule, table: Table, dialect: str = "standard", progress: Progress = QUIET) -> str:
    """`table` has the fitted rows after the Rule's steps. It gives the formulas' trees, and how codes were written."""
    progress.report("Writing the SQL")
    if step := step_without_tree(rule, table):
        raise Refusal(
            f"The data step “{step.title}” cannot be written as SQL. Remove it, or label the rows with apply."
        )
    require_key(rule, "SQL")
    sql = written(lambda columns: _cluster(rule, columns), table, dialect, progress)
    return f"{_heading(rule, table, dialect)}\n{sql}\n"


def written(result: Callable[[Columns], Sql], table: Table, dialect: str, progress: Progress = QUIET) -> str:
    """Return plain SQL where that is short, or not much longer. Otherwise its intermediate values get names."""

    def within(room: int | None) -> str:
        writer = Writer(dialect, table.names, progress, room)
        value = result(columns := Columns(writer, table))
        misread = _misread_names(columns) if dialect == "standard" else []
        return writer.finished(writer.case([*((test, NULL) for test in misread), (None, value)], "\n"))

    with_names = within(None)
    try:
        return within(min(max(DIALECTS[dialect].longest_plain, 3 * len(with_names) // 2), MOST_CHARACTERS))
    except NeedsNames:
        return with_names


def _cluster(rule: Rule, columns: Columns) -> Sql:
    writer, removed = columns.writer, []
    for name, tree in step_trees(rule, columns.table):
        value = writer.named(translated(writer, tree, columns.read))
        if name is None:
            removed.append(writer.filled("COALESCE({}, 0) = 0", value))
        else:
            columns.computed[name] = value
    return _looked_up(rule.lookup, columns, removed) if rule.lookup else nearest_cluster(rule, columns, removed)


def _looked_up(lookup: Lookup, columns: Columns, removed: list[Sql]) -> Sql:
    keys: dict[int, list[str]] = {cluster: [] for cluster in sorted(set(lookup.clusters))}
    for key, cluster in zip(lookup.values, lookup.clusters, strict=True):
        keys[cluster].append(key)
    tests = columns.tests(lookup.key, list(keys.values()))
    branches = [(test, Sql(str(cluster + 1))) for test, cluster in zip(tests, keys, strict=True)]
    return columns.writer.case([*((test, NULL) for test in removed), *branches], "\n  ")


def _misread_names(columns: Columns) -> list[Sql]:
    """Spark, MySQL and SQLite may read "a name" as text. Every row then gets NULL, and not a wrong cluster."""
    writer, source = columns.writer, columns.table.for_export
    return [
        writer.filled("{} = {}", writer.call("stored text", column), text(writer, name))
        for name, column in columns.stored.items()
        if not is_bare(name, "standard") and name not in pc.unique(source.column(name).cells).to_pylist()
    ]


def _heading(rule: Rule, table: Table, dialect: str) -> str:
    """None of the user's text goes here, where it could end the comment."""
    lines = [f"Stepmeans {RELEASE}: a row's cluster, from 1 to {rule.k}, or NULL if it has none."]
    if rule.lookup:
        lines.append("The row's key decides. A key that the fit never saw has no cluster.")
    else:
        among = " in the row's segment" if rule.segments else ""
        first = "lowest-numbered" if rule.precedence is None else "one that started first"
        lines.append(f"The nearest centroid{among} wins, and among equally near ones the {first}.")
    if any(isinstance(step, Join) for step in rule.steps):
        lines.append("Joined columns are read from your table: join them first, with 0 for a sum of no rows.")
    lines.append(f"Use as: SELECT ..., this expression AS cluster FROM your_table. Dialect: {dialect}.")
    if table.sha256:
        lines.append(f"Fitted on the file with SHA-256 {table.sha256}.")
    return "/* " + "\n   ".join(lines) + " */"
