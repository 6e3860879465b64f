import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from stepmeans.data.arrow import strings
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.read.cell_forms import is_number
from stepmeans.files.read.number_parsing import STRAY, parse_numbers
from stepmeans.files.read.tables import read_pasted


def read(name, cells, **choices):
    rows = "".join(f"{cell}\t{(row * 7) % 5}.5\n" for row, cell in enumerate(cells))
    return read_pasted(f"{name}\tother\n{rows}", ImportChoices(**choices))


WRITTEN = {
    ".": {
        "1,234,567.5": 1234567.5, "$1,200.50": 1200.5, "-$5": -5, "$-5": -5, "($5.25)": -5.25, "$ (5.25)": -5.25,
        "(12%)": -0.12, "27.5%": 0.275, "1'200.50": 1200.5, "CHF 1’200.–": 1200, "Fr. 12.50": 12.5,
        "120.5-": -120.5, "−3": -3, "+4": 4, " 7 ": 7, ".5": 0.5, "5.": 5, "1E-3": 0.001, "１２.５": 12.5, "$ -": 0,
        " -   ": 0, "USD 40": 40, "1 200": 1200, "12,34,567": 1234567,
    },
    ",": {
        "1.234.567,5": 1234567.5, "1\u00a0200,50 €": 1200.5, "-0,5": -0.5, "12,5 %": 0.125, "1.200,-": 1200,
        "1,5e3": 1500, "45 kr.": 45, "1.200": 1200, "R$ 3,20": 3.2, "3,20- €": -3.2,
    },
}  # fmt: skip


@pytest.mark.parametrize("decimal", WRITTEN)
def test_numbers_as_people_write_them(decimal):
    cells = list(WRITTEN[decimal])
    assert dict(zip(cells, parse_numbers(strings(cells), decimal).numbers, strict=True)) == WRITTEN[decimal]
    assert [parse_numbers(strings([cell]), decimal).numbers[0] for cell in cells] == list(WRITTEN[decimal].values())


@pytest.mark.parametrize(
    "cell", ["R82", "1,2,3", "12,34", "1-2", "5 5", "0x1F", "1_000", "5²", "<5", "--5", "(5", "1.2.3"]
)
def test_what_is_not_a_number_is_a_stray(cell):
    parsed = parse_numbers(strings(["1", cell]), ".")
    assert (parsed.flags.tolist(), np.isnan(parsed.numbers).tolist()) == ([0, STRAY], [False, True])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text("0159.,-()%$ e'", max_size=7), min_size=1, max_size=30), st.sampled_from(".,"))
def test_whole_columns_and_single_cells_agree_on_what_is_a_number(cells, decimal):
    parsed = parse_numbers(strings(cells), decimal)
    for cell, number in zip(cells, parsed.numbers, strict=True):
        if "e" not in cell and cell.strip() != "-":  # These may overflow, or be an accountant's zero.
            assert np.isfinite(number) == is_number(cell, decimal), cell


@pytest.mark.parametrize("cell", ["007", "9007199254740993", "18446744073709551615", "18446744073709551616", "9" * 30])
def test_whole_numbers_of_any_length_are_the_nearest_float(cell):
    assert_array_equal(parse_numbers(strings(["1", cell]), ".").numbers, [1, float(cell)])
    assert_array_equal(parse_numbers(strings(["", cell]), ".").numbers, [np.nan, float(cell)])


def test_plain_numbers_are_read_to_the_last_bit():
    random = np.random.default_rng(0)
    values = random.normal(size=3000) * 10.0 ** random.integers(-20, 20, 3000)
    cells = [repr(value) for value in values.tolist()] + [f"{value:.3f}" for value in values]
    assert_array_equal(parse_numbers(strings(cells), ".").numbers, [float(cell) for cell in cells])


@pytest.mark.parametrize(
    "marker", ["", "NA", "n/a", "NULL", ".", ".A", "-", "#N/A", "#DIV/0!", "#WERT!", "NaN", "-inf", "1e999"]
)
def test_missing_markers_are_gaps_and_need_no_note(marker):
    table = read("paid", ["1.5", marker, marker, marker, marker, "2"])
    assert (table.columns[0].missing().tolist(), table.notes) == ([False, True, True, True, True, False], ())


def test_further_markers_can_be_named():
    column = read("paid", ["1.5", "-999", "-999.0", "refused", "2"], missing=("-999", "refused")).columns[0]
    assert_array_equal(column.numbers, [1.5, np.nan, np.nan, np.nan, 2])


def test_in_text_only_a_blank_is_missing():
    column = read("region", ["NA", "EU", " ", "None", ""]).columns[0]
    assert (column.kind, column.missing().tolist()) == ("text", [False, False, True, False, True])


