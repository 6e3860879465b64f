"""Each data step against the same work done row by row."""

import datetime
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.status import RowCode
from stepmeans.data.steps.changes import Changes
from stepmeans.data.steps.formula import Filter, Formula
from stepmeans.data.steps.join import Join, RepeatedKey, likely_keys
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_pasted

quickly = settings(max_examples=60)
amounts = st.none() | st.integers(-40, 40).map(lambda quarters: quarters / 4)
keys = st.tuples(st.sampled_from(["a", "b", "c", "A", ""]), st.sampled_from(["x", "y", "z"]))
keyed_rows = st.lists(st.tuples(keys, amounts), min_size=1, max_size=9)


def table(header, rows):
    """The last column keeps a row of blanks from being an empty line."""
    lines = [[*header, "filler"], *([*row, "f"] for row in rows)]
    text = "".join(",".join("" if cell is None else str(cell) for cell in line) + "\n" for line in lines)
    return read_pasted(text, ImportChoices(separator=",", header_row=1, keep_totals=True))


def values(made, name):
    return [None if np.isnan(value) else value for value in made.numbers(name).tolist()]


def joined(ours, theirs, names, sums=False):
    sources = Sources(ours)
    join = Join(sources.hold(theirs), tuple((name, name) for name in names), sums)
    return sources.after([join])


@settings(max_examples=150)
@given(keyed_rows, keyed_rows, st.sampled_from([1, 2]), st.booleans())
def test_a_join_is_a_lookup_and_a_summing_join_adds_up(ours, theirs, width, sums):
    theirs = [*theirs, (("q", "q"), 0.5)]
    left, right = (
        table(["kind", "zone", name], [(*key, v) for key, v in rows])
        for name, rows in (("own", ours), ("paid", theirs))
    )
    found = [[v for other, v in theirs if key[0] and other[:width] == key[:width]] for key, _ in ours]
    repeats = max(Counter(key[:width] for key, _ in theirs if key[0]).values()) > 1
    if not any(found) or (repeats and not sums):
        with pytest.raises(RepeatedKey if any(found) else Refusal):
            joined(left, right, ["kind", "zone"][:width], sums)
        return
    made = joined(left, right, ["kind", "zone"][:width], sums)
    assert made.columns[:4] == left.columns and made.row_count == len(ours)
    assert made.history[-1].rows.tolist() == [row for row, matches in enumerate(found) if not matches]
    if sums:
        assert values(made, "paid") == [sum(filter(None, matches)) for matches in found]
        assert values(made, made.names[-1]) == list(map(len, found))
    else:
        assert values(made, "paid") == [matches[0] if matches else None for matches in found]


@quickly
@given(st.lists(st.integers(0, 400), min_size=3, max_size=12, unique=True), st.sampled_from(["{:05}", "{}.0", " {} "]))
def test_whole_numbers_match_however_they_are_written(numbers, form):
    ours = table(["policy_id"], [[form.format(number)] for number in numbers])
    theirs = table(["policy_id", "paid"], [[number, number + 0.5] for number in sorted(numbers[1:])])
    assert values(joined(ours, theirs, ["policy_id"]), "paid") == [None, *(number + 0.5 for number in numbers[1:])]


@quickly
@given(st.lists(st.tuples(amounts, amounts), max_size=12), st.integers(-9, 9))
def test_the_filter_keeps_the_rows_for_which_it_is_true(rows, least):
    rows = [*rows, (0.25, 1.5)]
    sources, step = Sources(table(["x", "y"], rows)), Filter(f"x + y > {least}")
    kept = [x is not None and y is not None and x + y > least for x, y in rows]
    if not any(kept):
        with pytest.raises(Refusal, match="true for no row"):
            sources.after([step])
        return
    made = sources.after([step])
    assert made.columns == sources.table.columns
    assert [made.status.reason(row).code for row in range(len(rows))] == [
        RowCode.IN_USE if keep else RowCode.FILTERED for keep in kept
    ]


@quickly
@given(st.dictionaries(st.integers(0, 900), st.tuples(amounts, st.booleans()), max_size=12), st.booleans())
def test_changes_run_through_the_kept_rows_in_the_order_of_their_dates(by_day, is_dated):
    rows = [(day, *rest) for day, rest in (by_day | {901: (0.25, True), -1: (1.5, True)}).items()]
    cells = [(datetime.date(2024, 1, 1) + datetime.timedelta(day), rate, int(keep)) for day, rate, keep in rows]
    source = table(["date", "rate", "keep"][not is_dated :], [line[not is_dated :] for line in cells])
    made = Sources(source).after([Filter("keep = 1"), Changes(("rate",))])
    order = sorted((row for row in range(len(rows)) if rows[row][2]), key=lambda row: rows[row][0] if is_dated else row)
    expected = [None] * len(rows)
    for before, row in pairwise(order):
        if None not in (rows[row][1], rows[before][1]):
            expected[row] = rows[row][1] - rows[before][1]
    assert values(made, "rate") == expected
    assert made.status.reason(order[0]).code == RowCode.EARLIEST
    assert made.for_export.columns == source.columns


def test_a_name_that_is_taken_gets_the_files_stem():
    ours, theirs = (table(["code", "paid"], [["a", paid], ["b", 2.5]]) for paid in (1, 7))
    made = joined(ours, replace(theirs, name="claims.csv"), ["code"])
    assert (values(made, "paid"), values(made, "claims_paid")) == ([1, 2.5], [7, 2.5])


def test_the_proposed_key_is_one_that_matches():
    ours = table(["region", "policy_id", "age"], [["N", "P1", 30], ["S", "P2", 41], ["N", "P3", 52]])
    assert likely_keys(ours, table(["region", "Policy_ID"], [["N", "P3"], ["S", "P2"]]))[0] == (
        "policy_id",
        "Policy_ID",
    )
    assert likely_keys(ours, table(["cause", "contract"], [["fire", "P3"], ["hail", "P1"]]))[0] == (
        "policy_id",
        "contract",
    )


def test_only_the_steps_from_a_changed_one_on_run_again():
    sources, first = Sources(table(["x"], [[1.5], [4]])), Formula("twice", "2 * x")
    before = sources.after([first, Formula("more", "twice + 1")])
    after = sources.after([first, Formula("more", "twice + 2")])
    assert after.column("twice") is before.column("twice") and values(after, "more") == [5, 10]
