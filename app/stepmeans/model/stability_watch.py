"""Puts a word beside each cluster that is not stable, unasked, wherever that takes only a moment."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.validation.judging import STABLE, Stability, stability_of, why_no_stability
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job

_HEADING = "Stability"
_REST_MS = 400  # The picture comes first, and another edit may be on its way.
_FEWEST_ROWS, _MOST_CLUSTERS, _MOST_COORDINATES = 20, 20, 60


class StabilityWatch(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._job = document, Job(document.jobs)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._check)
        document.state_changed.connect(self._wait)

    def _wait(self) -> None:
        self._job.cancel()
        self._rest.start()

    def _check(self) -> None:
        fit = self._document.fit
        if fit is None or not self._document.is_current or _HEADING in self._document.remarks:
            return
        if why_no_stability(fit):
            return
        rows, coordinates = fit.points.values.shape
        if rows >= _FEWEST_ROWS and 1 < fit.k <= _MOST_CLUSTERS and coordinates <= _MOST_COORDINATES:
            self._job.start(partial(stability_of, fit), partial(show_stability, self._document, fit))


def show_stability(document: Document, fit: Fit, stability: Stability) -> None:
    verdicts = zip(stability.jaccard, stability.verdicts, strict=True)
    document.set_remarks(fit, _HEADING, ["" if jaccard >= STABLE else verdict for jaccard, verdict in verdicts])
