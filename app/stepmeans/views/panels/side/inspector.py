"""The working for the selected row, at the step on screen."""

from stepmeans.analysis.results.explanation import contribution_table, explain, input_table
from stepmeans.analysis.results.narration import describe_choice, row_title
from stepmeans.core.errors import Refusal
from stepmeans.model.playback import Playback
from stepmeans.views.widgets.controls import STRETCH, column, scrolling
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line, label


class Inspector(Panel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.frame_changed, playback.document.selection_changed)
        self._document, self._playback = playback.document, playback
        self.title, self.verdict = Line(role="heading"), label(wrap=True)
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.distances = TableView("Contributions to each squared distance", most_lines=13)
        self.inputs = TableView("Values, multipliers and flip points", most_lines=12)
        parts = column(self.title, self.verdict, spacing=2), self.distances, self.inputs, STRETCH
        self.setLayout(column(scrolling(column(*parts, margin=10))))

    def refresh(self) -> None:
        frame, row = self._playback.frame, self._document.selected
        why = None
        self.title.setText(row_title(frame.fit, row) if frame and row is not None else "No row is selected")
        self.verdict.setText("Click a point on the map, or a row in the Data tab, to see why it is in its cluster.")
        if frame and row is not None:
            try:
                why = explain(frame.fit, row, frame.index, frame.multipliers)
            except Refusal as refusal:
                self.verdict.setText(str(refusal))
        self.distances.setVisible(why is not None)
        self.inputs.setVisible(why is not None)
        if frame and why:
            self.verdict.setText(describe_choice(frame, why))
            self.distances.show_result(contribution_table(frame.fit, why))
            self.inputs.show_result(input_table(frame.fit, why))
