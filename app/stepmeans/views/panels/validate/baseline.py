"""This result beside a pinned one."""

from functools import partial

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.validation.comparison import Comparison, compare, difference_table, migration_table
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.views.tables.table_view import whole_table
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, button, column, holding, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label


class BaselinePage(Panel):
    def __init__(self, playback: Playback, actions: Actions) -> None:
        self._document = document = playback.document
        super().__init__(document.fit_changed, document.baseline_changed)
        self._comparing = Job(document.jobs)
        self.pin, self.equal, self.clear = (
            button(text, actions[action].trigger)
            for text, action in (("Pin this result", "pin"), ("Pin equal multipliers", "pin-equal"), ("Clear", "unpin"))
        )
        self.headline, self.detail = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.settings, self.migration = (
            whole_table("Settings that differ"),
            whole_table("Migration"),
        )
        self.on_map = button("Show the movers on the map", lambda: actions.show_tab("Map"), "link")
        self.on_map.clicked.connect(lambda: playback.go(playback.last))
        caption = row(label("Rows, from the baseline's clusters to these", "heading"), STRETCH, self.on_map)
        self.results = holding(column(self.settings, caption, self.migration))
        words = column(self.headline, self.detail, spacing=2)
        self.setLayout(column(row(self.pin, self.equal, self.clear, STRETCH), words, self.results))

    def refresh(self) -> None:
        fit, baseline = self._document.fit, self._document.baseline
        self.clear.setEnabled(baseline is not None)
        if fit and baseline:
            self._comparing.start(lambda _: compare(baseline, fit), partial(self._show, baseline, fit))
            return
        self._comparing.cancel()
        self.results.hide()
        self.headline.setText("No baseline yet")
        self.detail.setText("Pin a result, then change any setting to see which rows it moves.")

    def _show(self, baseline: Fit, fit: Fit, found: Comparison) -> None:
        table = migration_table(baseline, found)
        self.headline.setText(table.headline)
        self.detail.setText(" ".join(table.notes))
        self.settings.show_result(difference_table(baseline.settings, fit.settings))
        self.migration.show_result(table)
        self.results.show()
