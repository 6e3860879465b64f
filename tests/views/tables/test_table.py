import pytest
from PySide6.QtCore import QPoint, QRect

from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.views.tables.table_view import TableView


@pytest.mark.parametrize("columns", [1, 30])
def test_a_table_may_be_resized_while_it_is_being_emptied(qtbot, columns):
    """Qt does that when a scroll bar or the header goes, and an error there takes PySide down."""
    table = TableView("Test")
    qtbot.addWidget(table)
    table.show_columns([ResultColumn(f"Column {place}", ["text"]) for place in range(columns)])
    table.show()
    table.grid.modelReset.connect(lambda: table.resize(table.width() + 1, table.height()))
    table.show_columns([])
    assert table.grid.columnCount() == 0 and table.horizontalHeader().length() == 0


def wide_table(qtbot, first):
    table = TableView("Wide")
    qtbot.addWidget(table)
    table.resize(400, 200)
    table.show()
    middle = [1] * 100 + [123_456_789_012] + [1] * 100
    table.show_columns(
        [ResultColumn("Name", [first] * 201), *(ResultColumn(str(place), middle) for place in range(80))]
    )
    return table


def test_names_stay_in_sight_while_the_figures_scroll(qtbot):
    table = wide_table(qtbot, "premium")
    names = QRect(2, 2, table.columnWidth(0) - 4, 150)
    before = table.grab(names).toImage()
    for place in 70, 20:
        table.scrollTo(table.grid.index(0, place))
        assert table.grab(names).toImage() == before
        assert table.columnViewportPosition(place) >= table.columnWidth(0)
    assert table.indexAt(QPoint(5, 5)) == table.grid.index(0, 0)


@pytest.mark.parametrize("place", [1, 70])
def test_a_long_number_far_down_is_not_cut_short(qtbot, place):
    table = wide_table(qtbot, 1)
    table.scrollTo(table.grid.index(100, place))
    assert table.columnWidth(place) > table.fontMetrics().horizontalAdvance("123,456,789,012")


@pytest.mark.parametrize("columns", [0, 2])
def test_a_scrolled_table_may_shrink(qtbot, columns):
    table = wide_table(qtbot, "premium")
    table.scrollTo(table.grid.index(200, 70))
    table.grid.modelReset.connect(lambda: table.resize(table.width() + 50, table.height() + 50))
    table.show_columns([ResultColumn(str(place), [1, 2]) for place in range(columns)])
    table.grab()
    assert (table.titles.count(), table.frozen_width()) == (columns, 0)


def test_long_names_leave_most_of_a_wide_table_to_the_figures(qtbot):
    table = wide_table(qtbot, "premium as recorded at the last renewal before the valuation")
    assert 100 < table.columnWidth(0) < table.viewport().width() / 2
