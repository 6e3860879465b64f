"""Reading the columns of a database, whatever types it stores them in."""

from collections.abc import Sequence

import pyarrow.compute as pc

from stepmeans.data.arrow import from_numpy, matches
from stepmeans.data.expression import Reference
from stepmeans.data.table import Table
from stepmeans.files.export.sql.formulas import number_as_text
from stepmeans.files.export.sql.literals import double, identifier, text
from stepmeans.files.export.sql.spellings import Spellings, level_spellings, numeric_markers, truths
from stepmeans.files.export.sql.writer import NULL, Sql, Writer, chunks

_PADDING = "\t\n\r\xa0"
_MOST_IN_A_LIST = 1_000
"""Oracle's limit."""
_MOST_COMPARED = 16


class Columns:
    """The fitted table shows how each column was written."""

    def __init__(self, writer: Writer, table: Table) -> None:
        self.writer, self.table, self._source = writer, table, table.for_export
        self.computed: dict[str, Sql] = {}
        """The formulas so far. Each hides a stored column of its name."""
        self.stored: dict[str, Sql] = {}
        """The names that the database must have."""

    def read(self, reference: Reference) -> Sql:
        name, writer = reference.name, self.writer
        if name in self.computed:
            return self.computed[name]
        if reference.kind == "text":
            return writer.named(self._as_written(name))
        if reference.kind == "date":
            return writer.call("days", writer.call("seconds", self._column(name)))
        return self._unmarked(writer.call("finite", writer.call("stored number", self._column(name))))

    def tests(self, name: str, groups: Sequence[Sequence[str]]) -> list[Sql]:
        """Return for each group of levels the condition that a row has one of them. The level "" is a gap."""
        levels, writer = [level for group in groups for level in group], self.writer
        if name in self.computed:
            cell = number = self.computed[name]
            found = level_spellings(self.table, self.table.column(name), levels)
        else:
            found = level_spellings(self._source, self._source.column(name), levels)
            cell = number = writer.named(self._text(name))
            if any(found.numbers.values()):
                number = self._code(name, cell, found)
        tests = []
        for group in groups:
            parts = [writer.filled("{} IS NULL", cell)] if "" in group else []
            parts += self._among(cell, [text(writer, own) for level in group for own in found.texts[level]])
            values = sorted(own for level in group for own in found.numbers[level])
            parts += self._among(number, [double(writer, own) for own in values], are_sorted=True)
            tests.append(writer.filled("({})", writer.joined(" OR ", parts or [Sql("1 = 0")])))
        return tests

    def _among(self, value: Sql, options: Sequence[Sql], are_sorted: bool = False) -> list[Sql]:
        if self.writer.dialect.joins_lists_from <= len(options) <= _MOST_IN_A_LIST:
            return [self._one_of(value, part, are_sorted) for part in chunks(options, _MOST_COMPARED)]
        lists = (self.writer.joined(", ", part) for part in chunks(options, _MOST_IN_A_LIST))
        return [self.writer.filled("{} IN ({})", value, listed) for listed in lists]

    def _one_of(self, value: Sql, options: Sequence[Sql], are_sorted: bool) -> Sql:
        """The test of the range spares most rows the comparisons, each of which works the value out again."""
        writer = self.writer
        branches = writer.joined(" ", [writer.filled("WHEN {} THEN 1", option, depth=0) for option in options])
        test = writer.filled("CASE {} {} END = 1", value, branches, depth=3)
        return (
            writer.filled("{} BETWEEN {} AND {} AND {}", value, options[0], options[-1], test) if are_sorted else test
        )

    def _column(self, name: str) -> Sql:
        return self.stored.setdefault(name, identifier(self.writer, name))

    def _text(self, name: str) -> Sql:
        writer, column = self.writer, self._source.column(name)
        cell = writer.call("stored text", self._column(name), is_text=True)
        if column.kind == "date":
            cell = writer.call("stored date as text", self._column(name), cell, is_text=True)
        if matches(column.cells, f"^ *[{_PADDING}]|[{_PADDING}] *$").any():  # TRIM takes only spaces off.
            cell = writer.call("trimmed of", cell, text(writer, f" {_PADDING}"), is_text=True)
        return writer.call("trimmed", cell, is_text=True)

    def _code(self, name: str, cell: Sql, found: Spellings) -> Sql:
        """Return the cell's value, unless its text is known as that of another level, as 01 may be beside 1."""
        writer = self.writer
        number = writer.call("stored code", self._column(name), writer.call("VALUE", cell))
        taken = self._among(cell, [text(writer, own) for own in found.look_alikes])
        return writer.named(writer.case([*((test, NULL) for test in taken), (None, number)]))

    def _unmarked(self, number: Sql) -> Sql:
        for marker in numeric_markers(self.table):
            number = self.writer.call("unless", number, double(self.writer, marker))
        return number

    def _as_written(self, name: str) -> Sql:
        """Undo what storing did to the text: TRUE may have become 1, and the code 07 may be 7 or 7.00."""
        writer, column, cell = self.writer, self._source.column(name), self.writer.named(self._text(name))
        written = pc.unique(pc.utf8_trim_whitespace(column.cells.filter(from_numpy(~column.missing()))))
        if column.numbers is None:
            known = list(truths(written.to_pylist())) if len(written) <= 2 else []
            tests = self.tests(name, [[level] for level in known]) if known else []
            branches = [(test, text(writer, level)) for test, level in zip(tests, known, strict=True)]
            return writer.case([*branches, (None, cell)])._replace(is_text=True)
        number = writer.named(
            self._unmarked(writer.call("stored code", self._column(name), writer.call("VALUE", cell)))
        )
        if not matches(written, r"[.].*0$").any():
            plain = writer.call("IFERROR", number_as_text(writer, number), cell, is_text=True)
            cell = writer.case([(writer.filled("{} LIKE '%.%'", cell), plain), (None, cell)])._replace(is_text=True)
        widths = pc.unique(pc.utf8_length(written)).to_pylist()
        if len(widths) == 1 and matches(written, "^0[0-9]").any():
            cell = writer.call("padded", cell, text(writer, "0" * widths[0]), Sql(str(widths[0])), is_text=True)
        return writer.case([(writer.filled("{} IS NOT NULL", number), cell)])._replace(is_text=True)