def test_a_stray_word_is_named_and_the_column_stays_numeric():
    table = read("paid", ["10"] * 500 + ["1O"] + ["20"] * 500)
    assert table.columns[0].missing().sum() == 1
    assert "“1O” in row 501" in table.notes[0]


def test_a_column_with_many_words_is_text_unless_the_user_says_otherwise():
    doors = ["2", "3", "4", "many", "many"] * 10
    table = read("doors", doors)
    assert table.columns[0].kind == "text"
    assert "--as-numbers" in table.notes[0]
    assert read("doors", doors, as_numbers=("doors",)).columns[0].missing().sum() == 20


def test_a_sparse_column_is_still_numeric():
    assert np.nansum(read("paid", [""] * 1001 + ["1,5"] + [""] * 1000).columns[0].numbers) == 1.5


def test_mixed_units_are_not_passed_over():
    assert_array_equal(read("share", ["5%", "7", "9%", "0.5"]).columns[0].numbers, [0.05, np.nan, 0.09, 0.5])
    table = read("paid", ["$5", "€7"])
    assert table.columns[0].kind == "text" and "mixes currencies" in table.notes[0]
    assert read("paid", ["5 €", "EUR 7"]).numbers("paid").tolist() == [5, 7]


@pytest.mark.parametrize(
    "cell", ["2024-01-31", "31.01.2024", "1/31/24", "31JAN2024", "Jan 31, 2024", "2024-01-31T10:00:00Z"]
)
def test_dates_are_not_numbers(cell):
    assert read("start", [cell] * 3).columns[0].kind == "date"


KEYS = (
    "IDpol,customer_id,PolicyID,POLICYID,Policy No.,policy number,Vertragsnummer,postcode,ZIP,"
    "Zip Code,product_code,policy,Claim Number,Unnamed: 0,cluster,SPCODE"
)
AMOUNTS = (
    "paid,valid,bid,policy_term,policy_count,ClaimNb,number_of_claims,no_claims,num_vehicles,"
    "paid_to_date,zip_density,income,idle_days,fund_at_start,No. of lives,days_since_start_date,"
    "Count of id,Key person cover"
)
SCATTERED = [412, 77, 9031, 250, 18, 5600]


@pytest.mark.parametrize(
    "name, cells",
    [
        *((name, SCATTERED) for name in KEYS.split(",")),
        ("area", ["00731", "10115", "20095"]),
        ("tag", ["1234567890123456789", "1234567890123456790"]),
        ("pol", range(1, 7)),
        ("x", range(5000, 5040)),
        *((name, [45292, 45300, 44000]) for name in ("start_date", "closed_on_date", "As at date", "Date as at")),
        ("effective_from", [45292, 45300]),
        ("valued", [20240131, 20231130, 20220228]),
    ],
)
def test_keys_codes_and_dates_are_set_aside_but_keep_their_numbers(name, cells):
    column = read(name, cells).columns[0]
    assert column.set_aside
    assert column.numbers[0] == float(next(iter(cells)))


@pytest.mark.parametrize(
    "name, cells",
    [
        *((name, SCATTERED) for name in AMOUNTS.split(",")),
        ("claim_number", [0, 1, 0, 2]),
        ("x", [0, 2, 8, 10]),
        ("x", range(1, 9)),
        ("age", range(18, 90)),
        ("Alter", range(18, 90)),
        ("Feature 1", range(1, 9)),
        ("Start capital", [45000, 30000]),
        ("Effective cover", [145210, 230555]),
        ("sum_assured", ["000500000", "001200000"]),
        ("capital", [25_000_000_000_000, 31_000_000_000_000]),
        ("key_rate", [0.5, 0.25]),
        ("km at last renewal date (odometer)", [4600, 33400]),
        ("fund_as_at_valuation_date", [45000, 45300]),
    ],
)
def test_amounts_are_features(name, cells):
    column = read(name, cells).columns[0]
    assert (column.kind, column.set_aside) == ("number", None)


@pytest.mark.parametrize(
    "cells, unit",
    [
        (["7700 km", "15,100 km", "n/a", "80.5 mi"], "km"),
        (["1.2k", "1.5k", "950"], "k"),
        (["12A", "14A", "7A", "9A"], None),
        (["1.2k", "1.5k", "2m", "950"], "k"),
        (["12A", "12B", "7C", "9A"], None),
        (["R82", "R11", "North"], None),
    ],
)
def test_mixed_units_are_named_as_the_reason_for_text(cells, unit):
    table = read("size", cells)
    assert table.columns[0].kind == "text"
    named = [note.split("“")[1].split("”")[0] for note in table.notes if "followed by" in note]
    assert named == ([unit] if unit else [])
