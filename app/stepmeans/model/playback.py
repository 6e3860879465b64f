"""Which step is on screen. Stepping moves an index and is not an edit."""

from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.frame import Frame, make_frame, previewed_multipliers
from stepmeans.analysis.validation.comparison import compare
from stepmeans.model.document import Document
from stepmeans.model.jobs import Chaser

STEP_MS = 600
"""At normal speed."""


class Playback(QObject):
    moved = Signal()
    """At once, when the index or the play state changes."""
    frame_changed = Signal()
    """A little later, when the labels for that index are ready."""
    multiplied_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.index = 0
        self.frame: Frame | None = None
        self.multiplied = True
        """Whether components are shown for the multiplied features."""
        self._fit: Fit | None = None
        self._from_first_step = False
        self._frames = Chaser(document.jobs)
        self._clock = QTimer(self, interval=STEP_MS)
        self._clock.timeout.connect(self._tick)
        document.table_changed.connect(self._drop_frame)
        document.fit_changed.connect(self._take_fit)
        document.recipe_changed.connect(self._preview)
        document.baseline_changed.connect(self._request)

    @property
    def last(self) -> int:
        return self._fit.run.step_count - 1 if self._fit else 0

    @property
    def is_playing(self) -> bool:
        return self._clock.isActive()

    @property
    def step_ms(self) -> int:
        return self._clock.interval()

    @property
    def next_kind(self) -> str | None:
        return self._fit.run.step(self.index + 1).kind if self._fit and self.index < self.last else None

    def go(self, index: int) -> None:
        self._clock.stop()
        self._move(index)

    def toggle_play(self) -> None:
        if self.is_playing:
            self.go(self.index)
        elif self.last:
            self._clock.start()
            self._move(0 if self.index == self.last else self.index + 1)

    def set_speed(self, speed: float) -> None:
        self._clock.setInterval(round(STEP_MS / speed))

    def set_multiplied(self, multiplied: bool) -> None:
        if multiplied != self.multiplied:
            self.multiplied = multiplied
            self.multiplied_changed.emit()

    def begin_at_first_step(self) -> None:
        """Show the Fit of the current Recipe from its start, once there is one."""
        self._from_first_step = not self.document.is_current
        if self.document.is_current:
            self.go(0)

    def _tick(self) -> None:
        if self.frame and self.frame.index == self.index:  # Never run ahead of the picture.
            self._move(self.index + 1)

    def _move(self, index: int) -> None:
        self.index = min(max(index, 0), self.last)
        if self.index == self.last:
            self._clock.stop()
        self.moved.emit()
        self._request()

    def _drop_frame(self) -> None:
        """Before any view hears of a new Table, so that none draws a Frame of the old one."""
        self.frame = None

    def _take_fit(self) -> None:
        fit, was_at_end = self.document.fit, self.index == self.last
        same_run = fit is not None and self._fit is not None and fit.run is self._fit.run
        self._fit = fit
        if fit is None:
            self._frames.cancel()
            self.frame, self._from_first_step = None, False
            self.go(0)
            self.frame_changed.emit()
        elif same_run:
            self._request()
        else:
            index = 0 if self._from_first_step else self.last if was_at_end else self.index
            self._from_first_step = False
            self.go(index)

    def _preview(self) -> None:
        if not self.document.is_current:
            self.go(self.index)

    def _request(self) -> None:
        fit, index, baseline = self._fit, self.index, self.document.baseline
        if fit is None:
            return
        preview, previous = previewed_multipliers(fit, self.document.recipe), self.frame

        def work() -> Frame:
            frame = make_frame(fit, index, preview, previous)
            if baseline and frame.is_last and not frame.is_preview:
                return replace(frame, marked=compare(baseline, fit).movers, marks="baseline")
            return frame

        self._frames.request(work, self._show)

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        self.frame_changed.emit()
