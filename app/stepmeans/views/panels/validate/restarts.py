"""Where each restart ended, and stepping through any one of them."""

import numpy as np

from stepmeans.core.starts.search import near_the_best, winner
from stepmeans.data.words import count, percent
from stepmeans.model.grid import Series, aligned
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import STRETCH, button, column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import label

_ABOUT = "A converged run is a local optimum, and other starts can end elsewhere."


class RestartsPage(Panel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.document.fit_changed)
        self._workbench, self._document = workbench, workbench.document
        self.headline = label(role="heading", wrap=True)
        self.about = label(role="muted", wrap=True)
        self.table = TableView("Restarts", most_lines=100)
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.step = button("Step through the selected restart", self._step_through)
        self.best = button("Back to the best", self._keep_best)
        words = column(self.headline, self.about, spacing=2)
        self.setLayout(column(words, self.table, row(self.step, self.best, STRETCH), STRETCH, spacing=12))
        self.table.activated.connect(self._step_through)

    def refresh(self) -> None:
        fit = self._document.fit
        for widget in self.table, self.step, self.best:
            widget.setVisible(bool(fit and fit.restarts))
        notes = fit.search_notes if fit and fit.restarts else ()
        self.about.setText(" ".join([_ABOUT, *notes]))
        if not fit or not fit.restarts:
            self.headline.setText("A given start has no restarts" if fit else "")
            return
        objectives = np.array([restart.objective for restart in fit.restarts])
        best = winner(fit.restarts)
        kept = best if fit.recipe.restart is None else fit.recipe.restart
        above = np.maximum(objectives / objectives[best] - 1, 0).round(11) if objectives[best] else objectives
        near = f"{near_the_best(fit.restarts):,} of {count(len(above), 'restart')}"
        self.headline.setText(f"{near} ended within 0.01% of the lowest objective")
        widest = max(float(above.max()), 0.01)  # Or a difference in the seventh digit would get a full bar.
        kept_text = "searched further" if fit.recipe.thorough else "on the map"
        self.table.show_series(
            [
                Series("Restart", range(1, len(above) + 1), strong=[kept]),
                Series("Objective", objectives, aligned(objectives, 7), strong=[kept]),
                Series("Above the best", above, lambda share: percent(share, 2), (0, widest), [kept]),
                Series("Iterations", [restart.iterations for restart in fit.restarts], strong=[kept]),
                Series("", [kept_text * (line == kept) for line in range(len(above))]),
            ]
        )
        self.best.setEnabled(fit.recipe.restart is not None)
        self.table.selectRow(kept)

    def _step_through(self) -> None:
        if (line := self.table.currentIndex().row()) >= 0:
            recipe = self._document.recipe.but(restart=line, thorough=False)
            self._workbench.placement.start_with(recipe, f"choosing restart {line + 1}")
            self._workbench.go_to_tab("Map")

    def _keep_best(self) -> None:
        self._document.edit(self._document.recipe.but(restart=None), "going back to the best restart")
