"""The Document: the open Table, the Recipe being edited, and the latest Fit. Main thread only."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.naming import Naming
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.table import Table
from stepmeans.model.jobs import Job, Jobs

REST_MS = 250
"""How long a slider must rest before the fit follows."""
_CANCELED = "Clustering was canceled."
_State = tuple[Recipe, Naming | None]


class Document(QObject):
    table_changed = Signal()
    recipe_changed = Signal()
    fit_changed = Signal()
    """Also when only `fit.recipe.notes` or a reason changed; `fit.run` is then the same object."""
    state_changed = Signal()
    """`problem` or `is_current` may have changed."""
    selection_changed = Signal()
    baseline_changed = Signal()
    remarks_changed = Signal()
    names_dropped = Signal(list)
    """The names for which the new clusters have no place."""

    def __init__(self, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.undo_stack = QUndoStack(self)
        self.table: Table | None = None
        self.recipe = Recipe(())
        self.fit: Fit | None = None
        """Of this Table, but of an earlier Recipe unless `is_current`."""
        self.naming: Naming | None = None
        """What the names were given to. Each new Fit takes them from here, and the Recipe then follows it."""
        self.problem = ""
        """Why the Recipe has no Fit."""
        self.selected: int | None = None
        """A row of the Table."""
        self.baseline: Fit | None = None
        self.remarks: dict[str, list[str]] = {}
        """Findings to show beside each cluster of this Fit, by heading."""
        self._opened_with: Fit | None = None
        self._waiting: list[Callable[[Fit], object]] = []
        self._fitting = Job(jobs, "Clustering", lambda: self._refused(Refusal(_CANCELED)))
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
    def was_canceled(self) -> bool:
        return self.problem == _CANCELED

    def open(
        self,
        table: Table,
        recipe: Recipe,
        fit: Fit | None = None,
        baseline: Fit | None = None,
        naming: Naming | None = None,
    ) -> None:
        """Replace everything. A `fit` that is given is used as it is, now and after any undo back to its Recipe."""
        self._fitting.cancel()
        self._drop_waiting("another table was opened")
        self.table, self.recipe, self.baseline, self._opened_with = table, recipe, baseline, fit
        self.fit, self.naming, self.selected, self.remarks = None, naming, None, {}
        self.undo_stack.clear()
        for signal in self.table_changed, self.fit_changed, self.selection_changed, self.baseline_changed:
            signal.emit()
        self._apply(recipe)

    def edit(self, recipe: Recipe, text: str, gesture: object = None, fit: Fit | None = None) -> None:
        """The one door for every change. `text` completes "Undo ...".

        Edits with the same `gesture` are one entry to undo, and are fitted once they rest. `fit` spares the work
        where the caller already has the Fit of this Recipe.
        """
        if recipe == self.recipe:
            return
        naming, names = self.naming, recipe.notes.cluster_names
        if (names, recipe.k) != (self.recipe.notes.cluster_names, self.recipe.k):
            named = fit or self.fit
            naming = Naming.of(named, names) if named else None
        self.undo_stack.push(_Edit(self, (recipe, naming), text, gesture, fit))

    def select(self, row: int | None) -> None:
        if row != self.selected:
            self.selected = row
            self.selection_changed.emit()

    def set_baseline(self, baseline: Fit | None) -> None:
        if baseline is not self.baseline:
            self.undo_stack.push(_Pin(self, baseline))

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
        table, recipe, previous = self.table, self.recipe, self.fit.prepared if self.fit else None
        if table is not None and not self.is_current:
            self.problem = ""
            self._fitting.start(
                lambda progress: make_fit(table, recipe, progress, previous), self._fitted, self._refused
            )
            self.state_changed.emit()

    def _apply(self, recipe: Recipe, resting: bool = True, fit: Fit | None = None) -> None:
        same_job = self._fitting.is_running and recipe.essentials() == self.recipe.essentials() and fit is None
        self.recipe, self.problem = recipe, ""
        known = [f for f in (fit, self.fit, self._opened_with) if f and f.table is self.table]
        ready = next((f for f in known if f.recipe.essentials() == recipe.essentials()), None)
        if ready or not same_job:
            self._fitting.cancel()
            self.rest.stop()
        self.recipe_changed.emit()
        if ready:
            self._show(ready)
            QTimer.singleShot(0, self, self._serve_waiting)  # Not amid an undo or redo: what waits may push an entry.
        elif resting and not same_job:
            self.refit()
        elif not same_job:
            self.rest.start()
            self.state_changed.emit()

    def _show(self, fit: Fit) -> None:
        before, fit = self.fit, replace(fit, recipe=self.recipe)
        self.naming = self.naming or Naming.of(fit, self.recipe.notes.cluster_names)
        self.fit = fit = self.naming.onto(fit) if self.naming else fit
        if before is None or fit.run is not before.run:
            self.remarks = {}
            if before and (dropped := [n for n in before.cluster_names if n and n not in fit.cluster_names]):
                self.names_dropped.emit(dropped)
        if fit.recipe != self.recipe:
            self.recipe = fit.recipe
            self.recipe_changed.emit()
        self.fit_changed.emit()
        self.state_changed.emit()

    def _fitted(self, fit: Fit) -> None:
        self._show(fit)
        self._serve_waiting()

    def _refused(self, refusal: Refusal) -> None:
        self.problem = str(refusal)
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
    def __init__(self, document: Document, after: _State, text: str, gesture: object, fit: Fit | None) -> None:
        super().__init__(text.replace("&", "&&").replace("\n", " "))  # A menu reads both as markup.
        self._document, self._before, self._after = document, (document.recipe, document.naming), after
        self._gesture, self._fit, self._first = gesture, fit, True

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
        fit, resting = self._fit, self._gesture is None or not self._first
        self._fit, self._first = None, False  # The stack keeps Recipes only: Fits are large.
        recipe, self._document.naming = self._after
        self._document._apply(recipe, resting, fit)

    def undo(self) -> None:
        recipe, self._document.naming = self._before
        self._document._apply(recipe)


def _without_names(recipe: Recipe) -> Recipe:
    return recipe.with_notes(cluster_names=())


class _Pin(QUndoCommand):
    def __init__(self, document: Document, baseline: Fit | None) -> None:
        super().__init__("pinning the baseline" if baseline else "clearing the baseline")
        self._document, self._other = document, baseline

    def redo(self) -> None:
        self._document.baseline, self._other = self._other, self._document.baseline
        self._document.baseline_changed.emit()

    def undo(self) -> None:
        self.redo()
