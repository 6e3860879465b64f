"""Numbers that have no text, and files that must look like their input."""

import codecs
from dataclasses import replace

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

from stepmeans.data.table import Column
from stepmeans.files.read.tables import read_table
from stepmeans.files.write.tables import write_table


def with_new_counts(tmp_path, content, at=1):
    (tmp_path / "in.csv").write_bytes(content)
    table = read_table(tmp_path / "in.csv")
    columns = list(table.columns)
    columns[at] = Column(columns[at].name, "number", None, np.array([2.5, np.nan, 12345678901]))
    return replace(table, columns=tuple(columns))


def test_numbers_without_a_text_go_out_as_numbers(tmp_path):
    table = with_new_counts(tmp_path, b"name;count;rate\na;1;0,5\nb;1;1,5\nc;1;2,5\n")
    for suffix in ".csv", ".xlsx", ".parquet":
        write_table(tmp_path / f"out{suffix}", table, {}, rows=np.array([2, 1, 0]))
    assert "cells" not in vars(table.columns[1])
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "name;count;rate\nc;12345678901;2,5\nb;;1,5\na;2,5;0,5\n"
    expected = [12345678901, None, 2.5]
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"][1:]] == expected
    assert pq.read_table(tmp_path / "out.parquet")["count"].to_pylist() == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "mark, encoding",
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "cp1252"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
@pytest.mark.parametrize(
    "form",
    [
        '"name"| count |x|x\nRenée|{}|1.50|2\nBo|{}|2|3\nCy|{}|7|1\n',
        "name,count,,x,\nRenée,{},,1,\nBo,{},,2,\nCy,{},,7,\n",
        "name,count,x\nRenée,{},1,\nBo,{},2,\nCy,{},7,\n",
        "Renée,{},1\nBo,{},2\nCy,{},7\n",
    ],
)
def test_a_file_comes_back_with_only_one_column_changed(tmp_path, form, mark, encoding, end):
    def content(*counts):
        return mark + form.format(*counts).replace("\n", end).encode(encoding)

    write_table(tmp_path / "out.csv", with_new_counts(tmp_path, content(1, 1, 1)), {}, like_input=True)
    assert (tmp_path / "out.csv").read_bytes() == content(2.5, "", 12345678901)


def test_added_columns_follow_the_header_as_it_was_written(tmp_path):
    table = with_new_counts(tmp_path, b'"name", count,\na,1,\nb,1,\nc,1,\n')
    write_table(tmp_path / "out.csv", table, {"cluster": np.array([1])}, rows=np.array([0]), like_input=True)
    assert (tmp_path / "out.csv").read_bytes() == b'"name", count,cluster\na,2.5,1\n'
