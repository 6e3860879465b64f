"""The Document: the open Sources, the Recipe being edited, and the latest Fit. Main thread only."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.naming import Naming
from stepmeans.analysis.recipe.editing import edit
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.validation.choosing_k import Scoring
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Table, table_notes
from stepmeans.data.tariff.grouping import grouping_of
from stepmeans.files.project.project import Work
from stepmeans.files.project.sources import Sources
from stepmeans.library.study import fit_recipe, with_steps
from stepmeans.model.jobs import Job, Jobs

REST_MS = 250
"""How long a slider must rest before the fit follows."""
_CANCELED = Refusal("Clustering was canceled.")
_State = tuple[Recipe, Naming | None]


class Document(QObject):
    table_changed = Signal()
    """Other data was opened."""
    columns_changed = Signal()
    """The data steps have made another `table` of the same data."""
    recipe_changed = Signal()
    fit_changed = Signal()
    """Also when only names, reasons or the like changed; `fit.run` is then the same object."""
    state_changed = Signal()
    """`problem` or `is_current` may have changed."""
    selection_changed = Signal()
    baseline_changed = Signal()
    remarks_changed = Signal()
    scoring_changed = Signal()
    names_dropped = Signal(list)
    """The names for which the new clusters have no place."""

    def __init__(self, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.undo_stack = QUndoStack(self)
        self.sources: Sources | None = None
        self.table: Table | None = None
        """After the data steps that have run so far."""
        self.recipe = Recipe()
        self.fit: Fit | None = None
        """Of this Table, but of an earlier Recipe unless `is_current`."""
        self.naming: Naming | None = None
        """What the names were given to. Each new Fit takes them from here, and the Recipe then follows it.

        None until the first Fit, which takes the Recipe's names by number.
        """
        self._refusal: Refusal | None = None
        self.selected: int | None = None
        """A row of the Table."""
        self.baseline: Fit | None = None
        self.scoring: Scoring | None = None
        """The latest scores of a range of k, under whatever settings."""
        self.is_scoring_asked = True
        """Scores that came unasked are no change to the user's work."""
        self.remarks: dict[str, list[str]] = {}
        """Findings to show beside each cluster of this Fit, by heading."""
        self._opened_with: Fit | None = None
        self._waiting: list[Callable[[Fit], object]] = []
        self._fitting = Job(jobs, "Clustering", lambda: self._refused(_CANCELED))
        self._pinning = Job(jobs, "Clustering with equal multipliers")
        self.baseline_changed.connect(self._pinning.cancel)
        self._stepping = Job(jobs, "Running the data steps")
        self.rest = QTimer(self, singleShot=True, interval=REST_MS)
        self.rest.timeout.connect(self.refit)

    @property
    def is_current(self) -> bool:
        return self.fit is not None and self.fit.recipe.essentials() == self.recipe.essentials()

    @property
    def portable_recipe(self) -> Recipe:
        """To be fitted elsewhere. Until its Fit has come, nobody knows which numbers the names will have."""
        return self.recipe if self.is_current or self.naming is None else _without_names(self.recipe)

    @property
    def is_awaited(self) -> bool:
        return bool(self._waiting)

    @property
    def problem(self) -> str:
        """Why the Recipe has no Fit."""
        return str(self._refusal or "")

    @property
    def was_canceled(self) -> bool:
        return self._refusal is _CANCELED

    @property
    def notes(self) -> list[str]:
        return self.fit.notes if self.fit else table_notes(self.table) if self.table else []

    def work(self, fit: Fit | None) -> Work:
        """Return what is open, for a job to save or export."""
        assert self.sources
        return Work(self.sources, fit.recipe if fit else self.portable_recipe, fit, self.baseline, self.scoring)

    def open(self, work: Work, naming: Naming | None = None) -> None:
        """Replace everything. A Fit that is given is used as it is, now and after any undo back to its Recipe."""
        self._fitting.cancel()
        self._stepping.cancel()
        self._drop_waiting("another table was opened")
        self.sources, self.recipe, self.baseline, self._opened_with = work.sources, work.recipe, work.baseline, work.fit
        self.table = work.fit.table if work.fit else work.sources.ready(work.recipe.steps) or work.sources.table
        self.fit, self.naming, self.selected, self.remarks, self.scoring = None, naming, None, {}, work.scoring
        self.is_scoring_asked = True
        self.undo_stack.clear()
        for signal in self.table_changed, self.fit_changed, self.selection_changed, self.baseline_changed:
            signal.emit()
        self._apply(work.recipe)

    def change(self, text: str, **changes: Any) -> None:
        """Change settings by the rules that the commands and the library follow too."""
        self.edit(edit(self.recipe, **changes), text)

    def change_steps(
        self,
        text: str,
        done: Callable[[], object] = lambda: None,
        refused: Callable[[Refusal], object] | None = None,
        **changes: Any,
    ) -> None:
        """Change the data steps, but only once the new ones have run. If they are refused, all stays as it was."""
        sources, before = self.sources, self.recipe
        assert sources

        def adopt(recipe: Recipe) -> None:
            if self.recipe.but(cluster_names=()) != before.but(cluster_names=()):
                return self.change_steps(text, done, refused, **changes)  # Something else was edited meanwhile.
            self.edit(recipe.but(cluster_names=self.recipe.cluster_names), text)
            done()

        self._stepping.start(lambda progress: with_steps(sources, before, progress, **changes), adopt, refused)

    def cancel_steps(self) -> None:
        """Give up the change of the data steps that is still running."""
        self._stepping.cancel()

    def edit(self, recipe: Recipe, text: str, gesture: object = None) -> None:
        """The one door for every change. `text` completes "Undo ...".

        Edits with the same `gesture` are one entry to undo, and are fitted once they rest.
        """
        if recipe == self.recipe:
            return
        naming = self.naming
        if (
            self.fit
            and recipe.essentials() == self.recipe.essentials()
            and recipe.cluster_names != self.recipe.cluster_names
        ):
            naming = (naming or Naming()).renamed(self.fit, recipe.cluster_names)
        self.undo_stack.push(_Edit(self, (recipe, naming), text, gesture))

    def rename(self, cluster: int, name: str) -> None:
        """Name a cluster of the Fit that is on show, even if the settings have moved on."""
        if self.fit and cluster < self.fit.k and name != self.fit.cluster_names[cluster]:
            names = tuple(name if place == cluster else old for place, old in enumerate(self.fit.cluster_names))
            state = (
                self.recipe.but(cluster_names=names if any(names) else ()),
                (self.naming or Naming()).renamed(self.fit, names),
            )
            self.undo_stack.push(_Edit(self, state, f"naming cluster {cluster + 1}", None))

    def select(self, row: int | None) -> None:
        if row != self.selected:
            self.selected = row
            self.selection_changed.emit()

    def set_baseline(self, baseline: Fit | None) -> None:
        if baseline is not self.baseline:
            self.undo_stack.push(_Pin(self, baseline))

    def pin_equal_multipliers(self, fit: Fit) -> None:
        recipe = fit.recipe.with_equal_multipliers()
        self._pinning.start(lambda progress: make_fit(fit.table, recipe, progress, fit.prepared), self.set_baseline)

    def set_scoring(self, scoring: Scoring | None, is_asked: bool = True) -> None:
        self.scoring, self.is_scoring_asked = scoring, is_asked
        self.scoring_changed.emit()

    def set_remarks(self, fit: Fit, heading: str, remarks: list[str]) -> None:
        if self.fit and fit.run is self.fit.run:
            self.remarks = {**self.remarks, heading: remarks}
            self.remarks_changed.emit()

    def when_current(self, use: Callable[[Fit], object]) -> None:
        """Call `use` with the Fit of the current Recipe, now or as soon as there is one; or say why there is none."""
        self._waiting.append(use)
        if self.problem:
            self._drop_for_problem()
        else:
            self._serve_waiting()

    def refit(self) -> None:
        self.rest.stop()
        sources, recipe, previous = self.sources, self.recipe, self.fit
        if sources is None or self.is_current:
            return

        def work(progress: Progress) -> Fit:
            # The table is shown even if the clusters are then refused.
            self._fitting.publish(progress, partial(self._show_table, sources.after(recipe.steps, progress)))
            return fit_recipe(sources, recipe, progress, previous)

        self._refusal = None
        self._fitting.start(work, self._fitted, self._refused)
        self.state_changed.emit()

    def _apply(self, recipe: Recipe, resting: bool = True) -> None:
        essentials = recipe.essentials()
        is_same = essentials == self.recipe.essentials()
        same_job = is_same and (
            self._fitting.is_running or (bool(self.problem) and not self.was_canceled and self.fit is not None)
        )
        self.recipe = recipe
        ready = next((f for f in (self.fit, self._opened_with) if f and f.recipe.essentials() == essentials), None)
        if ready or not same_job:
            self._refusal = None
            self._fitting.cancel()
            self.rest.stop()
        if self.sources and (table := ready.table if ready else self.sources.ready(recipe.steps)):
            self._show_table(table)
        self.recipe_changed.emit()
        if ready:
            self._show(ready)
            QTimer.singleShot(0, self, self._serve_waiting)  # Not amid an undo or redo: what waits may push an entry.
            return
        if self.fit and self.naming and (renamed := self.naming.onto(self.fit)) is not self.fit:
            self.fit = renamed
            self.fit_changed.emit()
        if resting and not same_job:
            self.refit()
        elif not same_job:
            self.rest.start()
            self.state_changed.emit()

    def _show_table(self, table: Table) -> None:
        if table is not self.table:
            if self.table and (grouping_of(table) or grouping_of(self.table)):
                self.select(None)  # The same number would now be another row or group.
            self.table = table
            self.columns_changed.emit()

    def _show(self, fit: Fit) -> None:
        before, fit = self.fit, replace(fit, recipe=self.recipe)
        self.naming = self.naming or Naming().renamed(fit, self.recipe.cluster_names)
        self.fit = fit = self.naming.onto(fit)
        if before is None or fit.run is not before.run:
            self.remarks = {}
            if before and (dropped := [n for n in before.cluster_names if n and n not in fit.cluster_names]):
                self.names_dropped.emit(dropped)
        self._show_table(fit.table)
        if fit.recipe != self.recipe:
            self.recipe = fit.recipe
            self.recipe_changed.emit()
        self.fit_changed.emit()
        self.state_changed.emit()

    def _fitted(self, fit: Fit) -> None:
        self._show(fit)
        self._serve_waiting()

    def _refused(self, refusal: Refusal) -> None:
        self._refusal = refusal
        self._drop_for_problem()
        self.state_changed.emit()

    def _serve_waiting(self) -> None:
        while self._waiting and self.fit and self.is_current:
            self._waiting.pop(0)(self.fit)

    def _drop_for_problem(self) -> None:
        self._drop_waiting(f"the current settings have no result. {self.problem.rstrip('.')}")

    def _drop_waiting(self, because: str) -> None:
        if self._waiting:
            self._waiting.clear()
            self.jobs.refused.emit(f"That was not done, because {because}.")


