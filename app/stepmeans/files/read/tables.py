"""A file or pasted cells in, a Table out."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any, Literal

import msgspec

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.import_choices import UNCHOSEN, ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.read.columns import interpret
from stepmeans.files.read.formats.delimited import read_delimited
from stepmeans.files.read.grid import Grid
from stepmeans.files.read.margins import trim

Format = Literal["text", "gzip", "workbook", "parquet"]

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet")
"""For file dialogs. The reader itself goes by a file's content."""

_SIGNATURES: dict[bytes, Format] = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
}


def read_table(
    path: Path, choices: ImportChoices = UNCHOSEN, progress: Progress = QUIET, *, preview: bool = False
) -> Table:
    """With `preview`, only the first rows of text or Parquet are read."""
    choices.check()
    kind, stop = format_of(path), Event()
    with _refusing(path), ThreadPoolExecutor(1) as pool:
        before = path.stat()
        grid = _read_grid(path, kind, choices, progress, preview)
        # Reading keeps every core busy, and the next stages leave one free.
        digest = None if preview else pool.submit(sha256_of, path, progress, stop)
        try:
            table = table_of(grid, path.name, progress)
            sha256 = digest.result() if digest else ""
        finally:
            stop.set()
        if (before.st_mtime_ns, before.st_size) != ((after := path.stat()).st_mtime_ns, after.st_size):
            raise Refusal(f"{path.name} changed while it was being read. Wait until it is saved, and try again.")
    return replace(table, path=path.absolute(), sha256=sha256)


def read_pasted(
    text: str, choices: ImportChoices = UNCHOSEN, progress: Progress = QUIET, *, preview: bool = False
) -> Table:
    if not text.strip():
        raise Refusal("The clipboard is empty. Copy the cells, with their header, and paste again.")
    data = text.encode(errors="replace")
    file = io.BytesIO(data)
    # A spreadsheet puts tabs between cells, whatever else they hold.
    separator = "\t" if choices.separator is None and "\t" in text else choices.separator
    choices = msgspec.structs.replace(choices, encoding="utf-8", separator=separator)
    grid = read_delimited(file, lambda: file.tell() / len(data), choices, progress, preview)
    return replace(table_of(grid, "Pasted cells", progress), pasted=text, sha256=hashlib.sha256(data).hexdigest())


def format_of(path: Path) -> Format:
    with _opened(path) as file:
        start = file.read(8)
    return next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), "text")


def _read_grid(path: Path, kind: Format, choices: ImportChoices, progress: Progress, preview: bool) -> Grid:
    if kind == "workbook":
        from stepmeans.files.read.formats.workbooks import load_sheet, sheet_grid

        return sheet_grid(load_sheet(path, choices.sheet, progress), choices, progress)
    if kind == "parquet":
        from stepmeans.files.read.formats.parquet import read_parquet

        return read_parquet(path, choices, progress, preview)
    with opened_text(path) as (text, share_read):
        return read_delimited(text, share_read, choices, progress, preview)


@contextmanager
def opened_text(path: Path) -> Iterator[tuple[Any, Callable[[], float]]]:
    """The file's bytes, unzipped, and a way to ask what share of them has been read."""
    with _opened(path) as file:
        size = max(1, path.stat().st_size)
        yield gzip.GzipFile(fileobj=file) if format_of(path) == "gzip" else file, lambda: file.tell() / size


def table_of(grid: Grid, title: str, progress: Progress) -> Table:
    if not grid.typed:
        trim(grid, progress)
    if not grid.row_count:
        raise Refusal(f"{title} has no rows of data. Check that the whole table was saved.")
    return interpret(grid, title, progress)


def sha256_of(path: Path, progress: Progress, stop: Event | None = None) -> str:
    digest, buffer = hashlib.sha256(), memoryview(bytearray(2**19))
    with _opened(path) as file:
        while not (stop and stop.is_set()) and (size := file.readinto(buffer)):
            progress.check()
            digest.update(buffer[:size])
    return digest.hexdigest()


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    with _refusing(path):
        if path.exists() and not path.is_file():
            raise Refusal(f"{path} is a folder or a device. Choose a file.")
        with path.open("rb") as file:
            yield file


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise Refusal(f"The file {path} does not exist. Check its name and folder.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Refusal(f"{path.name} is damaged or incomplete ({error}). Copy or export it again.") from error
    except MemoryError as error:
        raise Refusal(f"{path.name} does not fit in memory. Close other programs, or use fewer rows.") from error
    except OSError as error:
        cause = error.strerror or error
        raise Refusal(f"{path.name} could not be read: {cause}. Check that you may open it, and try again.") from error
