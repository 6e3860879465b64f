import numpy as np
import pandas as pd
import pytest

from stepmeans.analysis.model_points.point_tables import total_table
from stepmeans.analysis.model_points.totals import Total, Unmatched

pytestmark = pytest.mark.filterwarnings("error")


def lines(table):
    return {line.name: line for line in table.lines}


@pytest.fixture
def amounts(book):
    return book.drop(columns=["product", "sex"])


def stressed(book):
    return pd.DataFrame({"policy_id": book.policy_id, "cost": (book.claims * np.sqrt(book.age)).round(2)})


def test_every_amount_is_listed_and_those_that_prove_nothing_are_marked(book, compress):
    book = book.assign(net=(book.premium / 3 - book.claims).round(2), lives=1, reserve=stressed(book).cost)
    result = compress(book, totals=("premium", "claims"))
    assert {name: line.role for name, line in lines(result.tables[0]).items()} == {
        "Row count": "calibrated",
        "age": "feature",
        "premium": "calibrated",
        "claims": "calibrated",
        "net": "implied",
        "lives": "implied",
        "reserve": "independent",
        **dict.fromkeys(["product: annuity", "product: term", "product: whole", "sex: F", "sex: M"], "independent"),
    }
    reserve = lines(result.tables[0])["reserve"]
    estimate = result.points.factors @ book.reserve[result.points.rows]
    assert (reserve.actual, reserve.estimate) == pytest.approx((book.reserve.sum(), estimate))
    assert reserve.share == pytest.approx(estimate / book.reserve.sum() - 1)


def test_checking_the_portfolio_against_itself_tests_nothing(amounts, compress):
    assert compress(amounts, checks=[amounts]).verdict.startswith("Nothing is tested yet")


def test_the_tolerance_decides_the_verdict(amounts, compress):
    loose, tight = (compress(amounts, checks=[stressed(amounts)], tolerance=limit) for limit in (0.05, 1e-7))
    assert loose.holds
    assert loose.verdict.startswith("The one tested total is within ±5%")
    assert not tight.holds
    assert tight.verdict.startswith("1 of 1 tested total outside")
    assert "“cost” in check0.csv" in tight.verdict


def test_no_tolerance_at_all_still_passes_what_was_calibrated(amounts, compress):
    assert compress(amounts, tolerance=0).holds


def test_the_mix_of_a_text_column_is_tested_and_can_be_kept(book, compress):
    drifting = compress(book)
    assert not drifting.holds and any("To keep the mix, put “product”" in note for note in drifting.notes)
    women = lines(drifting.tables[0])["sex: F"]
    chosen = book.sex[drifting.points.rows] == "F"
    assert (women.actual, women.estimate) == pytest.approx(((book.sex == "F").sum(), drifting.points.factors @ chosen))
    assert compress(book, totals=("age", "premium", "claims", "sex", "product")).holds


def test_an_error_cell_never_holds(amounts, compress):
    other = stressed(amounts).astype({"cost": object})
    other.loc[5, "cost"] = "#VALUE!"
    result = compress(amounts, checks=[other], tolerance=1)
    assert not result.holds and "#VALUE!" in result.warnings[0]


@pytest.mark.parametrize(
    ("actual", "estimate", "gross", "text", "result"),
    [
        (200, 201, 200, "+0.50%", "Within"),
        (-200, -206, 200, "-3.00%", "Outside"),
        (200, 202, 200, "+1.00%", "Within"),
        (0.01, 5.01, 1000, "+0.50% of gross", "Near zero"),
        (0, -50, 1000, "-5.00% of gross", "Outside"),
        (0, 0, 0, "0.00%", "Within"),
    ],
)
def test_relative_errors(actual, estimate, gross, text, result):
    assert total_table("", [Total("x", "independent", actual, estimate, gross)], 0.01).cells()[0][-2:] == [text, result]


def test_rows_left_out_count_in_the_actual_totals_and_so_as_error(book, compress):
    book.loc[:29, "age"] = np.nan
    result = compress(book, checks=[book[["policy_id", "premium"]]])
    for premium in (lines(table)["premium"] for table in result.tables):
        assert premium.actual == pytest.approx(book.premium.sum())
        assert (premium.left_out, -premium.error) == pytest.approx([book.premium[:30].sum()] * 2)
        assert not premium.within(0.01)
    assert result.points.factors.sum() == pytest.approx(570)
    assert not result.unmet
    assert "30 rows left out" in result.warnings[0]
    assert total_table("", result.tables[0].lines, 0.01)["Left out"].values[0] == 30


