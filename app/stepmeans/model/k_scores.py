"""The scores of a range of k for the open Document, filled in from the background. Main thread only."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.validation.choosing_k import Scoring, score_range
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job


class KScores(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.job = Job(document.jobs, "Scoring k", self.changed.emit)
        self.problem = ""
        self._document = document
        self._asked: Recipe | None = None
        document.table_changed.connect(self._forget)
        document.recipe_changed.connect(self._follow_recipe)

    @property
    def scoring(self) -> Scoring | None:
        """Only while it is of the current settings: scores under other multipliers are not comparable."""
        return latest if (latest := self._document.scoring) and self._applies(latest.recipe) else None

    @property
    def is_outdated(self) -> bool:
        return self._document.scoring is not None and self.scoring is None

    @property
    def k_in_use(self) -> int | None:
        return self._document.recipe.scored_k

    def score(self, ks: Sequence[int], is_asked: bool = True) -> None:
        sources, recipe, fit = self._document.sources, self._document.recipe, self._document.fit
        if sources is None:
            return

        def work(progress: Progress) -> None:
            table = sources.after(recipe.steps, progress)
            for scoring in score_range(table, recipe, ks, progress, fit.prepared if fit else None):
                self.job.publish(progress, partial(self._show, scoring, is_asked))

        self._asked, self.problem = recipe, ""
        self._document.set_scoring(None)
        self.job.start(work, lambda _: self.changed.emit(), self._refused)
        self.changed.emit()

    def adopt(self, k: int) -> None:
        if self.scoring and k != self.k_in_use:
            self._document.edit(self._document.recipe.with_k(k), f"k = {k}")

    def _applies(self, scored: Recipe) -> bool:
        return scored.scores_like(self._document.recipe)

    def _show(self, scoring: Scoring, is_asked: bool) -> None:
        self._document.set_scoring(scoring, is_asked)
        self.changed.emit()

    def _refused(self, refusal: Refusal) -> None:
        self.problem = str(refusal)
        self.changed.emit()

    def _follow_recipe(self) -> None:
        self.problem = ""
        if self._asked and not self._applies(self._asked):
            self.job.cancel()
        self.changed.emit()

    def _forget(self) -> None:
        self.job.cancel()
        self.problem = ""
        self.changed.emit()
