"""Reading CSV and its kin."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import IO

import numpy as np
import pyarrow as pa

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.text_style import TextStyle
from stepmeans.files import limits
from stepmeans.files.parallel import in_order
from stepmeans.files.read.formats.block_parser import BlockParser
from stepmeans.files.read.formats.records import find_separator, lines_of, listing_cutter, mend_quotes, split_records
from stepmeans.files.read.formats.text_blocks import TextBlocks
from stepmeans.files.read.grid import PREVIEW_ROWS, Grid, GridColumn
from stepmeans.files.read.rows.layout import find_layout, head_length

_MOST_FAULTS = 20_000
"""Lines that do not fit may be notes or a second table, but not so many."""
_BLOCKS_LEFT_LOOSE = 25
"""pyarrow's own allocator leaves a fifth as much again unused between the columns, so a large table is copied out."""


def read_delimited(
    file: IO[bytes], share_read: Callable[[], float], choices: ImportChoices, progress: Progress, preview: bool = False
) -> Grid:
    source = TextBlocks(file, choices.encoding)
    blocks: Iterator[bytes] = iter(source)
    text = ""
    while len(text) < 2**19 and (block := next(blocks, b"")):
        text += block.decode()
    _check_is_table(text)
    separator, line, lines = choices.separator, 1, lines_of(text[: 2**19])[:200]
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(?:\r\n|\n|\r)', text):
        text, line = text[declared.end() :], 2
        separator = declared[1] if separator is None else separator
    if separator in (None, "\t") and not choices.released and "\t" not in text and (cut := listing_cutter(lines)):

        def tabbed(text: str) -> str:
            return "".join("\t".join(cut(line)) + "\n" for line in lines_of(text))

        separator, text, blocks = "\t", tabbed(text), (tabbed(block.decode()).encode() for block in blocks)
    choices = choices.but(separator=find_separator(lines) if separator is None else separator)
    choices.check()  # A sep= line can name anything.

    numbers, head, lines = _head(text, line, choices)
    layout = find_layout(head, numbers, choices)
    if layout.start >= len(head):
        return Grid([], layout.choices)
    starts = [number - line for number in numbers]
    quoted = all(
        lines[at][0] == '"' for at, row in zip(starts, head, strict=True) if at >= starts[layout.start] and row[1:]
    )
    parser = BlockParser(layout.header, head[layout.start :], quoted, choices, progress)
    # Wide rows get larger blocks, or the columns would come in crumbs.
    source.size = max(source.size, min(2**24, len(parser.headings) * 2**14))
    rest = chain([text[sum(map(len, lines[: starts[layout.start]])) :].encode()], blocks)
    rest_of_rows = parser.whole_rows(_measured(rest, share_read, parser.width, progress), numbers[layout.start])

    grid, rows = Grid([], layout.choices, layout.notes), 0
    chunks: list[list[pa.Array]] = []
    for columns, faults in in_order(lambda job: parser.parse(*job), rest_of_rows):
        progress.check()
        if len(chunks) >= _BLOCKS_LEFT_LOOSE:
            columns = [pa.concat_arrays([column], pa.system_memory_pool()) for column in columns]
        chunks.append(columns)
        grid.faults |= {rows + row: fault for row, fault in faults.items()}
        if len(grid.faults) > _MOST_FAULTS:
            raise next(iter(grid.faults.values()))
        rows += len(columns[0])
        if preview and rows > PREVIEW_ROWS:
            grid.complete, rows = False, PREVIEW_ROWS
            break
    for place, (name, *cells) in enumerate(zip(parser.headings, *chunks, strict=True)):
        # Every later pass over a column costs as much for each piece as for a few thousand cells.
        cells = [pa.concat_arrays(cells)] if 0 < rows <= 2_000 else cells
        grid.columns.append(GridColumn(name, pa.chunked_array(cells, pa.string())[:rows], place=place))
    grid.short_lines = sorted(parser.short_lines)
    if source.encoding == "cp1252" and not choices.encoding:
        grid.notes.append("The text was read in the Windows code page (cp1252).")
    grid.choices = grid.choices.but(encoding=source.encoding or ("utf-8" if grid.complete else None))
    spans = (lines[at:after] for at, after in pairwise(starts) if at + line == layout.choices.header_row)
    header = next(("".join(span).rstrip("\r\n") for span in spans), None)
    line_end, width = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n", max(parser.width, len(grid.columns))
    grid.style = TextStyle(header, line_end, source.byte_order_mark, (None,) * width)
    return grid


def _check_is_table(text: str) -> None:
    start = text[:4096]
    if not text.strip():
        raise Refusal("The file is empty. Export or save the table again.")
    if len(re.findall("[\x00-\x08\x0e-\x19]", start)) > max(3, len(start) / 20):
        raise Refusal(
            "The file is not a table of text. Save it as CSV, xlsx or Parquet. "
            "If it is UTF-16 without a byte order mark, use --encoding utf-16-le."
        )
    if re.match(r'(?i)\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\[?\s*\{\s*")', start):
        raise Refusal("The file holds HTML, XML, JSON or PDF, not a table of cells. Save it as CSV or xlsx.")


def _head(text: str, line: int, choices: ImportChoices) -> tuple[list[int], list[list[str]], list[str]]:
    """Return the first rows' line numbers, those rows, and the lines as they are written."""
    separator, lines = choices.separator or "", list(islice(io.StringIO(text, newline=""), 5 * head_length(1, choices)))
    top, rest = ("".join(lines), "") if choices.plain_quotes else mend_quotes("".join(lines), separator, line)
    numbers, head, widest = [], [], 0
    for number, cells in split_records(top, separator, choices.plain_quotes, line):
        numbers.append(number)
        head.append(cells)
        limits.check_shape(columns=(widest := max(widest, len(cells))))
        if len(head) >= head_length(widest, choices):
            return numbers, head, lines
    # A row whose quote is still open is the parser's to judge.
    return ([*numbers, line + len(lines_of(top))], [*head, ['"']], lines) if rest else (numbers, head, lines)


def _measured(
    blocks: Iterable[bytes], share_read: Callable[[], float], width: int, progress: Progress
) -> Iterator[tuple[bytes, int]]:
    """Each block with its count of lines. The whole is judged by the part so far, to refuse in good time."""
    size = lines = 0
    for index, block in enumerate(blocks):
        count = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) or block.count(b"\r")
        size, lines, share = size + len(block), lines + count, max(share_read(), 1e-9)
        # The first lines may be shorter than the rest, so an estimate gets some slack.
        limits.check_shape(rows=max(lines, lines / share / 1.25))
        if index % 32 == 1:
            limits.check_memory(size * (1 / share - 1) + lines / share * width * limits.BYTES_PER_CELL)
        progress.report("Reading", share)
        yield block, count
