"""The audit workbook: the fitted parameters, and rows that live formulas take to their clusters."""

import math
import tempfile
from collections.abc import Mapping, Sequence
from itertools import groupby, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any

from xlsxwriter.utility import xl_col_to_name as letter

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.rule import Rule, rule_of
from stepmeans.analysis.recipe.recipe import SCALE_NAMES, Recipe
from stepmeans.core.lloyd.points import ROUNDING
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.steps.formula import Formula
from stepmeans.data.words import quoted
from stepmeans.files.export.audit.columns import SheetColumn
from stepmeans.files.export.audit.rows import PARAMETERS, TOP, KeySheet, Working, coordinate_names
from stepmeans.files.export.audit.sample import audit_sample
from stepmeans.files.export.step_trees import require_key, step_without_tree
from stepmeans.files.write.xlsx_book import streamed_workbook, write_text
from stepmeans.version import RELEASE

_KEYS_PER_FORMULA = 100
"""Looking through so many keys takes about as long as one other formula."""
_INPUT = {"font_color": "#0000ff"}  # By the usual convention, typed values are blue and formulas black.
_HEAD = {"bold": True, "bg_color": "#e1edf9", "bottom": 1, "text_wrap": True, "valign": "vcenter"}
_GUIDE = (
    "Features lists the settings. Centroids holds every fitted number that a formula uses. On Rows, each row goes "
    "from its values through transforms, z and squared distances to its cluster, which is then held against the one "
    "that Stepmeans gave. Blue cells are typed values; black cells are formulas. Change a value or a multiplier and "
    "the rows are reassigned to the same centroids. The workbook checks that assignment: it does not refit."
)
_LOOKUP_GUIDE = (
    "Lookup has the cluster of each key. On Rows, each row's key is looked up there, and the result is held against "
    "the cluster that Stepmeans gave. Blue cells are typed values; black cells are formulas. The workbook checks that "
    "lookup: it does not derive the clusters."
)


def audit_workbook(fit: Fit, progress: Progress = QUIET) -> bytes:
    return rule_workbook(rule_of(fit), fit.labeling(), fit.recipe, fit.run.objective, progress)


