"""Writing CSV with quotes only where they are needed, and with no text that a spreadsheet would run."""

import codecs
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stepmeans.core.arrays import Mask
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
from stepmeans.files.parallel import in_order
from stepmeans.files.write.batches import Outgoing
from stepmeans.files.write.formula_guard import FORMULA, HARMLESS

_MAY_START_FORMULA = np.zeros(256, np.bool_)
_MAY_START_FORMULA[list(b"=+@- \t\r\n")] = True


@dataclass(frozen=True)
class CsvWriter:
    separator: str
    decimal: str
    verbatim: bool

    def write(self, path: Path, table: Outgoing, progress: Progress) -> int:
        """Return how many cells were given an apostrophe."""
        names, guarded = self._guarded(strings(table.names))
        with path.open("wb") as file:
            # Without the mark, Excel reads the file in the Windows code page and garbles accents.
            file.write(codecs.BOM_UTF8 + self.separator.join(self._quoted(names).to_pylist()).encode() + b"\n")
            for lines, count in in_order(lambda span: self._lines(table, span), table.spans(400_000, progress)):
                progress.check()
                file.write(lines)
                guarded += count
        return guarded

    def _lines(self, table: Outgoing, span: slice) -> tuple[pa.Buffer, int]:
        columns, guarded = [], 0
        for column in table.originals:
            suspect = None if column.numbers is None else np.isnan(column.numbers[table.source_rows(span)])
            cells, count = self._guarded(table.pick(column.cells, span), suspect)
            columns.append(self._quoted(cells))
            guarded += count
        for values in table.added.values():
            cells = as_text(whole(values[span]))
            if pa.types.is_floating(values.type):
                cells = cells if self.decimal == "." else pc.replace_substring(cells, ".", self.decimal)
            elif not pa.types.is_integer(values.type):
                cells, count = self._guarded(cells)
                guarded += count
            columns.append(self._quoted(cells))
        columns[-1] = pc.binary_join_element_wise(columns[-1], string(""), string("\n"))
        return text_bytes(pc.binary_join_element_wise(*columns, string(self.separator))), guarded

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
        if not holds_any(cells, f'{self.separator}"\r\n'):
            return cells
        quote = string('"')
        wrapped = pc.binary_join_element_wise(quote, pc.replace_substring(cells, '"', '""'), quote, string(""))
        return pc.if_else(pc.match_substring_regex(cells, rf'[\x{ord(self.separator):02x}"\r\n]'), wrapped, cells)
