"""Reading CSV and its kin."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import IO

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.text_style import TextStyle
from stepmeans.files import limits
from stepmeans.files.parallel import in_order
from stepmeans.files.read.formats.block_parser import BlockParser
from stepmeans.files.read.formats.records import Record, UnclosedQuote, split_records
from stepmeans.files.read.formats.separators import find_separator
from stepmeans.files.read.formats.text_blocks import TextBlocks
from stepmeans.files.read.grid import PREVIEW_ROWS, Grid, GridColumn
from stepmeans.files.read.layout import find_layout, head_length

_BLOCKS_LEFT_LOOSE = 25
"""pyarrow's own allocator leaves a fifth as much again unused between the columns, so a large table is copied out."""


def read_delimited(
    file: IO[bytes], share_read: Callable[[], float], choices: ImportChoices, progress: Progress, preview: bool = False
) -> Grid:
    source = TextBlocks(file, choices.encoding)
    blocks = iter(source)
    text = ""
    while len(text) < 2**19 and (block := next(blocks, b"")):
        text += block.decode()
    _check_is_table(text)
    separator, line = choices.separator, 1
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(?:\r\n|\n|\r)', text):
        text, line = text[declared.end() :], 2
        separator = declared[1] if separator is None else separator
    if separator is None:
        separator = find_separator(text)
    choices = replace(choices, separator=separator)
    choices.check()  # A sep= line can name anything.

    head = _head(text, line, separator, choices)
    layout = find_layout([row.cells for row in head], [row.line for row in head], choices)
    body = head[layout.start :]
    if not body:
        return Grid([], layout.choices)
    parser = BlockParser.for_table(layout.header, body, text, separator, choices.plain_quotes, progress)
    # Wide rows get larger blocks, or the columns would come in crumbs.
    source.size = max(source.size, min(2**24, len(parser.headings) * 2**14))
    rest = chain([text[body[0].start :].encode()], blocks)

    chunks: list[list[pa.Array]] = []
    rows, complete = 0, True
    for columns in in_order(
        parser.parse, parser.jobs(_measured(rest, share_read, parser.width, progress), body[0].line)
    ):
        progress.check()
        if len(chunks) >= _BLOCKS_LEFT_LOOSE:
            columns = [pa.concat_arrays([column], pa.system_memory_pool()) for column in columns]
        chunks.append(columns)
        rows += len(columns[0])
        if preview and rows > PREVIEW_ROWS:
            complete = False
            break
    cells = [pa.chunked_array(column, pa.string()) for column in zip(*chunks, strict=True)]
    notes = layout.notes + parser.notes()
    spans = (text[row.start : after.start] for row, after in pairwise(head) if row.line == layout.choices.header_row)
    header = next((span.rstrip("\r\n") for span in spans), None)
    line_end = re.findall("\r\n|\r|\n", text[max(0, body[0].start - 2) :][: 2**19] + "\n")[0]
    if source.encoding == "cp1252" and not choices.encoding:
        notes.append("The text was read in the Windows code page (cp1252).")
    return Grid(
        [
            GridColumn(name, column if complete else column[:PREVIEW_ROWS], place=place)
            for place, (name, column) in enumerate(zip(parser.headings, cells, strict=True))
        ],
        replace(layout.choices, encoding=source.encoding or ("utf-8" if complete else None)),
        notes,
        complete=complete,
        style=TextStyle(header, line_end, source.byte_order_mark, (None,) * max(parser.width, len(cells))),
    )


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


def _head(text: str, line: int, separator: str, choices: ImportChoices) -> list[Record]:
    head: list[Record] = []
    widest = 0
    try:
        for record in split_records(text, separator, choices.plain_quotes, line):
            head.append(record)
            widest = max(widest, len(record.cells))
            limits.check_shape(columns=widest)
            if len(head) >= head_length(widest, choices):
                break
    except UnclosedQuote as error:
        if not error.may_close_later or len(head) < 2:
            raise
        head.append(Record([""], error.line, error.start))
    return head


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
