from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Column
from stepmeans.files.read.frames import read_frame
from stepmeans.files.read.tables import read_pasted


def every_type():
    return pd.DataFrame(
        {
            "policy_id": [11, 12, 13, 14],
            "paid": [1.5, np.nan, 12345678901.0, 4.0],
            "small": np.array([0.1, 0.2, 0.3, 0.7], np.float32),
            "claims": pd.array([1, None, 0, 2], "Int64"),
            "open": [True, False, True, True],
            "known": pd.array([True, None, False, True], "boolean"),
            "region": pd.Categorical(["NA", "EU", None, "EU"]),
            "band": pd.Categorical([1, 2, 2, 5]),
            "start": pd.to_datetime(["2024-01-31", None, "2024-03-01", "2024-04-01"]),
            "seen": pd.to_datetime(["2024-01-31 10:00"] * 4, utc=True),
            "wait": pd.to_timedelta([1, 2, None, 50], "h"),
            "month": pd.period_range("2024-01", periods=4, freq="M"),
            "range": pd.cut([1, 2, 3, 9], 2),
            "mixed": [1, "2.5", None, np.float64(7)],
            "money": [Decimal("1.50"), Decimal("0"), None, Decimal("3")],
            "area": ["00731", "10115", "20095", "01067"],
            "things": [[1], {"a": 2}, (3,), 4j],
            "nothing": [None] * 4,
        }
    )


def test_a_frame_reads_as_its_csv_does():
    frame = every_type()
    table, text = read_frame(frame), read_pasted(frame.to_csv(index=False))
    assert (table.name, table.path, table.row_count) == ("DataFrame", None, 4)
    for ours, theirs in zip(table.columns, text.columns, strict=True):
        assert (ours.name, ours.kind, ours.set_aside) == (theirs.name, theirs.kind, theirs.set_aside)
        assert_array_equal(ours.numbers, theirs.numbers)
    assert table.column("paid").text is None
    assert table.column("open").cells.equals(text.column("open").cells)


def test_the_hash_follows_the_content_and_not_the_index():
    frame = every_type()
    assert read_frame(frame).sha256 == read_frame(frame.set_axis(list("wxyz"))).sha256
    others = [frame, frame[::-1], frame.rename(columns={"paid": "owed"}), frame.assign(area=list("abcd"))]
    assert len({read_frame(other).sha256 for other in others}) == 4


def test_the_frame_and_the_table_never_change_each_other():
    values = np.array([100.0, -999, 300, 450, 850])
    frame = pd.DataFrame({"name": [*"abcd", "Total"], "paid": values, "rate": values / 8}, copy=False)
    table = read_frame(frame, ImportChoices(missing=("-999",)))
    assert_array_equal(values, [100, -999, 300, 450, 850])
    values[0] = 5
    assert_array_equal(table.numbers("paid"), [100, np.nan, 300, 450, np.nan])
    assert table.column("paid").cells.to_pylist() == ["100", "-999", "300", "450", "850"]


@pytest.mark.parametrize(
    "labels, names",
    [
        ([0, 2024], ["0", "2024"]),
        (["x", "x"], ["x", "x_2"]),
        (pd.MultiIndex.from_tuples([("paid", "sum"), ("age", "")]), ["paid sum", "age"]),
    ],
)
def test_labels_of_any_kind_become_names(labels, names):
    assert read_frame(pd.DataFrame([[1.5, 2], [3, 4]], columns=labels)).names == names


@pytest.mark.parametrize("frame", [pd.DataFrame(), pd.DataFrame({"x": [1.5], "y": "a"})[:0]])
def test_an_empty_frame_is_refused(frame):
    with pytest.raises(Refusal, match="no rows"):
        read_frame(frame)


@pytest.mark.parametrize("whole", [False, True])
def test_numbers_without_a_text_are_written_plainly(whole):
    random = np.random.default_rng(0)
    numbers = np.r_[12345678901, np.nan, 0, random.normal(size=500) * 10.0 ** random.integers(-12, 15, 500)]
    column = Column("x", "number", None, np.rint(numbers) + 0.0 if whole else np.r_[numbers, -0.0, 1e22])
    cells = column.cells.to_pylist()
    assert cells[:3] == ["12345678901", "", "0"]
    assert cells == [column.cell(row) for row in range(len(cells))]
