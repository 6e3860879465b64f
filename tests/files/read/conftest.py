import pytest
from numpy.testing import assert_array_equal

from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.read.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **choices):
        path = tmp_path / "book.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        table = read_table(path, ImportChoices(**choices))
        again = read_table(path, table.choices)
        assert (again.names, again.not_data, again.choices) == (table.names, table.not_data, table.choices), (
            "settled choices must repeat"
        )
        for first, second in zip(table.columns, again.columns, strict=True):
            assert first.cells.equals(second.cells)
            assert_array_equal(first.numbers, second.numbers)
        return table

    return read


def features(table):
    rows = [row for row in range(table.row_count) if row not in table.not_data]
    return {c.name: c.numbers[rows].tolist() for c in table.columns if c.kind == "number" and not c.set_aside}


def notes(table):
    return " ".join(table.notes)


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)
