"""A check of model points never holds for want of looking."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stepmeans


def workbook(path, **sheets):
    Path(path).parent.mkdir(exist_ok=True)
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)


def stressed(book):
    """One policy soars, which no points can follow."""
    return book.assign(value=book.value * np.where(book.policy_id == 1017, 500, 1))


def actual_values(result):
    return result.totals.xs("value", level="column").actual.tolist()[1:]


@pytest.fixture
def amounts(book):
    return book[["policy_id", "age", "value"]]


def test_a_checked_workbook_is_read_on_the_sheet_that_was_clustered_or_on_its_own(amounts):
    workbook("base.xlsx", Inputs=amounts, Results=amounts)
    workbook("stress.xlsx", Inputs=amounts, Results=stressed(amounts))
    assert not stepmeans.compress("base.xlsx", 30, sheet="Results", check="stress.xlsx").holds
    assert stepmeans.compress("base.xlsx", 30, sheet="Results", check="stress.xlsx::sheet=Inputs").holds
    workbook("other.xlsx", One=amounts, Two=stressed(amounts))
    with pytest.raises(stepmeans.Refusal, match="has no sheet “Results”"):
        stepmeans.compress("base.xlsx", 30, sheet="Results", check="other.xlsx")


@pytest.mark.parametrize("order", [1, -1])
def test_two_sheets_of_one_workbook_stay_apart_in_a_project(amounts, order):
    workbook("runs.xlsx", Base=amounts, Stress=stressed(amounts))
    result = stepmeans.compress("book.csv", 30, checks=["runs.xlsx", "runs.xlsx::sheet=Stress"][::order])
    result.save("a.stepmeans")
    assert len(set(actual_values(result))) == 2
    assert actual_values(stepmeans.load("a.stepmeans")) == actual_values(result)


def test_a_sheet_of_the_datas_own_workbook_is_taken_from_next_quarters(amounts):
    workbook("q1.xlsx", Base=amounts, Stress=amounts)
    workbook("q2.xlsx", Base=amounts[5:], Stress=stressed(amounts)[5:])
    stepmeans.compress("q1.xlsx", 30, sheet="Base", check="q1.xlsx::sheet=Stress", save="a.stepmeans")
    result = stepmeans.compress("q2.xlsx", recipe="a.stepmeans")
    assert actual_values(result) == [pytest.approx(stressed(amounts).value[5:].sum())]


def test_every_column_is_tested_or_named(book):
    other = book.assign(fund_at_date=book.power * 37.5, start="2024-01-31", note=[f"n{i}" for i in range(300)])
    (check,) = stepmeans.compress(book, 30, features=["age"], check=other).summary()["checks"]
    tested = {total["column"].split(":")[0] for total in check["totals"]}
    assert {"fund_at_date", "sex", "zone"} <= tested
    assert [text.split("”")[0][1:] for text in check["untested"]] == ["start", "note"]
    assert tested | {"start", "note", "policy_id"} == set(other)


def test_a_drifting_mix_does_not_hold(book):
    result = stepmeans.compress(book[["policy_id", "age", "zone"]], 10)
    assert not result.holds
    assert stepmeans.compress(book[["policy_id", "age", "zone"]], 50, totals=["age", "zone"]).holds


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("cell", "rows"), [("#VALUE!", 1), ("#DIV/0!", 180), ("#N/A", 300), ("#WERT!", 1), ("NaN", 1), ("failed", 1)]
)
def test_an_error_cell_never_holds(amounts, suffix, cell, rows):
    broken = amounts.assign(value=amounts.value.astype(object).mask(np.arange(300) < rows, cell))
    (broken.to_csv if suffix == ".csv" else broken.to_excel)(f"stress{suffix}", index=False)
    result = stepmeans.compress(amounts, 100, check=f"stress{suffix}", tolerance="100%")
    assert not result.holds
    assert cell in result.notes[0]


def test_the_verdict_counts_only_totals_that_are_a_test(book):
    """The calibrated totals, their multiples, and the rows of each segment hold by construction."""
    own = book[["policy_id", "age", "value", "sex"]]
    other = stressed(own).assign(age=own.age * 2)
    assert "1 of 1 tested total outside" in stepmeans.compress(own, 30, segment="sex", check=other).printed.headline
    assert "Nothing is tested yet" in stepmeans.compress(own, 30, segment="sex", check=own).printed.headline


def test_segments_give_one_clustering_everywhere(book):
    result = stepmeans.compress("book.csv", 20, segment="sex", map="map.csv", out="points.csv", save="a.stepmeans")
    labels, saved = result.labels.tolist(), stepmeans.load("a.stepmeans")
    assert book.groupby(np.array(labels)).sex.nunique().max() == 1
    assert pd.read_csv("map.csv").cluster.tolist() == saved.labels.tolist() == labels
    assert saved.apply(book[::-1]).labels.tolist() == labels[::-1]
    assert [labels[key - 1001] for key in pd.read_csv("points.csv").policy_id] == list(range(1, 21))
    swapped = saved.apply(book.assign(sex=book.sex.map({"F": "M", "M": "F"}))).labels
    assert set(swapped[book.sex == "F"]) <= set(np.array(labels)[book.sex == "M"])
    assert saved.apply(book.assign(sex=["X", *book.sex[1:]])).left_out.tolist() == ["the fit never saw this segment"]
