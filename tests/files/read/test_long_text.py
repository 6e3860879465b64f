"""Text files of several blocks."""

import pytest

from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.read.formats.text_blocks import BLOCK_BYTES
from stepmeans.files.read.tables import read_table

ROW = "x" * 90 + ",1.5\n"
MANY = 2 * BLOCK_BYTES // len(ROW) + 100


@pytest.mark.parametrize(
    "fault, words",
    [
        ('"open,1\n', "quote that opens on line"),
        ('",1\n",2\n', "quote that opens on line"),
        ("a,1,2\n", "cells on line"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_fault_deep_in_a_file_is_refused_with_its_line(tmp_path, fault, words, ending):
    path = tmp_path / "long.csv"
    path.write_bytes(("a,b\n" + ROW * MANY + fault + ROW * 100).replace("\n", ending).encode())
    with pytest.raises(Refusal, match=f"{words} {MANY + 2}\\b"):
        read_table(path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_and_line_breaks_survive_the_seams_between_blocks(tmp_path, encoding):
    cell = "Zürich 5 €\n" * 60 + '"'
    plain, quoted = MANY // 2, BLOCK_BYTES // len(cell)
    path = tmp_path / "long.csv"
    path.write_bytes(("a,b\n" + ROW * plain + f'"{cell}"",2\n' * quoted).encode(encoding))
    assert read_table(path).columns[0].cells.to_pylist() == ["x" * 90] * plain + [cell] * quoted


def test_reading_can_be_canceled_and_a_preview_stops_early(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("a,b\n" + ROW * MANY)
    progress = Progress(lambda stage, fraction: progress.cancel())
    with pytest.raises(Canceled):
        read_table(path, progress=progress)
    assert read_table(path, preview=True).row_count == 1000