class _Edit(QUndoCommand):
    def __init__(self, document: Document, after: _State, text: str, gesture: object) -> None:
        super().__init__(text.replace("&", "&&").replace("\n", " "))  # A menu reads both as markup.
        self._document, self._before, self._after = document, (document.recipe, document.naming), after
        self._gesture, self._first = gesture, True

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._gesture is not self._gesture:
            return False
        self._after = other._after
        # Fits on the way may have moved the names.
        self.setObsolete(_without_names(self._after[0]) == _without_names(self._before[0]))
        return True

    def redo(self) -> None:
        resting, self._first = self._gesture is None or not self._first, False
        recipe, self._document.naming = self._after
        self._document._apply(recipe, resting)

    def undo(self) -> None:
        recipe, self._document.naming = self._before
        self._document._apply(recipe)


def _without_names(recipe: Recipe) -> Recipe:
    return recipe.but(cluster_names=())


class _Pin(QUndoCommand):
    def __init__(self, document: Document, baseline: Fit | None) -> None:
        super().__init__("pinning the baseline" if baseline else "clearing the baseline")
        self._document, self._other = document, baseline

    def redo(self) -> None:
        self._document.baseline, self._other = self._other, self._document.baseline
        self._document.baseline_changed.emit()

    def undo(self) -> None:
        self.redo()
