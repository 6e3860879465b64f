"""The files of SAS, Stata, SPSS and R."""

import datetime
import gzip
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.read.errors import Ambiguous
from stepmeans.files.read.tables import read_table
from tests.files.read.damage import STATISTICS
from tests.files.read.test_typed_files import cells

TOWNS = {
    "people": ["1204", "", "5310"],
    "rate": ["0.25", "1.5", ""],
    "town": ["Åre", "", "Cedar"],
    "kind": ["rural", "urban", ""],
    "coastal": ["True", "", "False"],
    "founded": ["1850-01-31", "", "9999-12-31"],
    "counted": ["2024-01-31 09:30:00", "2024-07-01 00:00:00", ""],
    "key": ["9007199254740993", "", "7"],
    "size": ["small", "large", ""],
}


@pytest.mark.parametrize(
    "name, sheet, width",
    [
        ("rds", None, 9),
        ("rda", "towns", 9),
        ("sas7bdat", None, 4),
        ("xpt", None, 4),
        ("dta", None, 6),
        ("sav", None, 6),
    ],
)
def test_what_r_saved_keeps_its_labels_dates_and_gaps(name, sheet, width):
    table = read_table(STATISTICS / f"towns.{name}", ImportChoices(sheet=sheet))
    assert cells(table) == {name: TOWNS[name] for name in table.names}
    assert (len(table.names), table.column("founded").kind, table.numeric_names[:2]) == (width, "date", list(TOWNS)[:2])


def test_several_frames_bring_a_question_and_row_names_are_kept():
    with pytest.raises(Ambiguous) as caught:
        read_table(STATISTICS / "towns.rda")
    assert caught.value.answers == ("towns", "named")
    table = read_table(STATISTICS / "towns.rda", ImportChoices(sheet="named"))
    assert cells(table) == {"Column 1": ["Ash", "Elm"], "rate": ["0.5", "0.75"]}


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_labels_stand_for_codes_only_where_every_code_has_one(tmp_path, kind):
    start = [datetime.date(2024, 1, 31), None, datetime.date(1950, 6, 1)]
    frame = pd.DataFrame({"sex": [1, 2, np.nan], "age": [31.0, 45, -1 if kind == "sav" else np.nan], "start": start})
    gaps = {"missing_ranges": {"age": [-1]}} if kind == "sav" else {}
    labels = {"sex": {1: "male", 2: "female"}, "age": {45: "45 or so"}}
    getattr(pyreadstat, f"write_{kind}")(frame, path := tmp_path / "book", variable_value_labels=labels, **gaps)
    table = read_table(path)
    assert cells(table) == {
        "sex": ["male", "female", ""],
        "age": ["31", "45", ""],
        "start": ["2024-01-31", "", "1950-06-01"],
    }
    assert [column.kind for column in table.columns] == ["text", "number", "date"]
    assert_array_equal(read_table(path, ImportChoices(as_numbers=("sex",))).numbers("sex"), [1, 2, np.nan])


@pytest.mark.parametrize("kind", ["dta", "sav", "xport", "sas7bdat"])
def test_a_long_file_is_read_whole_or_refused_if_it_cannot_fit(tmp_path, monkeypatch, kind):
    values = np.arange(500_000) % 97 / 4
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame({"paid": values}), path := tmp_path / "book")
    assert_array_equal(read_table(path).numbers("paid"), values)
    assert read_table(path, preview=True).row_count == 1000
    monkeypatch.setattr("stepmeans.core.runtime.memory.free_memory", lambda: 10**7)
    with pytest.raises(Refusal, match="memory"):
        read_table(path)


def test_a_short_file_with_too_many_columns_is_refused(monkeypatch):
    monkeypatch.setattr("stepmeans.files.limits.MAX_COLUMNS", 3)
    with pytest.raises(Refusal, match="4 columns"):
        read_table(STATISTICS / "towns.sas7bdat")


def test_an_r_file_that_cannot_fit_unzipped_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("stepmeans.core.runtime.memory.free_memory", lambda: 10**8)
    (tmp_path / "huge.rds").write_bytes(gzip.compress(b"X\n\0\0\0\3") + gzip.compress(bytes(10**7)) * 1000)
    with pytest.raises(Refusal, match="memory"):
        read_table(tmp_path / "huge.rds")


@pytest.mark.skipif(sys.platform != "linux", reason="Other builds of the library get past this damage.")
def test_a_file_that_crashes_the_library_is_refused(tmp_path):
    content = bytearray((STATISTICS / "towns.sav").read_bytes())
    content[419] = 255  # Some value labels now belong to no column.
    (tmp_path / "towns.sav").write_bytes(content)
    with pytest.raises(Refusal, match="damaged"):
        read_table(tmp_path / "towns.sav")
