"""A text file as blocks of whole lines in UTF-8, so that it is never in memory twice."""

import codecs
from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from stepmeans.core.errors import Refusal
from stepmeans.data.arrow import as_one_string
from stepmeans.files.limits import MAX_LINE_BYTES

BLOCK_BYTES = 2**22
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ENCODING_REMEDY = "Save it as “CSV UTF-8”, or name its encoding with --encoding"


class TextBlocks:
    def __init__(self, file: IO[bytes], encoding: str | None) -> None:
        self._file = file
        self.encoding = encoding
        """None while every byte so far has been ASCII."""
        self.size = BLOCK_BYTES
        """Bytes read at a time."""
        self.byte_order_mark = b""

    def __iter__(self) -> Iterator[bytes]:
        try:
            for block in self._whole_lines():
                as_one_string(block).validate(full=True)
                yield block
        except (UnicodeError, pa.ArrowInvalid) as error:
            raise Refusal(f"The file is not all in the encoding {self.encoding}. {_ENCODING_REMEDY}.") from error

    def _whole_lines(self) -> Iterator[bytes]:
        rest = b""
        for text in self._in_utf8():
            # A final CR may be half of a CRLF.
            end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1
            if end:
                yield rest + memoryview(text)[:end]
            rest = text[end:] if end else rest + text
            if len(rest) > MAX_LINE_BYTES:
                raise Refusal(f"A line is longer than the limit of {MAX_LINE_BYTES >> 20} MB. Is this a table?")
        if rest:
            yield rest + b"\n"

    def _in_utf8(self) -> Iterator[bytes]:
        decoder, first = None, True
        while data := self._file.read(self.size):
            if first:
                self.byte_order_mark = next(filter(data.startswith, _MARKS), b"")
            if self.encoding is None and not data.isascii():
                data += self._file.readline(2**16)
                self.encoding = _detect(data)
            if self.encoding and self.encoding != "utf-8":
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                data = decoder.decode(data).encode()
            yield data.removeprefix(codecs.BOM_UTF8) if first else data
            first = False
        if decoder:
            yield decoder.decode(b"", final=True).encode()


def _detect(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # The sample must end on a whole character: at a line break, and at an even length for UTF-16.
    end = max(data.rfind(b"\n"), data.rfind(b"\r"))
    sample = data[: end + end % 2] if len(data) > 2**10 and not data[: max(end, 0)].isascii() else data
    found = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False)
    if (best := found.best()) is None:
        raise Refusal(f"The file is not text in UTF-8, UTF-16 or the Windows code page. {_ENCODING_REMEDY}.")
    # Text in a code page is valid UTF-8 by next to no chance, however odd the result looks.
    return (
        "utf-8" if any("utf_8" in match.could_be_from_charset for match in found) else best.encoding.replace("_", "-")
    )
