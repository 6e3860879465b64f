"""Generated formulas give the same values in numpy, in SQL and in a workbook. Garbled ones get a clear refusal."""

import datetime
import math
import os
import random
import re
import shutil

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from stepmeans.core.runtime.progress import QUIET
from stepmeans.data.formulas.evaluation import values_on
from stepmeans.data.formulas.parsing import MAX_DEPTH, MAX_LENGTH, FormulaError, parse
from stepmeans.files.export.audit import columns as sheet_columns
from stepmeans.files.export.sql.expression import written
from stepmeans.files.export.sql.formulas import translated
from stepmeans.files.read.tables import read_pasted
from tests.files.export.engines import recalculated

COUNT = int(os.environ.get("STEPMEANS_FORMULAS", 150))
COLUMNS = {
    "place": list(range(8)),
    "a": [0.0, 1.0, -2.5, 2.5, 0.1, None, 7.0, 1200.75],
    "b c": [3, 0, 2, -4, None, 1, 7, 10],
    "word": ["North", "north", "12", None, "it's", "-3.5", "a b", "x"],
    "day": [datetime.date(2024, 1, 31) + datetime.timedelta(29 * n * n) if n != 3 else None for n in range(8)],
}
FORMS = {
    "N": "(N+N) (N-N) (N*N) (N/N) (N^2) (-N) (N%) IF(B,N,N) MIN(N,N) MAX(N,N,N) ABS(N) LN(N) LOG10(N) EXP(MIN(N,5)) "
    "SQRT(N) ROUND(N,1) ROUND(N,-1) ROUND(N) INT(N) MOD(N,3) MOD(N,-2) IFERROR(N,N) VALUE(T) LEN(T) YEAR(day) "
    "MONTH(day) (day-DATE(2024,2,29)) (B+1)",
    "B": "(N=N) (N<>N) (N<N) (N>=N) (T=T) (T<>T) AND(B,B) OR(B,B) NOT(B) ISBLANK(N) ISBLANK(T)",
    "T": "(T&T) LEFT(T,2) RIGHT(T,3) MID(T,2,2) IF(B,T,T) IFERROR(T,T) (T&INT(N))",
}
LEAVES = {"N": ["a", "[b c]", "a", "[b c]", "2", "0.5", "0"], "B": ["(a>0)", "TRUE"], "T": ["word", '"NORTH"', '"7"']}


@pytest.fixture(scope="module")
def table():
    lines = [COLUMNS, *zip(*COLUMNS.values(), strict=True)]
    return read_pasted("\n".join("\t".join("" if cell is None else str(cell) for cell in line) for line in lines))


def generated(draw, kind, depth):
    if depth == 0 or draw.random() < 0.15:
        return draw.choice(LEAVES[kind])
    return re.sub(r"\b[NBT]\b", lambda found: generated(draw, found[0], depth - 1), draw.choice(FORMS[kind].split()))


def formulas():
    draw = random.Random(0)
    return [generated(draw, draw.choice("NNNBT"), draw.randint(1, 3)) for _ in range(COUNT)]


def plain(values):
    listed = (
        values.tolist() if isinstance(values, np.ndarray) else values.to_pylist() if hasattr(values, "type") else values
    )
    return [None if value == "" or (isinstance(value, float) and math.isnan(value)) else value for value in listed]


def disagreements(table, found):
    pairs = (
        (text, plain(values_on(parse(text, table), table)), plain(theirs))
        for text, theirs in zip(formulas(), found, strict=True)
    )
    return [(text, ours, theirs) for text, ours, theirs in pairs if theirs != [_nearly(value) for value in ours]]


def _nearly(value):
    return pytest.approx(value, rel=1e-9, abs=1e-9) if isinstance(value, float) else value


def test_sql_gives_our_values(table, engine):
    def sql(text):
        return written(
            lambda columns: translated(columns.writer, parse(text, table), columns.read), table, engine.dialect
        )

    assert disagreements(table, engine.run([(pa.table(COLUMNS), sql(text)) for text in formulas()]))[:3] == []


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Calc")
def test_a_workbook_gives_our_values(table, tmp_path):
    sheet, book = sheet_columns.RowSheet(table, table, np.arange(table.row_count), QUIET), openpyxl.Workbook()
    for text in formulas():
        sheet.worked_out(sheet_columns.FORMULAS, text, parse(text, table))
    columns = sheet.finished()
    for row in range(table.row_count):
        book.active.append(
            [f"={c.formula.replace('#', str(row + 1))}" if c.formula else plain(c.values)[row] for c in columns]
        )
    found = list(recalculated([book], tmp_path)[0].active.iter_cols(values_only=True))
    assert disagreements(table, found[-COUNT:])[:3] == []


@pytest.mark.parametrize(
    "text, value",
    [("-2^2", 4), ("2^3^2", 64), ("ROUND(-2.5, 0)", -3), ("ROUND(1.005, 2)", 1.01), ("MOD(-7, 3)", 2),
     ("MOD(7, -3)", -2), ("1+2&3", "33"), ("50%*4", 2), ('"a"="A"', 1), ("0.1+0.2=0.3", 1),
     ("1/0", None), ("INT(-0.5)", -1)],
)  # fmt: skip
def test_excels_rules(table, text, value):
    assert plain(values_on(parse(text, table), table))[0] == value


def test_a_garbled_formula_gives_values_or_points_at_its_fault(table):
    draw, pieces, refused = random.Random(1), [*'()[]",;+-*/^%&<>=.e1 é\0', "IF(", "day", "1e999", "__import__"], 0
    for text in formulas() * 10:
        at = draw.randrange(len(text))
        text = text[:at] + draw.choice(pieces) * draw.choice([0, 1, 1, 3]) + text[at + draw.choice([0, 1, 4]) :]
        try:
            assert len(values_on(parse(text, table), table)) == table.row_count
        except FormulaError as error:
            refused += 1
            assert 0 <= error.position <= len(text)
    assert COUNT < refused < 10 * COUNT


@pytest.mark.parametrize(
    "text", ["a+" * MAX_LENGTH, "ABS(" * 1500 + "a" + ")" * 1500, "-" * (MAX_DEPTH + 2) + "a"], ids=len
)
def test_a_formula_past_the_limits_is_refused(table, text):
    with pytest.raises(FormulaError, match="Split it"):
        parse(text, table)
