"""Keeps the map in step with the playback: drawn in the background, and never with a jump or a mirror image."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEasingCurve, QVariantAnimation, Signal

from stepmeans.analysis.fit.projection import Axis, Projection, make_projection
from stepmeans.core.arrays import Floats
from stepmeans.model.jobs import Chaser
from stepmeans.model.playback import Playback
from stepmeans.model.selection import Selection
from stepmeans.plots.maps.cluster_map import ClusterMap
from stepmeans.plots.maps.map_picture import Look, Picture, make_picture

_TURN_MS = 300
_SMALL_TURN = 0.97  # The cosine of a turn that the eye follows without help.
_MOST_GLIDING = 300


class LiveMap(ClusterMap):
    shown = Signal()

    def __init__(self, playback: Playback, selection: Selection) -> None:
        super().__init__()
        self.playback = playback
        self.axes: tuple[Axis, Axis] | None = None
        """None for the default."""
        self.look = Look()
        self._drawing = Chaser(playback.document.jobs, queued=True)
        self._turn_from: Projection | None = None
        self._glide_from: Floats | None = None
        self._turn, self._glide = self._animation(), self._animation()
        self._turn.setDuration(_TURN_MS)
        self._turn.valueChanged.connect(self.redraw)
        self._glide.valueChanged.connect(self._glide_on)

        self.make_zoomable()
        playback.frame_changed.connect(self.redraw)
        selection.changed.connect(lambda: self.set_look(replace(self.look, chosen=selection.rows)))
        playback.document.table_changed.connect(self._forget)
        playback.document.selection_changed.connect(self._ring_selected)

    @property
    def is_moving(self) -> bool:
        return any(motion.state() == QVariantAnimation.State.Running for motion in (self._turn, self._glide))

    def set_axes(self, axes: tuple[Axis, Axis] | None) -> None:
        self.axes = axes
        self.show_everything()

    def set_look(self, look: Look) -> None:
        self.look = look
        self.redraw()

    def redraw(self) -> None:
        frame, previous, axes, multiplied = self.playback.frame, self.picture, self.axes, self.playback.multiplied
        if frame is None:
            return
        viewport = self.measure()
        look = self.look if frame.fit.table is self.playback.document.table else Look()
        origin, share = self._turn_from, self._turn.currentValue()

        def work() -> tuple[Picture, bool]:
            projection = make_projection(frame.fit, axes, frame.multipliers, multiplied)
            turning = origin is not None and share < 1 and origin.continues_as(projection)
            if origin is not None and turning:
                projection = origin.toward(projection, share)
            return make_picture(frame, projection, viewport, previous, look), turning

        self._drawing.request(work, lambda result: self._show(*result))

    def _show(self, picture: Picture, turning: bool) -> None:
        old, frame = self.picture, picture.frame
        if self.is_zoomed and picture.viewport.box is None:
            return  # The user began to zoom meanwhile, and that picture is on its way.
        if old and old.projection.continues_as(picture.projection):
            alignment = old.projection.alignment(picture.projection)
            if not turning and np.abs(alignment).min() < _SMALL_TURN:
                self._turn_from = old.projection
                self._turn.stop()
                self._turn.start()
                self.redraw()
                return
            self._mirror(alignment < 0)
        else:
            self.plotItem.vb.invertX(False)
            self.plotItem.vb.invertY(False)
            if old and self.is_zoomed and old.projection.titles != picture.projection.titles:
                self.show_everything()
                return
        if not turning and self._turn.currentValue() == 1:
            self._turn_from = None

        if old and old.frame is not frame:
            start = self._gliding(old.frame.centroids)
            self._glide.stop()
            self._glide_from = None
            same_run = old.frame.fit.run is frame.fit.run and frame.fit.k <= _MOST_GLIDING
            if same_run and not np.array_equal(start, frame.centroids):
                self._glide.setDuration(min(400, round(0.7 * self.playback.step_ms)))
                self._glide.start()
                self._glide_from = start
        self.show_picture(picture, picture.projection.place(self._gliding(frame.centroids)))
        self._ring_selected()
        self.shown.emit()

    def _mirror(self, flipped: np.ndarray) -> None:
        """A component's sign follows a fixed rule, which can flip it. Running the axis the other way hides that."""
        view = self.plotItem.vb
        if flipped[0]:
            view.invertX(not view.xInverted())
        if flipped[1]:
            view.invertY(not view.yInverted())
        if flipped.any() and self.is_zoomed:
            across, up = (
                sorted(-end if flip else end for end in ends)
                for ends, flip in zip(view.viewRange(), flipped, strict=True)
            )
            view.setRange(xRange=across, yRange=up, padding=0)
            self.redraw()

    def _gliding(self, target: Floats) -> Floats:
        if self._glide_from is None:
            return target
        return target + (1 - self._glide.currentValue()) * (self._glide_from - target)

    def _glide_on(self) -> None:
        if self.picture and self._glide_from is not None and self.centroids.held is None:
            self.move_centroids(self.picture.projection.place(self._gliding(self.picture.frame.centroids)))

    def _ring_selected(self) -> None:
        selected = self.playback.document.selected
        self.ring_row(self.picture.frame.fit.position_of(selected) if self.picture and selected is not None else None)

    def _forget(self) -> None:
        self._drawing.cancel()
        self._turn.stop()
        self._glide.stop()
        self.axes, self.is_zoomed, self._turn_from, self._glide_from = None, False, None, None
        self.clear_picture()

    def _animation(self) -> QVariantAnimation:
        return QVariantAnimation(
            self, startValue=0.0, endValue=1.0, easingCurve=QEasingCurve(QEasingCurve.Type.InOutQuad)
        )
