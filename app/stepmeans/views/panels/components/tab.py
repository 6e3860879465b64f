"""The Components tab: how much each principal component holds, and what it is made of."""

from PySide6.QtWidgets import QCheckBox

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.fit_tables import loading_table, variance_table
from stepmeans.core.pca import Components
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.plots.scree import ScreePlot
from stepmeans.views.widgets.controls import STRETCH, column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import label


class ComponentsTab(Panel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.document.fit_changed, playback.multiplied_changed)
        self._document, self._playback = playback.document, playback
        self._working = Job(playback.document.jobs)
        self.multiplied = QCheckBox("With multipliers")
        self.multiplied.setToolTip("The geometry that k-means sees. The map follows this switch.")
        self.scree, self.variances, self.loadings = ScreePlot(), TableView("Variances"), TableView("Loadings")
        caution = label("A component with much variance need not predict anything.", "muted")
        self.setLayout(
            column(
                row(label("Variance by component", "heading"), STRETCH, self.multiplied),
                (row((self.scree, 2), (self.variances, 3)), 1),
                row(label("Loadings", "heading"), STRETCH, caution),
                (self.loadings, 1),
                margin=12,
            )
        )
        self.multiplied.clicked.connect(self._playback.set_multiplied)

    def refresh(self) -> None:
        fit, multiplied = self._document.fit, self._playback.multiplied
        self.multiplied.setChecked(multiplied)
        if fit is None:
            self._working.cancel()
            self.scree.plotItem.clear()
            self.variances.show_columns([])
            self.loadings.show_columns([])
            return
        self._working.start(
            lambda _: fit.components if multiplied else fit.unmultiplied_components,
            lambda components: self._show(fit, components),
        )

    def _show(self, fit: Fit, components: Components) -> None:
        self.scree.show_components(components)
        self.variances.show_result(variance_table(components))
        self.loadings.show_result(loading_table(fit, components))
