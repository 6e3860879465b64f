"""This result beside a pinned one."""

from functools import partial

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.results.comparison import Comparison, compare, differences
from stepmeans.data.words import count, percent
from stepmeans.model.grid import Series
from stepmeans.model.jobs import Job
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import STRETCH, button, column, holding, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import label

_PIN, _EQUAL, _CLEAR = "Pin this result as the baseline", "Use equal multipliers as the baseline", "Clear the baseline"


def add_baseline_actions(workbench: Workbench) -> None:
    document, job = workbench.document, Job(workbench.jobs, "Clustering with equal multipliers")

    def pin_equal(fit: Fit) -> None:
        work = partial(make_fit, fit.table, fit.recipe.with_equal_multipliers(), previous=fit.prepared)
        job.start(work, document.set_baseline)

    workbench.add_action("Run/baseline", _PIN, lambda: document.when_current(document.set_baseline), "Ctrl+B")
    workbench.add_action("Run/baseline", _EQUAL, lambda: document.when_current(pin_equal))
    workbench.add_action("Run/baseline", _CLEAR, lambda: document.set_baseline(None))
    document.baseline_changed.connect(job.cancel)


class BaselinePage(Panel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.document.fit_changed, workbench.document.baseline_changed)
        self._document, self._comparing = workbench.document, Job(workbench.jobs)
        self.pin, self.equal, self.clear = (
            button(text, workbench.actions[action].trigger)
            for text, action in (("Pin this result", _PIN), ("Pin equal multipliers", _EQUAL), ("Clear", _CLEAR))
        )
        self.headline, self.detail = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.settings, self.migration = (
            TableView("Settings that differ", most_lines=5),
            TableView("Migration", most_lines=100),
        )
        self.on_map = button("Show the movers on the map", lambda: self._show_map(workbench), "link")
        caption = row(label("Rows, from the baseline's clusters to these", "heading"), STRETCH, self.on_map)
        self.results = holding(column(self.settings, caption, self.migration))
        words = column(self.headline, self.detail, spacing=2)
        self.setLayout(column(row(self.pin, self.equal, self.clear, STRETCH), words, self.results, STRETCH, spacing=12))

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
        self.headline.setText(
            f"{len(found.movers):,} of {count(found.rows, 'row')} moved ({percent(found.moved_share)})"
        )
        self.detail.setText(
            f"Adjusted Rand index {found.adjusted_rand:z.3f}, where 1 is the same grouping and 0 is chance. "
            "Clusters are matched so that as many rows as possible stay; those are in bold."
        )
        changes = differences(baseline.settings, fit.settings) or [("No setting differs", "", "")]
        columns = zip(("Setting", "Baseline", "Now"), zip(*changes, strict=True), strict=True)
        self.settings.show_series([Series(title, values) for title, values in columns])
        before = found.row_order
        counts = found.migration[before]
        self.migration.show_series(
            [
                Series("From", [baseline.cluster_title(cluster) for cluster in before], swatches=before),
                *(
                    Series(f"to {cluster + 1}", counts[:, cluster], strong=[line], cluster=cluster)
                    for line, cluster in enumerate(found.column_order)
                ),
            ]
        )
        self.results.show()

    def _show_map(self, workbench: Workbench) -> None:
        workbench.playback.go(workbench.playback.last)
        workbench.show_tab("Map")
