"""Regular blocks go to pyarrow; others are split by `records`, which names a faulty line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import blank, bytes_match, holds_any, strings, to_numpy, whole
from stepmeans.files.read.cell_forms import form_of
from stepmeans.files.read.formats.records import Record, UnclosedQuote, regular_pattern, split_records
from stepmeans.files.read.margins import starts_note
from stepmeans.files.wording import listed, row_text

_LONGEST_QUOTED_CELL = 2**22
_SPARE_SPACE = r"(?:^|[ \r\n]) | [\r\n]"
_OTHER_WHITESPACE = r"[\t\v\f\x1c-\x1f\x85]|[^\PZ ]"


@dataclass
class BlockParser:
    headings: list[str]
    width: int
    """How many cells most lines have: more than the headings where lines end in a separator."""
    ends_blank: bool
    """The last column is mostly empty, so a row that was pushed one cell to the right also ends in a blank."""
    separator: str
    plain_quotes: bool
    progress: Progress
    short_lines: set[int] = field(default_factory=set)

    @classmethod
    def for_table(
        cls,
        header: list[str] | None,
        body: list[Record],
        text: str,
        separator: str,
        plain_quotes: bool,
        progress: Progress,
    ) -> "BlockParser":
        rows = [record.cells for record in body if any(map(str.strip, record.cells))] or [[""]]
        rows = [row for row in rows if len(row) > 1] or rows
        width = Counter(map(len, rows)).most_common(1)[0][0]
        headings = [""] * width if header is None else header
        quoted = separator in (" ", "\t") and all(text[row.start] == '"' for row in body if len(row.cells) > 1)
        if width == len(headings) + 1 and _have_row_names(rows, quoted):
            headings = ["", *headings]
        ends_blank = 2 * sum(not "".join(row[len(headings) - 1 :]).strip() for row in rows) >= len(rows)
        return cls(headings, width, ends_blank, separator, plain_quotes, progress)

    def jobs(self, blocks: Iterable[tuple[bytes, int]], line: int) -> Iterator[tuple[bytes, int] | list[Record]]:
        """Blocks that can be parsed on their own, with their first line, or else the rows already split.

        pyarrow silently loses the rows after an unclosed quote, so it only gets blocks whose quotes are proven sound.
        """
        carried = b""
        for block, count in blocks:
            first = line - len(carried.splitlines())
            block, line = carried + block, line + count
            if end := self._sound_part(block):
                yield block[:end], first
                carried = block[end:]
                continue
            text, carried = block.decode(), b""
            records: list[Record] = []
            try:
                records.extend(self._split(text, first))
            except UnclosedQuote as error:
                carried = text[error.start :].encode()
                if not error.may_close_later or len(carried) > _LONGEST_QUOTED_CELL:
                    raise
            yield records
        if carried:
            yield list(self._split(carried.decode(), line - len(carried.splitlines())))

    def _sound_part(self, block: bytes) -> int:
        """How much of the block is whole rows with proper quotes. It may end inside a cell of several lines."""
        pattern = regular_pattern(self.separator or "\n")
        if self.plain_quotes or b'"' not in block or bytes_match(block, pattern):
            return len(block)
        end, quotes = len(block), block.count(b'"')
        for _ in range(100):
            start = block.rfind(b"\n", 0, max(0, end - 1)) + 1
            end, quotes = start, quotes - block.count(b'"', start, end)
            if quotes % 2 == 0:
                return end if bytes_match(block[:end], pattern) else 0
        return 0

    def parse(self, job: tuple[bytes, int] | list[Record]) -> list[pa.Array]:
        if isinstance(job, tuple):
            if columns := self._parse_quickly(*job):
                return columns
            job = list(self._split(job[0].decode(), job[1]))
        rows, after_gap = [], False
        for cells, line, _ in job:
            rows.append(cells if len(cells) == len(self.headings) else self._fitted(cells, line, after_gap))
            after_gap = (after_gap and "number" not in map(form_of, cells)) or not any(cells)
        columns = []
        for at in range(len(self.headings)):
            self.progress.check()
            columns.append(strings([row[at] for row in rows]))
        return columns

    def notes(self) -> list[str]:
        if not self.short_lines:
            return []
        lines = listed([str(line) for line in sorted(self.short_lines)[:5]], len(self.short_lines))
        return [f"Some lines have too few cells, and their last columns were left blank: line {lines}."]

    def _split(self, text: str, line: int) -> Iterator[Record]:
        for record in split_records(text, self.separator, self.plain_quotes, line):
            if record.line % 1024 == 0:
                self.progress.check()
            yield record

    def _parse_quickly(self, block: bytes, line: int) -> list[pa.Array] | None:
        """None where only `records` can tell what the block holds."""
        quoted = not self.plain_quotes and b'"' in block
        if self.separator == " ":
            if bytes_match(block, _OTHER_WHITESPACE) or (quoted and bytes_match(block, _SPARE_SPACE)):
                return None
            if not quoted:
                block = b"".join(b" ".join(text.split()) + b"\n" for text in block.splitlines())
        if not any(map(str.strip, self.headings[self.width :])):
            with suppress(pa.ArrowInvalid):
                return self._parse_regular(block, self.width)
        if quoted or not self.separator:
            return None
        with suppress(pa.ArrowInvalid, Refusal):  # An earlier line may be at fault too.
            return self._parse_regular(self._padded(block, line), len(self.headings))
        return None

    def _padded(self, block: bytes, line: int) -> bytes:
        """With separators added to the lines that have too few."""
        mark, lines = self.separator.encode(), block.splitlines()
        for at, text in enumerate(lines):
            if text.count(mark) < len(self.headings) - 1:
                cells = self._fitted(text.decode().split(self.separator), line + at, after_gap=False)
                lines[at] = self.separator.join(cells).encode()
        return b"\n".join([*lines, b""])

    def _parse_regular(self, block: bytes, width: int) -> list[pa.Array] | None:
        names, quoted = [str(at) for at in range(width)], not self.plain_quotes and b'"' in block
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(
                delimiter=self.separator or "\x1f",
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        columns = [whole(column) for column in table.columns]
        if not all(blank(extra).all() for extra in columns[len(self.headings) :]):
            return None
        if quoted and any(map(self._may_hold_rows, columns)):
            return None
        columns += [strings([""] * table.num_rows) for _ in self.headings[width:]]
        return columns[: len(self.headings)]

    def _may_hold_rows(self, cells: pa.Array) -> bool:
        """Whether a cell of several lines has a row's worth of separators, as when two stray quotes pair up."""
        if not holds_any(cells, "\r\n"):
            return False
        several = cells.filter(pc.match_substring_regex(cells, "[\r\n]"))
        return bool((to_numpy(pc.count_substring(several, self.separator or "\n")) >= self.width - 1).any())

    def _fitted(self, cells: list[str], line: int, after_gap: bool) -> list[str]:
        wanted = len(self.headings)
        if len(cells) < wanted:
            if self.separator == " " and 2 * sum(form_of(cell) == "number" for cell in cells) >= len(cells):
                raise Refusal(
                    f"There are too few cells on line {line}, {row_text(cells)}, and spaces do not show which is "
                    "missing. Write NA in each gap, or save the table as CSV."
                )
            if any(map(str.strip, self.headings[len(cells) :])) and "number" in map(form_of, cells):
                self.short_lines.add(line)
            return cells + [""] * (wanted - len(cells))
        pushed = self.ends_blank and len(cells) > self.width and cells[wanted - 1].strip()
        if not pushed and not any(map(str.strip, cells[wanted:])):
            return cells[:wanted]
        if starts_note(cells[0]) or (after_gap and "number" not in map(form_of, cells)):
            return [self.separator.join(cells)] + [""] * (wanted - 1)
        raise Refusal(
            f"There are {len(cells)} cells on line {line}, {row_text(cells)}, but the table has {wanted} columns. "
            "Remove the extra cells, or put quotes around a value that contains the separator."
        )


def _have_row_names(rows: list[list[str]], quoted: bool) -> bool:
    """R's write.table numbers the rows, or names them in quotes, and gives that column no heading."""
    firsts = [row[0].strip() for row in rows]
    if not any(row[-1].strip() for row in rows) or len(set(firsts)) < len(firsts) or len(rows) < 2:
        return False
    return quoted or firsts == [str(number) for number in range(1, len(rows) + 1)]
