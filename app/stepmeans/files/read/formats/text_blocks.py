"""A text file as blocks of whole lines in UTF-8, so that it is never in memory twice."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO

import pyarrow as pa

from stepmeans.core.errors import Refusal
from stepmeans.data.arrow import as_one_string
from stepmeans.data.import_choices import CODE_PAGES
from stepmeans.files.limits import MAX_LINE_BYTES
from stepmeans.files.read.errors import Ambiguous

BLOCK_BYTES = 2**22
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_IN_A_WORD = rb"[\x80-\xff][A-Za-z\x80-\xff]|[A-Za-z][\xc0-\xff]"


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
            raise Ambiguous(
                f"The file is not all in the encoding {self.encoding}.", "encoding", "--encoding"
            ) from error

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
                self.encoding = _detect(data, self.byte_order_mark)
            if self.encoding and self.encoding != "utf-8":
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                data = decoder.decode(data).encode()
            yield data.removeprefix(codecs.BOM_UTF8) if first else data
            first = False
        if decoder:
            yield decoder.decode(b"", final=True).encode()


def _detect(data: bytes, mark: bytes) -> str:
    """Only Unicode and the Western code page are taken without asking, since a wrong guess garbles names unseen."""
    if mark:
        return "utf-8" if mark == codecs.BOM_UTF8 else "utf-16"
    with suppress(UnicodeError):  # Text in a code page is valid UTF-8 by next to no chance.
        codecs.getincrementaldecoder("utf-8")().decode(data)
        return "utf-8"
    import chardet

    # A sign on its own, such as € or £, tells of no language.
    lines = (line for line in data.splitlines() if not line.isascii() and re.search(_IN_A_WORD, line))
    sample = b"\n".join(islice(lines, 2000))[: 2**17]
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=CODE_PAGES) if sample else []
    likely = [
        codecs.lookup(guess["encoding"]).name
        for guess in guesses
        if guess["encoding"] and guess["confidence"] >= 0.75 * guesses[0]["confidence"]
    ]
    if not sample or sample.decode("cp1252", "replace") in (sample.decode(name, "ignore") for name in likely):
        return "cp1252"
    question = "The file is not text in UTF-8, and does not look like the Western code page (cp1252)."
    raise Ambiguous(question, "encoding", f"--encoding, such as --encoding {[*likely, 'cp1252'][0]}", tuple(likely[:1]))
