"""A workbook with formulas or several sheets, written with flat memory, a prompt cancel, and text that stays text."""

import io
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.wording import quoted

LONGEST_TEXT = 32_767


class _CancelableFile(io.FileIO):
    """Lets a cancel stop the zipping, which XlsxWriter does in one call."""

    progress: Progress | None = None

    def write(self, data: Any) -> int:
        if self.progress is None:  # Abandoned: the archive still tries to finish itself when it is collected.
            return len(data)
        try:
            self.progress.check()
            written = 0
            while written < len(data):
                written += super().write(data[written:])
            return written
        except (Canceled, OSError):
            self.progress = None
            raise


@contextmanager
def streamed_workbook(path: Path, progress: Progress) -> Iterator[Any]:
    """Write each sheet from the top down: a cell above the latest row is silently dropped."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, _CancelableFile(path, "w") as file:
        file.progress = progress
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            yield book
            progress.report("Compressing")
            book.close()
        except (FileCreateError, Canceled) as error:
            _release_archive(error)
            raise error.args[0] if isinstance(error, FileCreateError) else error from None
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def check_length(text: str, row: int) -> None:
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"The text {quoted(text)} in row {row:,} is too long for a cell in Excel. Export to CSV instead.")


def write_text(sheet: Any, row: int, at: int, text: str, style: Any = None) -> None:
    check_length(text, row)
    text = text.encode(errors="replace").decode()  # A name may hold half a character, which XML cannot.
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup and would not escape it.
        sheet.write_rich_string(row, at, text[:1], text[1:2], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, at, text, style)


def _release_archive(error: BaseException) -> None:
    """Drop the frames that hold the half-written archive, so that it closes while its file is still open."""
    for failure in (error, error.__context__):
        if failure:
            traceback.clear_frames(failure.__traceback__)
