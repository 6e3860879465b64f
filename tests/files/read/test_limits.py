import gzip
import subprocess
import sys

import pytest

from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files import limits
from stepmeans.files.read.tables import read_pasted, read_table


@pytest.fixture
def huge(tmp_path):
    """Unzipped, 8 GB and 80 million rows."""
    path = tmp_path / "huge.csv.gz"
    path.write_bytes(gzip.compress(b"a,b\n") + gzip.compress((b"x" * 97 + b",1\n") * 100_000) * 800)
    return path


def refusal_and_share_read(path):
    shares = [0]
    with pytest.raises(Refusal) as caught:
        read_table(path, progress=Progress(lambda _, share: shares.append(share)))
    return str(caught.value), shares[-1]


def test_too_many_rows_are_refused_from_the_first_blocks(huge, monkeypatch):
    monkeypatch.setattr("stepmeans.core.runtime.memory.free_memory", lambda: 10**12)
    message, share = refusal_and_share_read(huge)
    assert "50,000,000" in message and share < 0.02


def test_a_table_that_cannot_fit_unzipped_is_refused_from_the_first_blocks(huge, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10**9)
    monkeypatch.setattr("stepmeans.core.runtime.memory.free_memory", lambda: 2 * 10**9)
    message, share = refusal_and_share_read(huge)
    assert "memory" in message and share < 0.02


def test_too_many_columns_and_an_endless_line_are_refused():
    with pytest.raises(Refusal, match="10,001 columns"):
        read_pasted(("1," * 10_000 + "1\n") * 2)
    with pytest.raises(Refusal, match="line is longer"):
        read_pasted("x" * 2**25)


def test_reading_and_writing_a_plain_file_do_not_import_pandas(tmp_path):
    (tmp_path / "in.csv").write_text("name;paid\nZoë;1,5\n=x;NA\n\nBo;2 €\nTotal;3,5\n", "utf-8")
    script = (
        "import sys, numpy; from pathlib import Path; from stepmeans.files.read import tables;"
        "from stepmeans.files.write import tables as writing;"
        "data = tables.read_table(Path(sys.argv[1], 'in.csv'));"
        "writing.write_table(Path(sys.argv[1], 'out.csv'), data, {'d': numpy.ones(4)});"
        "print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "False"
