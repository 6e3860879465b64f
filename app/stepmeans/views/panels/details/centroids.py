"""The clusters at the step on screen, and their centroids."""

from functools import partial

from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.results.fit_tables import centroid_table, cluster_table
from stepmeans.analysis.results.narration import describe_figures
from stepmeans.analysis.results.result_table import ResultTable, on_its_side
from stepmeans.model.jobs import Chaser
from stepmeans.model.playback import Playback
from stepmeans.views.tables.table_view import whole_table
from stepmeans.views.widgets.controls import STRETCH, column
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label

_VARIATION = "The variation is twice the sum of squares about the clusters' own means, wherever the centroids stand."


class Centroids(Panel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.frame_changed)
        self._playback = playback
        self._working = Chaser(playback.document.jobs, queued=True)
        self.figures, self.note = label(wrap=True), label(role="muted", wrap=True)
        self.sizes, self.table = whole_table("Clusters at this step"), whole_table("Centroids")
        self.setLayout(column(self.figures, self.table, self.note, self.sizes, STRETCH))

    def refresh(self) -> None:
        frame = self._playback.frame

        def show(tables: tuple[ResultTable, ResultTable]) -> None:
            assert frame
            self.figures.setText("\n".join([f"After step {frame.index + 1:,}", *describe_figures(frame)]))
            self.note.setText(" ".join([*tables[1].notes, _VARIATION]))
            self.sizes.show_result(tables[0])
            self.table.show_result(tables[1])

        if frame:
            self._working.request(partial(_tables, frame), show)
        else:
            self._working.cancel()
            self.figures.clear()
            self.sizes.show_result(None)
            self.table.show_result(None)


def _tables(frame: Frame) -> tuple[ResultTable, ResultTable]:
    return cluster_table(frame), on_its_side(centroid_table(frame.fit, frame.index), "Feature")