def test_filled_gaps_bring_rows_in_but_invent_no_amounts(book, compress):
    book.loc[:29, "claims"] = np.nan
    result = compress(book, change=lambda recipe: recipe.with_feature("claims", fill="mean"))
    assert result.points.factors @ book.claims.fillna(0)[result.points.rows] == pytest.approx(book.claims.sum())
    assert result.left_out == 0
    assert any("Blank cells count as 0" in note for note in result.notes)


def test_a_totals_row_is_no_policy_in_either_file(book, compress):
    def with_total(frame):
        return pd.concat([frame, pd.DataFrame([{**frame.sum(numeric_only=True), "policy_id": "Total"}])])

    result = compress(with_total(book), checks=[with_total(stressed(book))])
    assert result.tables[0].lines[0].actual == 600
    assert result.tables[1].lines[0].actual == pytest.approx(stressed(book).cost.sum())
    assert result.warnings == []


def test_checks_match_by_key_in_any_order_and_after_a_spreadsheet_dropped_the_zeros(book, compress):
    other = stressed(book)
    variants = [
        other.sample(frac=1, random_state=0),
        other.astype({"policy_id": int}),
        other.astype({"policy_id": float}),
    ]
    result = compress(book, checks=[*variants, other.rename(columns={"policy_id": "Policy_ID"})])
    for table in result.tables[1:]:
        assert table.unmatched == Unmatched()
        assert [line.estimate for line in table.lines] == pytest.approx(
            [result.points.factors @ other.cost[result.points.rows]]
        )


def test_keys_that_differ_only_in_zeros_stay_apart_where_both_occur(book, compress):
    book.loc[1, "policy_id"] = "1"
    assert compress(book, checks=[stressed(book).replace({"policy_id": {"00003": "3"}})]).tables[1].unmatched.rows == 1


def test_unmatched_keys_are_counted_both_ways(book, compress):
    strangers = pd.DataFrame({"policy_id": ["90001", "90002", ""], "cost": 1e9})
    result = compress(book, checks=[pd.concat([stressed(book)[100:], strangers])])
    assert result.tables[1].unmatched == Unmatched(100, (result.points.rows < 100).sum(), 3)
    assert result.tables[1].lines[0].actual == pytest.approx(stressed(book).cost[100:].sum())
    assert result.warnings == ["check0.csv has 103 unmatched keys."]


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda other: pd.concat([other, other[4:6]]), "in 2 rows of check0.csv, first “00005” in row 601"),
        (lambda other: other.assign(policy_id="x" + other.policy_id), "No “policy_id” in check0.csv"),
        (lambda other: other.rename(columns={"policy_id": "contract"}), "no column “policy_id” in check0.csv"),
        (lambda other: other[["policy_id"]], "no column"),
    ],
)
def test_a_file_that_cannot_be_checked_says_why_and_spares_the_others(book, compress, spoil, problem):
    result = compress(book, checks=[spoil(stressed(book)), stressed(book)])
    assert problem in result.tables[1].problem
    assert result.tables[2].lines
    assert not result.holds


def test_a_repeated_key_in_the_portfolio(book, compress):
    other = stressed(book)
    book.loc[9, "policy_id"] = "00001"
    assert "Choose the column that names a policy" in compress(book, checks=[other]).tables[1].problem
    chosen = compress(book, checks=[other], change=lambda recipe: recipe.but(key="policy_id"))
    assert "book.csv, first “00001” in row 10" in chosen.tables[1].problem
    assert any("does not name every row" in note for note in chosen.notes)


def test_a_segments_totals_are_its_own(book, compress):
    result = compress(book, segments=("sex",), checks=[stressed(book)])
    men, points = result.tables[1].lines[0].in_segment(1), result.points
    cost = stressed(book).cost.where(book.sex == "M", 0)
    assert (men.actual, men.estimate) == pytest.approx((cost.sum(), points.factors @ cost[points.rows]))
