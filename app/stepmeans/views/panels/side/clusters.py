"""The clusters at the step on screen, and their centroids."""

from functools import partial

from PySide6.QtCore import QMargins
from PySide6.QtWidgets import QSizePolicy

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import Frame
from stepmeans.core.arrays import Floats
from stepmeans.data.words import number, percent, quoted
from stepmeans.model.grid import Series, aligned
from stepmeans.model.jobs import Chaser
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import STRETCH, column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import label

_SHARE = "Of all the table's rows, including any that are left out"


class ClusterList(Panel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.playback.frame_changed, workbench.document.remarks_changed)
        self._document, self._playback = workbench.document, workbench.playback
        self._summing = Chaser(workbench.jobs, queued=True)
        self.table = TableView("Clusters", most_lines=8)
        self.setFocusProxy(self.table)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.heading = label("Clusters", "heading")
        heading = row(self.heading, STRETCH, label("Double-click to name", "muted"))
        self.setLayout(column(heading, self.table, margin=QMargins(10, 9, 10, 4), spacing=6))
        self._document.names_dropped.connect(
            lambda names: workbench.say(f"The clusters changed, so {quoted(names)} came off. Undo brings names back.")
        )

    def refresh(self) -> None:
        frame = self._playback.frame
        if frame is None:
            self._summing.cancel()
            self.heading.setText("Clusters")
            self.table.show_series([])
        else:
            self._summing.request(frame.sums_of_squares, partial(self._show, frame))

    def _show(self, frame: Frame, squares: Floats) -> None:
        fit, clusters = frame.fit, range(frame.fit.k)
        titles = [fit.cluster_title(cluster) for cluster in clusters]
        # The other tabs go on showing the last step, and the figures side by side would otherwise just disagree.
        self.heading.setText("Clusters" if frame.is_last else f"Clusters at step {frame.index + 1:,}")
        remarks = self._document.remarks if frame.is_last and not frame.is_preview else {}
        shares = frame.sizes / fit.table.data_row_count
        self.table.show_series(
            [
                Series("Cluster", titles, swatches=clusters, rename=self._rename, editing=fit.cluster_names),
                Series("Rows", frame.sizes),
                Series("Of rows" if fit.recipe.row_weight else "Share", shares, percent, (0, 1), tip=_SHARE),
                *(Series(heading, texts) for heading, texts in remarks.items() if len(texts) == fit.k),
                Series("Sum sq.", squares, aligned(squares), tip="Sum of squares: the cluster's part of the objective"),
            ]
        )

    def _rename(self, cluster: int, name: str) -> None:
        if (fit := self._document.fit) and cluster < fit.k:
            names = list(fit.cluster_names)
            names[cluster] = name.strip()
            recipe = self._document.recipe.with_notes(cluster_names=tuple(names) if any(names) else ())
            self._document.edit(recipe, f"naming cluster {cluster + 1}")


class Centroids(Panel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.playback.frame_changed)
        self._playback = workbench.playback
        self._working = Chaser(workbench.jobs, queued=True)
        self._shown: tuple[Fit, int] | None = None
        self.table = TableView("Centroids", most_lines=1_000)
        self.note = label(role="muted", wrap=True)
        self.setLayout(column(self.table, self.note, STRETCH, margin=10))

    def refresh(self) -> None:
        frame = self._playback.frame
        if frame is None:
            self._working.cancel()
            self._shown = None
            self.table.show_series([])
            self.note.clear()
            return
        fit = frame.fit
        logs = " A feature with a log shows its geometric mean." * any(feature.log for feature in fit.space.features)
        levels = " A level shows its share." * any(feature.levels for feature in fit.space.features)
        self.note.setText(f"In the data's units, at this step.{logs}{levels}")

        def work() -> list[Series]:
            centroids = fit.space.undo_logs(fit.centroids(frame.index))
            formats = [aligned(values, 3) for values in centroids.T]
            columns = [
                Series(str(c + 1), values, number, cluster=c, line_texts=formats) for c, values in enumerate(centroids)
            ]
            return [Series("Feature", fit.space.coordinate_names), *columns]

        if not (frame.is_preview and self._shown == (fit, frame.index)):  # A preview holds the centroids still.
            self._shown = fit, frame.index
            self._working.request(work, self.table.show_series)

    def scroll_to(self, cluster: int) -> None:
        self.table.scrollTo(self.table.grid.index(0, cluster + 1))
