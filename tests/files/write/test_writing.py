import csv
import datetime
import errno
import io
import os
import random
from contextlib import suppress
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.parts import Start
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.export.centroids import export_centroids, read_centroids
from stepmeans.files.export.labels import export_labels
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.files.write import tables
from stepmeans.files.write.tables import write_table

BOOK = "policy_id,region,loss\n007,NA,0\n008,EU,2.0\n009,EU,\n010,NA,8\n011,EU,10\nTotal,,20\n"
SUFFIXES = [".csv", ".xlsx", ".parquet"]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(tmp_path, text, name="in.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return read_table(tmp_path / name)


def rows_of(path, separator=","):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter=separator))


def fit_of(table, *features, **settings):
    return make_fit(table, Recipe(features or (Feature("loss"),), **{"k": 2, "scale": "none"} | settings))


def test_labels_keep_every_row_in_its_place(tmp_path):
    export_labels(fit_of(load(tmp_path, BOOK)).labeling(), tmp_path / "out.csv")
    header, *rows = rows_of(tmp_path / "out.csv")
    assert header == ["policy_id", "region", "loss", "cluster", "distance", "left_out"]
    assert [",".join(row[:3]) for row in rows] == BOOK.split()[1:]
    assert [row[3:5] for row in rows] == [["1", "1"], ["1", "1"], ["", ""], ["2", "1"], ["2", "1"], ["", ""]]
    assert [bool(row[5]) for row in rows] == [False, False, True, False, False, True]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_key_names_and_scores(tmp_path, suffix):
    fit = fit_of(load(tmp_path, "policy_id,loss\n007,0\n008,2\n010,8\n011,10\n"))
    fit = make_fit(fit.table, fit.recipe.but(cluster_names=("Small", "Large")))
    export_labels(fit.labeling(), tmp_path / f"out{suffix}", key="policy_id", scores=True)
    again = read_table(tmp_path / f"out{suffix}")
    assert {column.name: column.cells.to_pylist() for column in again.columns} == {
        "policy_id": ["007", "008", "010", "011"],
        "cluster": ["1", "1", "2", "2"],
        "cluster_name": ["Small", "Small", "Large", "Large"],
        "PC1": ["-5", "-3", "3", "5"],
    }
    assert again.column("PC1").set_aside


def test_the_marks_of_the_input_are_kept_and_names_never_collide(tmp_path):
    table = load(tmp_path, "Cluster;loss\na,b;1,5\nc;2,25\n")
    notes = write_table(tmp_path / "out.csv", table, {"cluster": np.array([0.5, np.nan])}, rows=np.array([1, 0]))
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "Cluster;loss;cluster_2\nc;2,25;0,5\na,b;1,5;\n"
    assert "cluster_2" in notes[0]


def test_pasted_cells_go_out_with_the_separator_that_suits_their_decimal_mark(tmp_path):
    write_table(tmp_path / "out.csv", read_pasted("a\tb\n1,5\t2\n"), {})
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "a;b\n1,5;2\n"


FORMULAS = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", " =1", "\t=1"]
HARMLESS = ["-", "-1.5", "+4", "-$5", "-5%", "a=b", "", "<r>&</r>", "{=1}", "http://example.org"]


def test_formulas_are_guarded_and_counted_unless_verbatim(tmp_path):
    table = load(tmp_path, "=name,loss\n" + "".join(f"{cell},-1\n" for cell in FORMULAS + HARMLESS) + "x,=A1\n")
    notes = write_table(tmp_path / "out.csv", table, {})
    rows = rows_of(tmp_path / "out.csv")
    assert [row[0] for row in rows] == ["'=name", *(f"'{cell}" for cell in FORMULAS), *HARMLESS, "x"]
    assert (rows[1][1], rows[-1][1], notes[0][:7]) == ("-1", "'=A1", "8 cells")
    assert write_table(tmp_path / "out.csv", table, {}, verbatim=True) == []
    assert rows_of(tmp_path / "out.csv") == rows_of(tmp_path / "in.csv")

    write_table(tmp_path / "out.xlsx", table, {})
    column = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value or "" for cell in column] == ["=name", *FORMULAS, *HARMLESS, "x"]
    assert all(cell.data_type != "f" and not cell.hyperlink for cell in column)


def test_a_sheet_gets_numbers_that_look_as_they_were_written(tmp_path):
    cells = {
        "zip": ("00731", "00731", "General"),
        "id": ("1234567890123456789", "1234567890123456789", "General"),
        "a": ("1.50", 1.5, "0.00"),
        "b": ("$1,200.50", 1200.5, '"$"#,##0.00'),
        "c": ("27.5%", 0.275, "0.0%"),
        "d": ("(1,200)", -1200, "#,##0;(#,##0)"),
        "e": ("0.30000000000000004", 0.1 + 0.2, "General"),
    }
    table = read_pasted("\t".join(cells) + "\n" + "\t".join(text for text, *_ in cells.values()))
    write_table(tmp_path / "out.xlsx", table, {})
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.number_format) for cell in row] == [written[1:] for written in cells.values()]


