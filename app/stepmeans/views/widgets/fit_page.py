"""What the pages share: each works something out from the Fit in the background, and then shows it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLayout

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.errors import Refusal
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.plots.sketch import MOST_CLUSTERS
from stepmeans.views.widgets.controls import Banner, button, column, holding
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label

Request = tuple[Callable[..., Any], *tuple[Any, ...]]
"""A function, and what it takes between the Fit and the Progress."""


class FitPage(Panel):
    """Write `request` and `present`. The work is done again only when the clusters or the request change."""

    def __init__(self, document: Document, doing: str) -> None:
        super().__init__(document.fit_changed)
        self.document = document
        self.job = Job(document.jobs, doing, lambda: self._refused(Refusal(f"{doing} was canceled."), True))
        self.retry = button("Try again", self.invalidate, "link")
        self.problem = Banner(self.retry, role="hint")
        self.working = label(f"{doing}…", "muted")
        self._asked: object = None
        self._found: list[Any] = []

    def set_body(self, layout: QLayout, controls: QLayout | None = None) -> None:
        """The body shows only with a result. The controls stay, so that a choice that is refused can be changed."""
        self.body = holding(layout)
        outer = column(*([] if controls is None else [controls]), self.problem, self.working, (self.body, 1))
        self.setLayout(outer)
        self.body.hide()

    def request(self, fit: Fit) -> Request:
        raise NotImplementedError

    def present(self, fit: Fit, found: Any) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        fit = self.document.fit
        self.problem.say("")
        if fit is None:
            self._forget()
            return
        work, *arguments = self.request(fit)
        asked = fit.run, work, arguments
        if asked != self._asked:
            self._asked, self._found = asked, []
            self.working.setVisible(self.body.isHidden())
            self.job.start(partial(work, fit, *arguments), self._arrived, self._refused)
        elif self._found:
            self.present(fit, *self._found)
            self.working.hide()
            self.body.show()

    def invalidate(self) -> None:
        if not self.isVisible() and self._asked and not self._is_for(self.document.fit):
            self._forget()  # Or the old figures would show for a moment when the page comes back.
        super().invalidate()

    def _is_for(self, fit: Fit | None) -> bool:
        return fit is not None and isinstance(self._asked, tuple) and self._asked[0] is fit.run

    def _arrived(self, found: Any) -> None:
        self._found = [found]
        self.invalidate()

    def _refused(self, refusal: Refusal, may_retry: bool = False) -> None:
        self._forget()
        self.retry.setVisible(may_retry)
        self.problem.say(str(refusal))

    def _forget(self) -> None:
        self.job.cancel()
        self._asked, self._found = None, []
        self.working.hide()
        self.body.hide()


def cut_short(k: int) -> str:
    return f" Only the first {MOST_CLUSTERS} clusters are drawn." if k > MOST_CLUSTERS else ""
