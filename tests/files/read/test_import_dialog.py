"""The dialog's controls for what the reader guessed."""

import pytest

from stepmeans.core.runtime.progress import QUIET
from stepmeans.data.import_choices import UNCHOSEN
from stepmeans.files.read.preview import Previewer
from stepmeans.files.read.tables import read_pasted
from stepmeans.views.dialogs.import_options import ImportOptions
from tests.files.read.test_sums import MISREAD


@pytest.fixture
def options(qtbot):
    options = ImportOptions(read_pasted(MISREAD).choices, pasted=True)
    qtbot.addWidget(options)
    options.show_preview(Previewer(MISREAD).preview(options.choices, QUIET))
    return options


def test_a_row_and_a_column_are_overruled(options):
    options.is_data.chosen.emit(True)
    options.row.setValue(3)
    options.is_data.chosen.emit(False)
    options.select_column("deaths")
    options.kind.chosen.emit("as_written")
    table = read_pasted(MISREAD, options.choices)
    assert (table.not_data, table.numbers("deaths")[7]) == ({2: "not data"}, -999)


def test_another_first_row_drops_the_rows_that_were_pinned(options):
    options.choose(first_row=3)
    assert not read_pasted(MISREAD, options.choices).not_data


def test_a_doubtful_encoding_is_previewed_in_the_likeliest(tmp_path):
    (tmp_path / "book.csv").write_text("область,премия\nМосква,1\nКазань,2\n", "cp1251")
    preview = Previewer(tmp_path / "book.csv").preview(UNCHOSEN, QUIET)
    assert (preview.problem.answers, preview.lines[1]) == (("cp1251",), "Москва,1")