def test_parquet_columns_are_numeric_only_where_no_digit_or_word_is_lost(tmp_path):
    columns = {
        "whole": (["1", "", "NA"], [1, None, None]),
        "money": (["10.50", "2", "$1,200.25"], [10.5, 2, 1200.25]),
        "key": (["9007199254740993", "1", "2"], [2**53 + 1, 1, 2]),
        "padded": (["007", "8", "9"], None),
        "band": (["1", "2", "5+"], None),
        "failed": (["1.5", "#VALUE!", "2"], None),
        "long": (["1234567890.123456789012", "1.5", "2"], None),
    }
    text = "\n".join(map("\t".join, [columns, *zip(*(cells for cells, _ in columns.values()), strict=True)]))
    write_table(tmp_path / "out.parquet", read_pasted(text), {})
    expected = {name: values or cells for name, (cells, values) in columns.items()}
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == expected


def sheet_cells(path):
    return {top.value: [cell.value for cell in cells] for top, *cells in openpyxl.load_workbook(path).active.columns}


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_what_was_set_aside_or_reinterpreted_goes_out_unharmed(tmp_path, suffix):
    columns = {
        "area": [*"ABCDEFG", "Total"],
        "paid": [10.5, 20, 30, 40, 50, 60, 70, 280.5],
        "age": [-999, 31, 45, 52, 28, 60, 33, None],
        "class": ["12E3", *map(str, range(1100, 1800, 100))],
    }
    rows = zip(*columns.values(), strict=True)
    table = read_pasted(
        "area;paid;age;class\n" + "".join(f"{a};{str(b).replace('.', ',')};{c or ''};{d}\n" for a, b, c, d in rows)
    )
    assert (list(table.not_data), table.column("age").missing()[0]) == ([7], True)
    write_table(path := tmp_path / f"out{suffix}", table, {})
    assert (sheet_cells(path) if suffix == ".xlsx" else pq.read_table(path).to_pydict()) == columns


def test_a_sheet_gets_times_truths_and_long_numbers_as_they_were(tmp_path):
    moment = datetime.datetime(2024, 1, 31, 9, 30, 15, 250_000)
    stored = {
        "seen": pa.array([moment, None], pa.timestamp("ns")),
        "utc": pa.array([moment, moment], pa.timestamp("ms", "UTC")),
        "open": [True, None],
        "count": [-(2**53) - 1, 7],
        "paid": [Decimal("12345678901234.567"), Decimal("1.500")],
    }
    pq.write_table(pa.table(stored), tmp_path / "in.parquet")
    write_table(tmp_path / "out.xlsx", read_table(tmp_path / "in.parquet"), {})
    assert sheet_cells(tmp_path / "out.xlsx") == {
        "seen": [moment, None],
        "utc": [moment, moment],
        "open": [True, None],
        "count": ["-9007199254740993", 7],
        "paid": ["12345678901234.567", 1.5],
    }


def test_a_percentage_in_a_sheet_stays_one(tmp_path):
    book = openpyxl.Workbook()
    for row in ["rate", "x"], [0.275, 0.5], [0.5, 2]:
        book.active.append(row)
    book.active["A2"].number_format = book.active["A3"].number_format = "0.0%"
    book.save(tmp_path / "in.xlsx")
    write_table(tmp_path / "out.xlsx", read_table(tmp_path / "in.xlsx"), {})
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.number_format) for cell in row] == [(0.275, "0.0%"), (0.5, "General")]


def test_what_a_sheet_cannot_hold_is_refused_and_never_cut(tmp_path, monkeypatch):
    with pytest.raises(Refusal, match="too long"):
        write_table(tmp_path / "out.xlsx", read_pasted(f"a,b\n{'x' * 40_000},1\n"), {})
    monkeypatch.setattr(tables, "SHEET_ROWS", 5)
    with pytest.raises(Refusal, match="has 6 rows"):
        write_table(tmp_path / "out.xlsx", read_pasted(BOOK), {})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_input_is_never_overwritten_by_any_name(tmp_path, link):
    table, target = load(tmp_path, BOOK), tmp_path / ("other.csv" if link else "in.csv")
    if link:
        with suppress(OSError):
            link(tmp_path / "in.csv", target)
        if not target.exists():
            pytest.skip("On Windows, a symbolic link takes a privilege.")
    with pytest.raises(Refusal, match="never overwritten"):
        write_table(target.relative_to(tmp_path), table, {})
    assert (tmp_path / "in.csv").read_text() == BOOK


