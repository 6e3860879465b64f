"""Where each restart ended, and stepping through any one of them."""

from stepmeans.analysis.results.fit_tables import restart_table
from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.model.placement import Placement
from stepmeans.views.tables.table_view import TableView, whole_table
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, button, column, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label

_ABOUT = "A converged run is a local optimum, and other starts can end elsewhere."


class RestartsPage(Panel):
    def __init__(self, placement: Placement, actions: Actions) -> None:
        super().__init__(placement.document.fit_changed)
        self._placement, self._actions, self._document = placement, actions, placement.document
        self.headline = label(role="heading", wrap=True)
        self.about = label(role="muted", wrap=True)
        self.table = whole_table("Restarts")
        self.table.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.step = button("Step through the selected restart", self._step_through)
        self.best = button("Back to the best", self._keep_best)
        words = column(self.headline, self.about, spacing=2)
        self.setLayout(column(words, self.table, row(self.step, self.best, STRETCH)))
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
        table = restart_table(fit)
        (kept,) = table.columns[0].strong
        self.headline.setText(table.headline)
        use = "searched further" if fit.recipe.thorough else "on the map"
        self.table.show_columns(
            [*table.columns, ResultColumn("", [use if line == kept else "" for line in range(table.line_count)])]
        )
        self.best.setEnabled(fit.recipe.restart is not None)
        self.table.selectRow(kept)

    def _step_through(self) -> None:
        if (line := self.table.currentIndex().row()) >= 0:
            self._placement.start_with(f"choosing restart {line + 1}", restart=line, thorough=False)
            self._actions.show_tab("Map")

    def _keep_best(self) -> None:
        self._document.change("going back to the best restart", restart=None)
