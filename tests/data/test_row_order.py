import pytest

from stepmeans.core.runtime.progress import QUIET
from stepmeans.data.row_order import find_rows
from tests.tables import table_of

ROWS = 300_000  # Several ranges.


@pytest.fixture(scope="module")
def book():
    towns = ["Lyon"] * ROWS
    towns[7] = towns[-1] = "Évry (Sud)"
    return table_of(policy_id=[f"{row:07}" for row in range(ROWS)], town=towns, paid=[1.5] * (ROWS - 2) + [27.25, 3])


@pytest.mark.parametrize(
    "text, rows",
    [("0299000", [299_000]), ("731", [731]), ("éVRY (", [7, ROWS - 1]), (" 7.25", [ROWS - 2]), ("1x5", [])],
)
def test_a_search_finds_a_key_first_and_then_text_in_any_cell(book, text, rows):
    assert find_rows(book, book.column("policy_id"), text, QUIET).tolist() == rows
