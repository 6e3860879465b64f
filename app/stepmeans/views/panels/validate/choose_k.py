"""Scoring a range of k, and adopting one of them."""

from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtCore import QMargins, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QStackedWidget, QWidget

from stepmeans.analysis.recipe.parts import MAX_K
from stepmeans.analysis.results.choosing_k import Scoring, suggest
from stepmeans.analysis.results.scores import CRITERIA, Criterion, score_table
from stepmeans.model.k_scores import KScores
from stepmeans.model.tooltips import tip
from stepmeans.plots.score_chart import ScoreChart
from stepmeans.views.widgets.controls import STRETCH, Banner, Choice, Count, button, column, holding, row
from stepmeans.views.widgets.invitation import invitation
from stepmeans.views.widgets.panel import LazyPage, Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line, label

_CHARTS, _TABLE, _INVITING, _OUTDATING, _WAITING = range(5)
_CHARTED = ("objective", "silhouette", "stability", "gap", "calinski_harabasz", "davies_bouldin")
_SHORT_TITLES = {"calinski_harabasz": "C-H", "davies_bouldin": "D-B"}
_K_IS = "k\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
_INVITATION = (
    "How many clusters do the data support?",
    "Score fits every k in the range with the current settings, and compares the results.",
)
_OUTDATED = "The settings have changed", "The last scores no longer apply. Score again, or undo."


class ChooseKTab(Panel):
    def __init__(self, scores: KScores) -> None:
        super().__init__(scores.changed)
        self.scores = scores
        self.low, self.high, self.step = Count("From k", 1, MAX_K), Count("To k", 1, MAX_K), Count("Step", 1, 1000)
        self.low.set_value(2)
        self.high.set_value(10)
        for box in self.low, self.high, self.step:
            box.returnPressed.connect(self.score)
        self.score_button = button("Score", self._score_or_stop, "primary")
        self.setFocusProxy(self.low)
        self.view = Choice("Show", [("Charts", _CHARTS), ("Table", _TABLE)], letters=5)
        self.view.chosen.connect(self.invalidate)
        self.problem = Banner()

        self.headline, self.reason = label(role="heading"), label(wrap=True)
        self.use = button("", self._adopt_suggestion)
        self.advice = QFrame()
        self.advice.setProperty("role", "hint")
        words = column(self.headline, self.reason, spacing=2)
        self.advice.setLayout(row((words, 1), self.use, margin=QMargins(10, 7, 8, 7), spacing=12))

        self.notes, self.footer = label(role="muted", wrap=True), Line(role="muted")
        self.table = TableView("Scores", most_lines=40)
        self.table.line_chosen.connect(lambda line: scores.adopt(self.table.grid.columns[0].values[line]))
        listing = column((self.table, 1), self.notes)
        listing.addStretch()
        criteria = {criterion.field: criterion for criterion in CRITERIA}
        self.charts = {field: LazyPage(partial(self._make_chart, criteria[field])) for field in _CHARTED}
        self._undrawn: list[LazyPage] = []
        self._marks: tuple[int | None, int | None] = None, None
        self._drawing = QTimer(self, interval=16)
        self._drawing.timeout.connect(self._draw_next)
        self.stack = QStackedWidget()
        messages = (invitation(*words) for words in (_INVITATION, _OUTDATED, ("", "Scoring…")))
        for page in self._chart_grid(criteria), holding(listing), *messages:
            self.stack.addWidget(page)
        span = label("k from"), self.low, label("to"), self.high, label("by"), self.step
        top = row(*span, self.score_button, STRETCH, self.view)
        self.setLayout(column(top, self.problem, self.advice, (self.stack, 1), self.footer, margin=12))

    def score(self) -> None:
        for box in self.low, self.high, self.step:
            box.interpretText()  # A click on Score leaves the focus, and so what was typed, in the box.
        self.scores.score(range(self.low.value(), self.high.value() + 1, self.step.value()))

    def refresh(self) -> None:
        scores, scoring, running = self.scores, self.scores.scoring, self.scores.job.is_running
        self.problem.say(scores.problem)
        self.score_button.setText("Stop" if running else "Score")
        message = _WAITING if running else _OUTDATING if scores.is_outdated else _INVITING
        self.stack.setCurrentIndex(self.view.value if scoring else message)
        for widget in self.advice, self.view, self.footer:
            widget.setVisible(scoring is not None)
        if scoring is None:
            for chart in self.charts.values():
                chart.hide()
            return
        suggestion, current = suggest(scoring), scores.k_in_use
        self.headline.setText(f"Scored {len(scoring.scores)} of {len(scoring.ks)}…" if running else suggestion.headline)
        self.reason.setText(
            "A suggestion follows when all are in." if running else suggestion.reason.replace("k = ", _K_IS)
        )
        self.use.setText(f"{'Using' if suggestion.k == current else 'Use'} k = {suggestion.k}")
        self.use.setEnabled(suggestion.k != current)
        self.use.setVisible(not running)
        sampled = "" if scoring.scores[-1].silhouette_exact else " Silhouettes are of a sample."
        if self.view.value == _TABLE:
            self._list(scoring, current)
            self.footer.setText(f"Click a line to use that fit. The one in use is bold.{sampled}")
            return
        self.footer.setText(f"Click a point to use that fit. Shaded: in use. Ringed: suggested.{sampled}")
        self._undrawn = list(self.charts.values())
        self._marks = current, None if running else suggestion.k
        if running:  # Beside busy workers, six charts in one frame would stall the window.
            self._drawing.start()
        while self._undrawn and not running:
            self._draw_next()

    def _draw_next(self) -> None:
        if self._undrawn and (scoring := self.scores.scoring):
            chart = self._undrawn.pop(0)
            cast(ScoreChart, chart.content()).show_scores(scoring, *self._marks)
            chart.show()
        else:
            self._drawing.stop()

    def _list(self, scoring: Scoring, current: int | None) -> None:
        columns = score_table(scoring, current).columns
        self.table.show_columns(
            [replace(c, title=_SHORT_TITLES.get(c.key, c.title), tip=f"{c.title}. {c.tip}") for c in columns]
        )
        self.notes.setText(" ".join(["C-H is Calinski-Harabasz, and D-B is Davies-Bouldin.", *scoring.notes]))

    def _make_chart(self, criterion: Criterion) -> ScoreChart:
        chart = ScoreChart(criterion)
        chart.k_clicked.connect(self.scores.adopt)
        chart.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        return chart

    def _chart_grid(self, criteria: dict[str, Criterion]) -> QWidget:
        grid = QGridLayout()
        grid.setSpacing(8)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, (field, chart) in enumerate(self.charts.items()):
            chart.setMinimumSize(120, 90)
            policy = chart.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            chart.setSizePolicy(policy)
            title = label(criteria[field].title, "heading")
            title.setToolTip(tip(criteria[field].meaning))
            cell = column(title, Line(criteria[field].hint, "muted"), (chart, 1), spacing=0)
            grid.addLayout(cell, place // 3, place % 3)
            grid.setColumnStretch(place % 3, 1)
        return holding(grid)

    def _score_or_stop(self) -> None:
        if self.scores.job.is_running:
            self.scores.job.cancel_for_user()
        else:
            self.score()

    def _adopt_suggestion(self) -> None:
        if scoring := self.scores.scoring:
            self.scores.adopt(suggest(scoring).k)
