"""The weight of lines, and centroids that meet."""

from itertools import combinations

import numpy as np
import pyqtgraph as pg
import pytest
from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from PySide6.QtCore import QPointF

from stepmeans.plots.palette import LIGHT
from stepmeans.plots.plot import Plot
from stepmeans.plots.saving import ZOOM, plot_image
from stepmeans.plots.sketch import Sketch
from stepmeans.plots.strokes import Line, outlined


@pytest.mark.parametrize("kind", ["line", "sketch"])
def test_a_line_keeps_its_weight_at_double_scale(qtbot, kind):
    plot = Plot("Lines", LIGHT)
    qtbot.addWidget(plot)
    if kind == "line":
        plot.plotItem.addItem(Line([0, 1], [0.5, 0.5], pen=pg.mkPen("#ff0000", width=3)))
    else:
        Sketch(plot).line([0, 1], [0.5, 0.5], "#ff0000", 3)
    plot.plotItem.setRange(xRange=(0, 1), yRange=(0, 1))
    plot.show()
    image = plot_image(plot)
    colors = [image.pixelColor(image.width() // 2, y) for y in range(image.height() * 3 // 4)]
    assert sum(color.redF() - color.greenF() for color in colors) == pytest.approx(3 * ZOOM, abs=0.1)


@pytest.mark.parametrize("scale", [1, 2])
def test_an_outline_keeps_its_weight_and_is_whole(qapp, scale):
    image = renderSymbol(**outlined(22, "#000000", 7), brush=pg.mkBrush(None), dpr=scale)
    across = sum(image.pixelColor(x, image.height() // 2).alphaF() for x in range(image.width()))
    assert across == pytest.approx(2 * 7 * scale, abs=0.2)


@pytest.mark.parametrize("k", [2, 15, 50])
def test_centroids_in_one_place_can_each_be_seen_and_taken(sample, k):
    marks, box = sample.map.centroids, sample.map.plotItem.vb
    corner = box.mapSceneToView(box.sceneBoundingRect().topRight() + QPointF(-120, 20))
    marks.set_positions(np.tile(corner.toTuple(), (k, 1)))
    shown, centers, radius = marks.discs()
    assert centers[0] == pytest.approx(box.mapViewToScene(corner).toTuple())
    assert min(np.linalg.norm(a - b) for a, b in combinations(centers, 2)) > 2 * radius
    assert [marks.at(box.mapSceneToView(QPointF(*center))) for center in centers] == list(shown) == list(range(k))
    assert (marks.positions == corner.toTuple()).all()


def test_centroids_that_are_clear_of_each_other_stay_in_place(sample):
    marks, box = sample.map.centroids, sample.map.plotItem.vb
    assert np.allclose(marks.discs()[1], [box.mapViewToScene(QPointF(*xy)).toTuple() for xy in marks.positions])
