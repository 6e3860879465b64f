"""Scoring a range of k, and adopting one of them."""

from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QSizePolicy

from stepmeans.analysis.recipe.parts import MAX_K
from stepmeans.analysis.results.result_table import ResultTable
from stepmeans.analysis.validation.choosing_k import suggest
from stepmeans.analysis.validation.scores import CRITERIA, score_table
from stepmeans.model.document import Document
from stepmeans.model.k_scores import KScores
from stepmeans.model.tooltips import tip
from stepmeans.plots.charts.score_chart import ScoreChart
from stepmeans.views.tables.answer import Answer
from stepmeans.views.widgets.controls import STRETCH, Banner, Choice, Count, button, column, holding, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.sections import fold
from stepmeans.views.widgets.text import Line, label

_K_IS = "k\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
_SHORT_TITLES = {"calinski_harabasz": "C-H", "davies_bouldin": "D-B"}
_INVITATION = "Score fits every k in the range with the current settings, and compares the results."
_OUTDATED = "The settings have changed, so the last scores no longer apply. Score again, or undo."
_FEWEST_ROWS, _MOST_CELLS_UNASKED = 20, 200_000


class ChooseKPage(Panel):
    def __init__(self, scores: KScores, document: Document) -> None:
        super().__init__(scores.changed)
        self.scores, self._document = scores, document
        self._was_offered = False
        document.table_changed.connect(lambda: setattr(self, "_was_offered", False))
        document.fit_changed.connect(self.invalidate)
        self.low, self.high, self.step = Count("From k", 1, MAX_K), Count("To k", 1, MAX_K), Count("Step", 1, 1000)
        self.high.set_value(10)
        for box in self.low, self.high, self.step:
            box.returnPressed.connect(lambda: self.score())
            box.setFixedWidth(9 * self.fontMetrics().horizontalAdvance("0"))
        self.score_button, self.problem = button("Score", self._score_or_stop), Banner()
        self.headline, self.reason = label(role="answer"), label(wrap=True)
        self.use = button("", self._adopt_suggestion, "primary")
        self.criteria = {criterion.field: criterion for criterion in CRITERIA}
        self.elbow, self.other = ScoreChart(self.criteria["objective"]), ScoreChart(self.criteria["silhouette"])
        self.criterion, self.hint = Choice("Second score", letters=11), Line(role="muted")
        self.criterion.chosen.connect(self.invalidate)
        for chart in self.elbow, self.other:
            chart.k_clicked.connect(scores.adopt)
            chart.setFixedHeight(215)
            chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.scored = Answer("Scores")
        self.scored.table.line_chosen.connect(lambda line: scores.adopt(self.scored.table.grid.columns[0].values[line]))
        self.listing = fold(" All scores", lambda _: self.invalidate())

        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addLayout(row(label("Objective"), (Line("look for the elbow", "muted"), 1)), 0, 0)
        grid.addLayout(row(self.criterion, (self.hint, 1)), 0, 1)
        for place, chart in enumerate((self.elbow, self.other)):
            grid.addWidget(chart, 1, place)
            grid.setColumnStretch(place, 1)
        self.charts, self.footer = (
            holding(grid),
            Line("Shaded: in use. Ringed: suggested. Click a k to use it.", "muted"),
        )
        span = label("k from"), self.low, label("to"), self.high, label("by"), self.step, self.score_button
        answer = row((column(self.headline, self.reason, spacing=2), 1), self.use)
        controls = row(*span, self.listing, (self.footer, 1), STRETCH)
        controls.setStretch(controls.count() - 1, 0)
        self.setLayout(column(answer, self.problem, self.charts, controls, self.scored, spacing=6))

    def score(self, is_asked: bool = True) -> None:
        for box in self.low, self.high, self.step:
            box.interpretText()  # A click on Score leaves the focus, and so what was typed, in the box.
        self._was_offered = True
        self.scores.score(range(self.low.value(), self.high.value() + 1, self.step.value()), is_asked)

    def refresh(self) -> None:
        scores, scoring, running = self.scores, self.scores.scoring, self.scores.job.is_running
        if self._is_quick() and not (self._document.scoring or running or self._was_offered):
            return self.score(is_asked=False)
        self.problem.say(scores.problem)
        self.score_button.setText("Stop" if running else "Score")
        for widget in self.headline, self.charts, self.listing, self.footer, self.use, self.scored:
            widget.setVisible(scoring is not None)
        if scoring is None:
            return self.reason.setText("Scoring…" if running else _OUTDATED if scores.is_outdated else _INVITATION)
        suggestion, current, table = suggest(scoring), scores.k_in_use, score_table(scoring, scores.k_in_use)
        self.headline.setText(f"Scored {len(scoring.scores)} of {len(scoring.ks)}…" if running else suggestion.headline)
        reason = suggestion.reason.replace("k = ", _K_IS)
        self.reason.setText("A suggestion follows when all are in." if running else reason)
        self.use.setText(f"{'Using' if suggestion.k == current else 'Use'} k = {suggestion.k}")
        self.use.setEnabled(suggestion.k != current)
        self.use.setVisible(not running)

        columns = [
            replace(c, title=_SHORT_TITLES.get(c.key, c.title), tip=f"{c.title}. {c.tip}") for c in table.columns
        ]
        notes = ["C-H is Calinski-Harabasz, and D-B is Davies-Bouldin.", *scoring.notes]
        self.scored.show_result(ResultTable(table.title, columns, notes=notes) if self.listing.isChecked() else None)
        has_claims = any(column.key == "deviance_saved" for column in table.columns)
        others = [c for c in CRITERIA if c.field not in ("objective", "share_explained")][0 if has_claims else 1 :]
        self.criterion.set_options((criterion.title, criterion) for criterion in others)
        self.other.criterion = self.criterion.value
        self.other.axis("left").percent = self.other.criterion.share
        self.other.setAccessibleName(f"{self.other.criterion.title} by k")
        self.hint.setText(self.other.criterion.hint)
        self.criterion.setToolTip(tip(self.other.criterion.meaning))
        for chart in self.elbow, self.other:
            chart.show_scores(scoring, current, None if running else suggestion.k)

    def _is_quick(self) -> bool:
        """A small table is scored unasked, once, so that the tab opens with an answer."""
        fit = self._document.fit
        if fit is None or not self._document.is_current or fit.recipe.connected or fit.recipe.model_points:
            return False
        return (
            len(fit.rows) >= _FEWEST_ROWS
            and fit.table.as_read.row_count * len(fit.space.multipliers) <= _MOST_CELLS_UNASKED
        )

    def _score_or_stop(self) -> None:
        if self.scores.job.is_running:
            self.scores.job.cancel_for_user()
        else:
            self.score()

    def _adopt_suggestion(self) -> None:
        if scoring := self.scores.scoring:
            self.scores.adopt(suggest(scoring).k)
