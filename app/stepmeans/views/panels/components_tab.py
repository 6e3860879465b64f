"""The Components tab: how much each principal component holds, and what it is made of."""

import numpy as np
from PySide6.QtWidgets import QCheckBox

from stepmeans.core.pca import Components
from stepmeans.data.words import percent
from stepmeans.model.grid import Series, aligned
from stepmeans.model.jobs import Job
from stepmeans.plots.scree import ScreePlot
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import STRETCH, column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import label


class ComponentsTab(Panel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.document.fit_changed, workbench.playback.multiplied_changed)
        self._document, self._playback = workbench.document, workbench.playback
        self._working = Job(workbench.jobs)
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
            self.variances.show_series([])
            self.loadings.show_series([])
            return
        self._working.start(
            lambda _: fit.components if multiplied else fit.unmultiplied_components,
            lambda components: self._show(fit.space.coordinate_labels, components),
        )

    def _show(self, names: list[str], components: Components) -> None:
        titles = [f"PC{place + 1}" for place in range(len(components.variances))]
        text = aligned([components.variances.sum()])
        error = "The reconstruction error: the variance left out when only the components up to this one are kept"
        self.scree.show_components(components)
        self.variances.show_series(
            [
                Series("", titles),
                Series("Variance", components.variances, text),
                Series("Share", components.shares, percent),
                Series("Cumulative", np.cumsum(components.shares).round(14), percent),
                Series("Error", components.reconstruction_errors, text, tip=error),
            ]
        )
        columns = zip(titles, components.loadings, strict=True)
        self.loadings.show_series(
            [Series("Feature", names), *(Series(t, v, "{:z.3f}".format, (-1, 1)) for t, v in columns)]
        )
