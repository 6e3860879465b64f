import datetime
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices, as_released
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import read_table
from stepmeans.files.write.tables import write_table
from tests.files.read.damage import WORKBOOKS

TABLE = [["policy_id", "premium"], [123, 1.125], [456, 2.375], [789, 7.625]]


def workbook(path, edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    book.save(path)
    return path


def cells(table):
    return {column.name: column.cells.to_pylist() for column in table.columns}


def test_cells_of_every_type_get_their_plain_text(tmp_path):
    rows = [
        ["id", "zip", "start", "open", "paid"],
        [123, "00731", datetime.date(2024, 1, 31), True, 1.125],
        [10**17, "NA", datetime.datetime(2024, 2, 1, 9, 30), False, "#DIV/0!"],
    ]
    table = read_table(workbook(tmp_path / "book.xlsx", Data=rows))
    assert cells(table) == {
        "id": ["123", "100000000000000000"],
        "zip": ["00731", "NA"],
        "start": ["2024-01-31", "2024-02-01 09:30:00"],
        "open": ["TRUE", "FALSE"],
        "paid": ["1.125", "#DIV/0!"],
    }
    assert_array_equal(table.column("paid").numbers, [1.125, np.nan])


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_workbooks_that_libreoffice_saved(suffix):
    table = read_table(WORKBOOKS / f"synthetic.{suffix}")
    assert (table.choices.sheet, table.choices.header_row, table.row_count) == ("Data", 3, 6)
    assert {name: texts[2:4] for name, texts in cells(table).items() if name != "open"} == {
        "id": ["137", "144"],
        "zip": ["Zürich", "00731"],
        "start": ["2024-01-22", "2024-01-23"],
        "rate": ["0.525", "0.65"],
        "paid": ["17.125", "#DIV/0!"],
    }


def test_an_amount_in_the_format_of_a_time_is_refused_with_its_row(tmp_path):
    def mistake(book):
        book["Data"].cell(3, 2, 3e9).number_format = "[h]:mm"

    with pytest.raises(Refusal, match="Row 3 of the sheet “Data”"):
        read_table(workbook(tmp_path / "book.xlsx", mistake, Data=TABLE))


def test_zeros_that_a_cell_format_shows_are_kept(tmp_path):
    def pad(book):
        for cell in book["Data"]["C"][2:]:
            cell.number_format = "00000"

    rows = [[], [None, "paid", "area"], [None, 1.5, 731], [None, 2.5, 10115]]
    column = read_table(workbook(tmp_path / "book.xlsx", pad, Data=rows)).column("area")
    assert (column.cells.to_pylist(), column.set_aside) == (["00731", "10115"], "code: it has leading zeros")


def test_stored_numbers_are_never_reread_under_a_decimal_comma(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Data=[["a", "b"], [1.125, "1.200"], ["2,5", "3,5"]])
    assert [column.numbers.tolist() for column in read_table(path).columns] == [[1.125, 2.5], [1200, 3.5]]
    with pytest.raises(Ambiguous):
        read_table(workbook(path, Data=[["a", "b"], [1.5, "1.200"], [2.5, "3.400"]]))


def test_the_sheet_with_the_table_is_found_and_another_can_be_chosen(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Notes=[["Read me"], ["Version", 3]], Motor=TABLE, Home=TABLE[:2], Spare=[])
    table = read_table(path)
    assert (table.choices.sheet, table.row_count) == ("Motor", 3)
    assert "“Home”" in table.notes[0]
    assert read_table(path, ImportChoices(sheet="home")).row_count == 1
    assert read_table(path, ImportChoices(sheet="3")).choices.sheet == "Home"
    for name, words in ("Life", "“Motor”"), ("Spare", "empty"):
        with pytest.raises(Refusal, match=words):
            read_table(path, ImportChoices(sheet=name))


def test_rows_are_numbered_as_the_sheet_numbers_them(tmp_path):
    rows = [[], [], [None, "Motor book"], [], *([None, *row] for row in TABLE), [None, "Total", 11.125]]
    table = read_table(workbook(tmp_path / "book.xlsx", Data=rows))
    assert (table.names, table.choices.header_row, table.not_data) == (TABLE[0], 5, {3: "totals row"})


def test_the_content_decides_and_not_the_suffix(tmp_path):
    assert read_table(workbook(tmp_path / "book.csv", Data=TABLE)).names == TABLE[0]
    (tmp_path / "export.xls").write_text("a\tb\n1\t2\n")
    assert read_table(tmp_path / "export.xls").names == ["a", "b"]


def test_a_value_in_the_far_corner_of_a_sheet_is_refused_before_it_fills_memory(tmp_path):
    path = workbook(tmp_path / "book.xlsx", lambda book: book["Data"].cell(1_048_576, 16_384, "x"), Data=TABLE)
    with pytest.raises(Refusal, match=r"memory|limit"):
        read_table(path)


def test_a_far_value_in_an_ods_is_refused_before_it_fills_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("stepmeans.core.runtime.memory.free_memory", lambda: 10**8)
    far = (
        b'<table:table-row table:number-rows-repeated="200000"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="20"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    )
    with zipfile.ZipFile(WORKBOOKS / "synthetic.ods") as source, zipfile.ZipFile(tmp_path / "far.ods", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"</table:table>", far, 1))
    with pytest.raises(Refusal, match="memory"):
        read_table(tmp_path / "far.ods")


def test_parquet_keeps_its_types_on_the_way_through(tmp_path):
    stored = pa.table(
        {
            "id": pa.array([2**62 + 1, 2**62 + 2, None]),
            "rate": pa.array([0.1, 1.125, None], pa.float32()),
            "paid": pa.array([Decimal("1.250"), None, Decimal("3.500")]),
            "ratio": [1.125, float("inf"), float("nan")],
            "region": pa.array(["NA", None, "EU"]).dictionary_encode(),
            "start": [datetime.date(2024, 1, 31)] * 3,
            "riders": [[1], [], None],
        }
    )
    pq.write_table(stored, tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet")
    assert [column.kind for column in table.columns] == ["number"] * 4 + ["text", "date", "text"]
    assert cells(table)["id"] == [str(2**62 + 1), str(2**62 + 2), ""]
    expected = [[0.1, 1.125, np.nan], [1.25, np.nan, 3.5], [1.125, np.nan, np.nan]]
    assert_array_equal([column.numbers for column in table.columns[1:4]], expected)
    write_table(tmp_path / "out.parquet", table, {})
    before, after = (pq.read_table(tmp_path / name).drop_columns("ratio") for name in ("in.parquet", "out.parquet"))
    assert after.equals(before)


@pytest.mark.parametrize("cell, noted", [("=B2*2", True), (2.25, False)])
def test_formulas_that_were_never_calculated_are_named(tmp_path, cell, noted):
    rows = [[*TABLE[0], "twice"], *([*row, cell] for row in TABLE[1:])]
    table = read_table(workbook(tmp_path / "book.xlsx", Data=rows))
    assert any("no saved result" in note for note in table.notes) == noted


def test_parquet_cells_keep_their_plain_form(tmp_path):
    stored = {
        "large": [12_345_678_901.0, 2.0],
        "zero": pa.array([Decimal(0), Decimal(1)], pa.decimal128(20, 10)),
        "open": pa.array([datetime.datetime(9999, 12, 31)] * 2, pa.timestamp("ms")),
        "wait": pa.array([datetime.timedelta(3), datetime.timedelta(40)]),
        "view": pa.array(["a", "b"], pa.string_view()),
    }
    pq.write_table(pa.table(stored), tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    table = read_table(tmp_path / "in.parquet")
    assert [column.cell(0) for column in table.columns] == ["12345678901", "0.0000000000", "9999-12-31", "3 days", "a"]
    assert table.numbers("wait").tolist() == [3, 40]
    write_table(tmp_path / "out.parquet", table, {}, rows=np.array([1]))
    assert pq.read_table(tmp_path / "out.parquet")["view"].to_pylist() == ["b"]


def test_a_key_that_pandas_saved_as_its_index_is_kept(tmp_path):
    pd.DataFrame({"loss": [1.5, 2.5]}, pd.RangeIndex(101, 105, 2, name="policy_id")).to_parquet(tmp_path / "in.parquet")
    assert cells(read_table(tmp_path / "in.parquet")) == {"policy_id": ["101", "103"], "loss": ["1.5", "2.5"]}


def test_a_parquet_file_that_cannot_fit_is_refused_from_its_first_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("stepmeans.core.runtime.memory.free_memory", lambda: 10**9)
    texts = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int8), ["x" * 30_000])
    pq.write_table(pa.table({"remark": texts}), tmp_path / "in.parquet")
    with pytest.raises(Refusal, match="memory"):
        read_table(tmp_path / "in.parquet")


def test_a_long_string_that_many_cells_share_is_refused_before_it_is_copied(tmp_path, monkeypatch):
    monkeypatch.setattr("stepmeans.core.runtime.memory.free_memory", lambda: 10**8)
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["remark", *["x" * 30_000] * 5000])
    with pytest.raises(Refusal, match="memory"):
        read_table(tmp_path / "book.xlsx")