def rule_workbook(
    rule: Rule, labeling: Labeling, recipe: Recipe, objective: float, progress: Progress = QUIET
) -> bytes:
    """`labeling` has the rows to show, with the labels to check. The Recipe and the objective only describe them."""
    progress.report("Writing the workbook")
    require_key(rule, "a workbook")
    trial = Working(rule, labeling, labeling.rows[:1], recipe.key, progress)
    keys = len(trial.key_sheet.lines) if trial.key_sheet else 0
    rows, sample = audit_sample(labeling, recipe.seed, len(trial.columns) + keys // _KEYS_PER_FORMULA)
    working, name = Working(rule, labeling, rows, recipe.key, progress), labeling.table.name
    with tempfile.TemporaryDirectory() as folder:
        with streamed_workbook(path := Path(folder, "audit.xlsx"), progress) as book:
            book.set_properties({"title": f"Audit of {name}", "author": recipe.author})
            _write_summary(book, name, working.columns, _facts(rule, labeling, recipe, objective, sample))
            if not rule.lookup:
                _write_features(book, rule, recipe)
                _write_centroids(book, rule, working.levels)
            if working.key_sheet:
                _write_keys(book, working.key_sheet)
            _write_rows(book, working.columns, progress)
        return path.read_bytes()


def _facts(rule: Rule, labeling: Labeling, recipe: Recipe, objective: float, sample: str) -> dict[str, Any]:
    winner = "The lowest number wins." if rule.precedence is None else "The leftmost column on Rows wins."
    ties = f"Squared distances within that relative margin of the least are tied. {winner}"
    steps = [step.title for step in rule.steps]
    if step_without_tree(rule, labeling.table):
        steps.append("The workbook does not repeat these steps: the values on Rows are their results.")
    facts = {
        "Rows shown": sample,
        "Purpose": recipe.purpose,
        "Author": recipe.author,
        "Data": labeling.table.name,
        "SHA-256": labeling.table.sha256,
        "Data steps": "\n".join(steps)[:30_000],  # A cell holds little more.
        "Clusters": rule.k,
        "Scale": SCALE_NAMES[recipe.scale],
        "Row weight": recipe.row_weight or "None",
        "Objective": objective,
        "Seed": str(recipe.seed),
        "Made with": f"Stepmeans {RELEASE}",
        "How to read it": _LOOKUP_GUIDE if rule.lookup else _GUIDE,
    }
    return facts if rule.lookup else {"Tie tolerance": ROUNDING, "Ties": ties} | facts


def _put(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    """Text stays text: `write` would turn some of it into formulas and links."""
    if isinstance(value, str):
        if value:
            write_text(sheet, row, column, value, style)
    elif value is not None and math.isfinite(value):
        sheet.write_number(row, column, value, style)


def _titled_sheet(book: Any, name: str, titles: Mapping[int, str], header: Sequence[str], first_width: int) -> Any:
    """`titles` go above the header, by column."""
    sheet = book.add_worksheet(name)
    for column, title in titles.items():
        _put(sheet, 0, column, title, book.add_format({"bold": True, "left": int(len(titles) > 1)}))
    left, right = book.add_format(_HEAD), book.add_format(_HEAD | {"align": "right"})
    for column, text in enumerate(header):
        _put(sheet, 1, column, text, right if column else left)
    sheet.set_column(0, 0, first_width)
    sheet.set_column(1, len(header), 16)
    sheet.set_row(1, 32)
    sheet.freeze_panes(TOP - 1, 1)
    return sheet


def _write_summary(book: Any, data: str, columns: Sequence[SheetColumn], facts: Mapping[str, Any]) -> None:
    sheet, verdicts = book.add_worksheet("Summary"), columns[-1].values
    label = book.add_format({"bold": True, "valign": "top"})
    value = book.add_format({"text_wrap": True, "valign": "top", "align": "left"})
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 22)
    sheet.set_column(1, 1, 100)
    _put(sheet, 0, 0, f"Audit of the clusters in {data}", book.add_format({"bold": True, "font_size": 14}))
    checks = f"Rows!${letter(len(columns) - 1)}${TOP}:${letter(len(columns) - 1)}${TOP + len(verdicts) - 1}"
    agreeing = list(verdicts).count("OK")
    formulas = {
        "Check": ('IF(B5=B4,"OK","DIFFERS")', "OK" if agreeing == len(verdicts) else "DIFFERS"),
        "Rows checked": (f"ROWS({checks})", len(verdicts)),
        "Rows that agree": (f'COUNTIF({checks},"OK")', agreeing),
    }
    for row, (name, (formula, result)) in enumerate(formulas.items(), 2):
        _put(sheet, row, 0, name, label)
        sheet.write_formula(row, 1, formula, value, result)
    _mark_verdicts(book, sheet, 2, 2, 1)
    for row, (name, fact) in enumerate(((name, fact) for name, fact in facts.items() if fact != ""), 5):
        _put(sheet, row, 0, name, label)
        _put(sheet, row, 1, fact, value)
        if (lines := sum(len(part) // 90 + 1 for part in str(fact).splitlines())) > 1:
            sheet.set_row(row, min(400, 15 * lines))
        if name == "Tie tolerance":
            book.define_name("TieTolerance", f"=Summary!$B${row + 1}")


def _write_features(book: Any, rule: Rule, recipe: Recipe) -> None:
    header = ("Feature", "Multiplier", "Squared", "Made from", "Reason")
    sheet = _titled_sheet(
        book, "Features", {0: "A feature whose multiplier is 0 plays no part in the other sheets."}, header, 30
    )
    sheet.set_column(3, 3, 30)
    sheet.set_column(4, 4, 70)
    typed, prose = book.add_format(_INPUT), book.add_format({"text_wrap": True, "indent": 1})
    for column in 3, 4:
        _put(sheet, 1, column, header[column], book.add_format(_HEAD | {"indent": 1}))
    formulas = {step.name: step.text for step in recipe.steps if isinstance(step, Formula)}
    for row, feature in enumerate(rule.space.features, TOP - 1):
        columns = feature.location.columns if feature.location else [feature.name]
        _put(sheet, row, 0, feature.name)
        _put(sheet, row, 1, feature.multiplier, typed)
        sheet.write_formula(row, 2, f"B{row + 1}^2", None, feature.multiplier**2)
        _put(sheet, row, 3, formulas.get(feature.name) or quoted(columns), prose)
        _put(sheet, row, 4, recipe.feature(feature.name).reason, prose)


def _write_centroids(book: Any, rule: Rule, levels: Mapping[str, Sequence[str | float]]) -> None:
    features = [feature for feature in rule.space.features if feature.multiplier]
    centroids = rule.centroids[:, rule.space.multipliers > 0]
    header = ["Coordinate", *(name for feature in features for name in coordinate_names(feature))]
    sheet = _titled_sheet(book, "Centroids", {0: "Fitted parameters, then each centroid as z."}, header, 28)
    sheet.set_column(1, len(header), 21)
    typed, plain = book.add_format(_INPUT | {"align": "right"}), book.add_format({"align": "right"})
    titles = [*PARAMETERS, *(f"Cluster {rule.cluster_title(cluster)}" for cluster in range(rule.k))]
    lines = {name: row for row, name in enumerate(rule.space.names, TOP)}
    coordinates = [(f, *pair) for f in features for pair in zip_longest(levels.get(f.name, ()), f.centers)]
    values = [
        [level, f.fill, f.floor, f.cap, "yes" if f.log else "", center, f.spread, f.multiplier, f.multiplier**2, *z]
        for (f, level, center), z in zip(coordinates, centroids.T.tolist(), strict=True)
    ]
    log, multiplier = (TOP - 1 + PARAMETERS.index(name) for name in ("Log", "Multiplier"))
    for row, (title, *cells) in enumerate(zip(titles, *values, strict=True), TOP - 1):
        _put(sheet, row, 0, title)
        for column, ((feature, _, _), value) in enumerate(zip(coordinates, cells, strict=True), 1):
            if row == multiplier:
                sheet.write_formula(row, column, f"Features!$B${lines[feature.name]}", None, value)
            elif row == multiplier + 1:
                sheet.write_formula(row, column, f"{letter(column)}{row}^2", None, value)
            else:
                _put(sheet, row, column, value, plain if row == log else typed)  # No formula reads the log's row.


def _write_keys(book: Any, keys: KeySheet) -> None:
    sheet = _titled_sheet(book, keys.name, {0: "A row whose values are not listed here is left out."}, keys.header, 22)
    typed = book.add_format(_INPUT)
    for row, line in enumerate(keys.lines, TOP - 1):
        for column, value in enumerate(line):
            _put(sheet, row, column, value, typed)


def _write_rows(book: Any, columns: Sequence[SheetColumn], progress: Progress) -> None:
    runs = groupby(enumerate(column.group for column in columns), itemgetter(1))
    groups = dict(next(members) for _, members in runs)
    sheet = _titled_sheet(book, "Rows", groups, [column.title for column in columns], 10)
    sheet.set_column(1, len(columns), 13)
    formats = {column.number_format for column in columns}
    styles = {name: book.add_format({"num_format": name, "align": "right"}) for name in formats}
    typed = {name: book.add_format(_INPUT | {"num_format": name, "align": "right"}) for name in formats}
    count = len(columns[0].values)
    for row, values in enumerate(zip(*(column.values for column in columns), strict=True), TOP - 1):
        if row % 16 == 0:
            progress.report("Writing the workbook", row / (TOP + count))
        for place, (column, value) in enumerate(zip(columns, values, strict=True)):
            if column.formula is None:
                _put(sheet, row, place, value, typed[column.number_format])
            else:
                result = value if isinstance(value, str) or math.isfinite(value) else ""
                formula = column.formula.replace("#", str(row + 1))
                sheet.write_formula(row, place, formula, styles[column.number_format], result)
    _mark_verdicts(book, sheet, TOP - 1, TOP - 2 + count, len(columns) - 1)


def _mark_verdicts(book: Any, sheet: Any, first: int, last: int, column: int) -> None:
    for criteria, ink, paper in ("==", "#0b6b3a", "#e2f4e8"), ("!=", "#9c0006", "#ffc7ce"):
        style = book.add_format({"font_color": ink, "bg_color": paper, "bold": True})
        rule = {"type": "cell", "criteria": criteria, "value": '"OK"', "format": style}
        sheet.conditional_format(first, column, last, column, rule)
