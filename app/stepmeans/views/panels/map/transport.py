"""The controls that step through the run, and the account of the step on screen."""

from PySide6.QtCore import QMargins, QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSlider

from stepmeans.analysis.results.narration import describe_figures, describe_frame
from stepmeans.model.playback import Playback
from stepmeans.plots.charts.objective_chart import ObjectiveChart
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import Choice, action_button, button, column, named, row
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.style import set_icon
from stepmeans.views.widgets.text import Line, label

_NEXT = {"assign": "Assign rows", "update": "Update centroids", "pass": "Next pass"}
_AGAIN = "Step from the start"


class Transport(Panel):
    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__(playback.frame_changed)
        self._playback = playback
        self.first = actions.on("first-step", lambda: playback.go(0))
        self.back = actions.on("previous-step", lambda: playback.go(playback.index - 1))
        self.next = actions.on("next-step", lambda: playback.go(playback.index + 1))
        self.last = actions.on("last-step", lambda: playback.go(playback.last))
        self.play = actions.on("play", playback.toggle_play)
        self.next_button = button("", lambda: self._stepping().trigger())
        self.next_button.setFixedWidth(self.fontMetrics().horizontalAdvance(_AGAIN) + 28)
        self.speed = Choice("Speed", [(f"{speed:g}×", speed) for speed in (0.5, 1, 2, 4, 16)], letters=1)
        self.speed.setFixedWidth(self.fontMetrics().horizontalAdvance("0.5×") + 36)
        self.speed.set_value(1)
        self.scrubber = named(QSlider(Qt.Orientation.Horizontal), "Step")
        self.place = label(role="muted")
        self.place.setMinimumWidth(self.fontMetrics().horizontalAdvance("Step 888 of 888"))
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.story, self.figures = Line(role="heading"), label(role="muted")
        self.figures.setToolTip(
            "The objective is the sum of squared distances to the centroids.\n"
            "The within-cluster variation of the actuarial exams is twice that about the clusters' own means."
        )
        self.chart = ObjectiveChart()
        self.chart.setFixedSize(110, self.fontMetrics().height() + 12)
        self.chart.plotItem.layout.setContentsMargins(0, 0, 0, 0)
        self.chart.setToolTip("The objective, step by step")
        for side in "left", "bottom":
            self.chart.plotItem.hideAxis(side)

        steps = row(
            action_button(self.first), action_button(self.back), self.next_button, action_button(self.last), spacing=2
        )
        controls = row(
            steps,
            row(action_button(self.play), self.speed, spacing=2),
            (self.scrubber, 1),
            self.place,
            self.chart,
            spacing=12,
        )
        self.figures.setMinimumWidth(1)
        self.story.setMinimumWidth(120)
        centroids = button("Centroids", actions["centroids"].trigger, "link")
        centroids.setToolTip(actions["centroids"].toolTip())
        self._account = row((self.story, 1), self.figures, centroids, spacing=10)
        self.setLayout(column(controls, self._account, margin=QMargins(12, 4, 8, 0), spacing=0))

        self.speed.chosen.connect(playback.set_speed)
        self.scrubber.valueChanged.connect(playback.go)
        playback.moved.connect(self._show_position)
        self._show_position()

    def refresh(self) -> None:
        frame = self._playback.frame
        self.chart.plotItem.setVisible(frame is not None)
        self.story.setText(describe_frame(frame) if frame else "")
        if frame is None:
            self.figures.clear()
            return
        self.figures.setText("   ·   ".join(describe_figures(frame)))
        self.chart.show_run(frame.fit.run, frame.index)

    def _stepping(self) -> QAction:
        """A run opens at its end, where a dead button would hide that there are steps at all."""
        return self.next if self._playback.next_kind else self.first

    def _show_position(self) -> None:
        playback, fit = self._playback, self._playback.document.fit
        self.scrubber.blockSignals(True)
        self.scrubber.setMaximum(playback.last)
        self.scrubber.setValue(playback.index)
        self.scrubber.blockSignals(False)
        self.place.setText(f"Step {playback.index + 1:,} of {playback.last + 1:,}" if fit else "")
        self.next_button.setText(_NEXT.get(playback.next_kind or "", _AGAIN))
        self.next_button.setToolTip(self._stepping().toolTip())
        for control in self.next, self.last:
            control.setEnabled(playback.index < playback.last)
        for control in self.first, self.back:
            control.setEnabled(playback.index > 0)
        for ready in self.play, self.next_button, self.scrubber:
            ready.setEnabled(playback.last > 0)
        set_icon(self.play, "pause" if playback.is_playing else "play")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Beside open details there is no room for all of it, and the details give the figures."""
        super().resizeEvent(event)
        for part in self.chart, self.figures:
            part.setVisible(self.width() > 100 * self.fontMetrics().horizontalAdvance("0"))

    def minimumSizeHint(self) -> QSize:
        return QSize(300, super().minimumSizeHint().height())
