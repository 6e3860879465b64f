"""Writing CSV with quotes only where they are needed, and with no text that a spreadsheet would run."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Mask
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.arrow import (
    as_text,
    from_numpy,
    holds_any,
    matches,
    string,
    strings,
    text_bytes,
    text_offsets,
    whole,
)
from stepmeans.data.text_style import TextStyle
from stepmeans.files.parallel import in_order
from stepmeans.files.wording import quoted
from stepmeans.files.write.batches import Outgoing
from stepmeans.files.write.formula_guard import FORMULA, HARMLESS

_MARKED = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_MAY_START_FORMULA = np.zeros(256, np.bool_)
_MAY_START_FORMULA[list(b"=+@- \t\r\n")] = True


@dataclass(frozen=True)
class CsvWriter:
    separator: str
    decimal: str
    verbatim: bool
    style: TextStyle | None = None
    """The input's own, where the file is to look like it."""
    encoding: str = "utf-8"

    def write(self, path: Path, table: Outgoing, progress: Progress) -> int:
        """Return how many cells were given an apostrophe."""
        # Without the mark, Excel reads the file in the Windows code page and garbles accents.
        style = self.style or TextStyle("", "\n", codecs.BOM_UTF8)
        own = [name for name in style.columns if name is not None]
        fits = bool(own) and table.names[: len(own)] == own
        gaps = [at for at, name in enumerate(style.columns) if name is None and fits]
        if len(table.names) > len(own):  # Further columns take the place of the separators that end a line.
            gaps = [at for at in gaps if any(style.columns[at:])]
        names, guarded = self._guarded(strings(table.names[len(own) if fits else 0 :]))
        header = self._quoted(names).to_pylist()
        if fits and style.header:
            header.insert(0, style.header.rstrip(self.separator) if header else style.header)
        encode = self._encoder(style.byte_order_mark)
        with path.open("wb") as file:
            file.write(style.byte_order_mark)
            if style.header is not None or not fits:
                file.write(encode((self.separator.join(header) + style.line_end).encode()))
            spans = table.spans(100_000, progress)
            for lines, count in in_order(lambda span: self._lines(table, span, gaps, style.line_end), spans):
                progress.check()
                file.write(encode(lines))
                guarded += count
        return guarded

    def _encoder(self, mark: bytes) -> Callable[[Any], Any]:
        """The mark is written apart, so the codec must add none."""
        encoding = _MARKED.get(mark) or codecs.lookup(self.encoding).name.removesuffix("-sig")
        if encoding == "utf-8":
            return lambda data: data
        encoder = codecs.getincrementalencoder(encoding)()

        def encode(data: Any) -> bytes:
            try:
                return encoder.encode(bytes(data).decode())
            except UnicodeEncodeError as error:
                character = quoted(error.object[error.start])
                raise Refusal(f"The input's encoding, {encoding}, has no {character}. Export to xlsx.") from error

        return encode

    def _lines(self, table: Outgoing, span: slice, gaps: list[int], line_end: str) -> tuple[pa.Buffer, int]:
        columns, guarded = [], 0
        for column in table.originals:
            cells = table.text(column, span)
            if column.text is None:
                cells = self._with_decimal(cells)
            else:
                suspect = None if column.numbers is None else np.isnan(column.numbers[table.source_rows(span)])
                cells, count = self._guarded(cells, suspect)
                guarded += count
            columns.append(self._quoted(cells))
        for at in gaps:
            columns.insert(at, string(""))
        for values in table.added.values():
            cells = as_text(whole(values[span]))
            if pa.types.is_floating(values.type):
                cells = self._with_decimal(cells)
            elif not pa.types.is_integer(values.type):
                cells, count = self._guarded(cells)
                guarded += count
            columns.append(self._quoted(cells))
        columns[-1] = pc.binary_join_element_wise(columns[-1], string(""), string(line_end))
        return text_bytes(pc.binary_join_element_wise(*columns, string(self.separator))), guarded

    def _with_decimal(self, cells: pa.Array) -> pa.Array:
        return cells if self.decimal == "." else pc.replace_substring(cells, ".", self.decimal)

    def _guarded(self, cells: pa.Array, suspect: Mask | None = None) -> tuple[pa.Array, int]:
        offsets = text_offsets(cells)
        if self.verbatim or offsets[0] == offsets[-1] or (suspect is not None and not suspect.any()):
            return cells, 0
        first = np.frombuffer(cells.buffers()[2], np.uint8).take(offsets[:-1], mode="clip")
        risky = _MAY_START_FORMULA[first] & (offsets[1:] > offsets[:-1]) & (True if suspect is None else suspect)
        if risky.any():
            risky[risky] = matches(cells.filter(from_numpy(risky)), FORMULA)
        if risky.any():
            risky[risky] = ~matches(pc.utf8_trim_whitespace(cells.filter(from_numpy(risky))), HARMLESS)
        if not risky.any():
            return cells, 0
        prefixed = pc.binary_join_element_wise(string("'"), cells, string(""))
        return pc.if_else(from_numpy(risky), prefixed, cells), int(risky.sum())

    def _quoted(self, cells: pa.Array) -> pa.Array:
        if self.separator == " ":  # Between spaces, an empty cell would vanish.
            cells = pc.replace_substring_regex(cells, "^$", "NA")
        if not holds_any(cells, f'{self.separator}"\r\n'):
            return cells
        quote = string('"')
        wrapped = pc.binary_join_element_wise(quote, pc.replace_substring(cells, '"', '""'), quote, string(""))
        return pc.if_else(pc.match_substring_regex(cells, rf'[\x{ord(self.separator):02x}"\r\n]'), wrapped, cells)
