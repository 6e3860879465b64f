"""The working for the selected row, at the step on screen."""

from stepmeans.analysis.results.explanation import contribution_table, explain, input_table
from stepmeans.analysis.results.narration import describe_choice
from stepmeans.analysis.results.relativities import credibility_working
from stepmeans.core.errors import Refusal
from stepmeans.model.playback import Playback
from stepmeans.views.tables.answer import Answer
from stepmeans.views.tables.table_view import whole_table
from stepmeans.views.widgets.controls import STRETCH, column
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label


class Inspector(Panel):
    def __init__(self, playback: Playback) -> None:
        super().__init__(playback.frame_changed, playback.document.selection_changed)
        self._document, self._playback = playback.document, playback
        self.verdict = label(wrap=True)
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.distances = whole_table("Contributions to each squared distance")
        self.inputs, self.credibility = whole_table("Values, multipliers and flip points"), Answer("Credibility")
        self.setLayout(column(self.verdict, self.credibility, self.distances, self.inputs, STRETCH))

    def refresh(self) -> None:
        frame, row, why = self._playback.frame, self._document.selected, None
        self.verdict.clear()
        if frame and row is not None:
            try:
                why = explain(frame.fit, row, frame.index, frame.multipliers)
            except Refusal as refusal:
                self.verdict.setText(str(refusal))
        self.distances.setVisible(why is not None)
        self.inputs.setVisible(why is not None)
        self.credibility.show_result(credibility_working(frame.fit, why.row) if frame and why else None)
        if frame and why:
            self.verdict.setText(describe_choice(frame, why))
            self.distances.show_result(contribution_table(frame.fit, why))
            self.inputs.show_result(input_table(frame.fit, why))
