from itertools import pairwise

import pytest
from PySide6.QtGui import QImage, QPainter

from stepmeans.plots.palette import LIGHT
from stepmeans.plots.plot import Plot


@pytest.fixture
def plot(qtbot):
    plot = Plot("Axes", LIGHT)
    qtbot.addWidget(plot)
    plot.resize(560, 300)
    plot.show()
    return plot


@pytest.mark.parametrize("ends", [(0, 7), (0, 3.6e7), (-2e11, 5e11), (1e9, 1e9 + 3), (0, 7e-7)])
def test_the_numbers_along_an_axis_keep_apart(plot, ends):
    plot.plotItem.setXRange(*ends)
    plot.grab()
    image = QImage(9, 9, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        places = [place for place, _, _ in plot.axis("bottom").generateDrawSpecs(painter)[2]]
    assert len(places) >= 2
    assert all(one.right() + 8 < other.left() for one, other in pairwise(places))


def test_a_new_title_is_centered(plot):
    axis = plot.axis("bottom")
    for title in "PC1", "premium as recorded at the last renewal":
        plot.set_titles(title, "y")
        plot.grab()
        assert axis.label.sceneBoundingRect().center().x() == pytest.approx(axis.geometry().center().x(), abs=3)