@pytest.mark.parametrize("name, words", [("absent/out.csv", "does not exist"), ("out.xls", "format"), (".", "folder")])
def test_unusable_targets_are_refused(tmp_path, name, words):
    with pytest.raises(Refusal, match=words):
        write_table(tmp_path / name, read_pasted(BOOK), {})


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("mishap", ["full", "locked", "Writing", "Compressing"])
def test_a_mishap_leaves_the_earlier_file_whole(tmp_path, monkeypatch, suffix, mishap):
    def failing(code):
        def fail(*_):
            raise OSError(code, os.strerror(code))

        return fail

    path = tmp_path / f"out{suffix}"
    path.write_text("earlier")
    stage_to_cancel = mishap if suffix == ".xlsx" else "Writing" if mishap[0].isupper() else None
    progress = Progress(lambda stage, _: stage == stage_to_cancel and progress.cancel())
    expected = pytest.raises(Canceled)
    if mishap == "full":
        monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
        expected = pytest.raises(Refusal, match="disk is full")
    elif mishap == "locked":
        monkeypatch.setattr(os, "replace", failing(errno.EACCES))
        expected = pytest.raises(Refusal, match="Excel")
    with expected:
        write_table(path, read_pasted(BOOK), {}, progress=progress)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("k", [1, 3])
def test_exported_centroids_restart_the_same_fit(tmp_path, suffix, k):
    text = "cluster;2024;=loss;region\n1;5;1,125;NA\n1;5;1,125;NA\n2;9;2,375;EU\n3;4;30,5;EU\n3;6;50,5;\n"
    features = Feature("cluster"), Feature("2024"), Feature("=loss", log=True), Feature("region", fill="own-level")
    fit = fit_of(load(tmp_path, text), *features, k=k, scale="zscore")
    export_centroids(fit, tmp_path / f"centroids{suffix}")
    start = Start("centroids", read_centroids(tmp_path / f"centroids{suffix}", fit.table, fit.recipe))
    assert set(start.centroids) == set(fit.space.coordinate_names)
    again = make_fit(fit.table, fit.recipe.but(start=start))
    assert_allclose(again.centroids(0), fit.centroids(), atol=1e-12)


def test_typed_centroids(tmp_path):
    table, path = load(tmp_path, BOOK), tmp_path / "start.csv"
    recipe = Recipe((Feature("loss"), Feature("region")))
    path.write_text("LOSS\tregion\n1.250\tNA\n8\teu\n")
    expected = {"loss": (1.25, 8), "region: EU": (0, 1), "region: NA": (1, 0), "region: (blank)": (0, 0)}
    assert read_centroids(path, table, recipe) == expected
    for text, words in (
        ("loss\n1\n", "no column “region”"),
        ("loss,region\n1,NA\n,EU\n", "row 2"),
        ("loss,region\n1,UK\n", "UK"),
        ("loss;region\n2.000;EU\n", "thousands mark"),
    ):
        path.write_text(text)
        with pytest.raises(Refusal, match=words):
            read_centroids(path, table, recipe)


TEXTS = [
    "NA",
    "Zoë",
    "a,b",
    "a;b",
    'say "hi"',
    '"',
    "two\nlines",
    "cr\r\nlf",
    " padded ",
    "",
    "tab\there",
    "日本",
    "x|y",
]


@pytest.mark.parametrize("seed", range(60))
def test_generated_tables_round_trip(tmp_path, seed):
    chance = random.Random(seed)
    count, separator = chance.randint(3, 40), chance.choice(",;\t|")
    decimal, thousands = chance.choice([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")])
    marks = str.maketrans({".": decimal, ",": thousands})
    columns, numbers = {"ref_id": [f"{chance.randrange(10**19):020}" for _ in range(count)]}, {}
    for name in ("paid", "owed", "rate")[: chance.randint(1, 3)]:
        form = chance.choice(["{}", "{} €", "${}"])
        numbers[name] = [chance.randrange(-(10**7), 10**7) / 100 for _ in range(count)]
        columns[name] = [form.format(f"{value:,.2f}".translate(marks)) for value in numbers[name]]
        gap = chance.randrange(count)
        numbers[name][gap], columns[name][gap] = np.nan, chance.choice(["", "NA", "#N/A"])
    columns |= {name: chance.choices(TEXTS, k=count) for name in ("note", "city")[: chance.randint(0, 2)]}
    names = chance.sample(list(columns), len(columns))
    generated = [names, *map(list, zip(*(columns[name] for name in names), strict=True))]

    text = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text.write(chance.choice(["", "Motor book\r\n\r\n"]))
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(generated)
    (tmp_path / "in.csv").write_bytes(text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])))
    table = read_table(tmp_path / "in.csv")

    for suffix in SUFFIXES:
        write_table(tmp_path / f"out{suffix}", table, {})
        again = read_table(tmp_path / f"out{suffix}")
        for name in names:
            if name in numbers:
                assert_array_equal(again.column(name).numbers, numbers[name])
            else:
                assert again.column(name).cells.to_pylist() == columns[name]
    assert rows_of(tmp_path / "out.csv", separator) == generated