def test_hidden_rows_and_columns_are_named_and_can_be_left_out(tmp_path):
    def hide(book):
        book["Data"].row_dimensions[5].hidden = book["Data"].column_dimensions["C"].hidden = True

    path = workbook(tmp_path / "book.xlsx", hide, Data=[[], *([None, *row] for row in [*TABLE[:2], [], *TABLE[2:]])])
    table = read_table(path)
    assert (table.not_data, table.column("premium").set_aside) == ({}, None)
    assert "hides 1 row" in table.notes[-2] and "hides “premium”" in table.notes[-1]
    table = read_table(path, ImportChoices(skip_hidden_rows=True, skip_hidden_columns=True))
    assert (table.not_data, table.column("premium").set_aside) == ({1: "hidden in the sheet"}, "hidden in the sheet")


def test_a_cell_merged_down_the_rows_belongs_to_each(tmp_path):
    rows = [["age", "rate"], [30, 0.5], [None, 0.25], [None, 0.75], [40, 1.5]]
    path = workbook(tmp_path / "book.xlsx", lambda book: book["Data"].merge_cells("A2:A3"), Data=rows)
    assert cells(read_table(path))["age"] == ["30", "30", "", "40"]
    for choices in ImportChoices(as_written=("age",)), as_released(ImportChoices()):
        assert cells(read_table(path, choices))["age"] == ["30", "", "", "40"]
