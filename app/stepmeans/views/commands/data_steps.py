"""Adding, editing and removing data steps, from the Data tab, the menus or a dropped file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog

from stepmeans.analysis.recipe.step_editing import removing, steps_before
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.inputs import Input
from stepmeans.data.steps.formula import Filter, Formula
from stepmeans.data.steps.join import Join, likely_keys
from stepmeans.data.steps.step import Step
from stepmeans.data.table import Table
from stepmeans.files.write.atomic import PROJECT_SUFFIX
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.model.notices import Notices
from stepmeans.views.commands.other_files import OtherFiles, Use
from stepmeans.views.dialogs.question import Question
from stepmeans.views.dialogs.steps.formulas import FilterDialog, FormulaDialog
from stepmeans.views.dialogs.steps.join import JoinDialog
from stepmeans.views.widgets.actions import Actions

JOIN, CHECK, OPEN = "Join it", "Check the points on it", "Open it instead"
EDITABLE = Join, Formula, Filter


class StepActions:
    def __init__(self, document: Document, others: OtherFiles, notices: Notices, actions: Actions) -> None:
        self._document, self._others, self._notices, self._actions = document, others, notices, actions
        self._window, self._proposing = others.chooser.window, Job(document.jobs, "Looking for the key")
        actions.on("add-join", self._choose_file)
        actions.on("add-formula", lambda: self._open(FormulaDialog(self._window, document)))
        actions.on("add-filter", lambda: self._open(FilterDialog(self._window, document)))
        actions.on("changes", self._switch_changes)
        document.recipe_changed.connect(self._show_changes)
        document.table_changed.connect(self._proposing.cancel)

    def edit(self, step: Step) -> None:
        if isinstance(step, Join):
            self._others.read(step.file, partial(self._ask_join, step), partial(self._replace_file, step))
        elif type(step) is Formula:
            self._open(FormulaDialog(self._window, self._document, step))
        else:
            self._open(FilterDialog(self._window, self._document))

    def remove(self, step: Step) -> None:
        def refused(refusal: Refusal) -> None:
            self._notices.warn(f"“{step.title[:80]}” was not removed, since a later step needs it. {refusal}")

        changes = removing(self._document.recipe, step)
        self._document.change_steps(f"removing the step “{step.title[:60]}”", refused=refused, **changes)

    def offer(self, path: Path, open_path: Callable[[Path], object], check: Use) -> None:
        """Ask what to do with a file that was dropped on an open table."""
        table = self._document.table
        if table is None or path.suffix.lower() == PROJECT_SUFFIX:
            open_path(path)
            return
        file = Input.at(path)
        answers = {JOIN: lambda: self._others.read(file, partial(self._ask_join, None))}
        answers |= {CHECK: lambda: self._others.read(file, check)} if self._document.recipe.model_points else {}
        detail = f"A join gives each row of {table.name} this file's columns, by a key such as the policy number."
        question = Question(self._window, "A second file", f"Join {path.name}?", detail, [*answers, OPEN])
        question.accepted.connect(lambda: answers.get(question.answer, partial(open_path, path))())
        question.open()

    def _choose_file(self, replaced: Join | None = None) -> None:
        self._others.choose("Join a file", partial(self._ask_join, replaced))

    def _replace_file(self, join: Join, why: str) -> None:
        self._notices.warn(why)
        self._choose_file(join)

    def _ask_join(self, replaced: Join | None, file: Input, other: Table) -> None:
        document, sources = self._document, self._document.sources
        before = steps_before(document.recipe, Join, replaced)
        assert sources

        def propose(progress: Progress) -> Join:
            if replaced and all(other.has(theirs) for _, theirs in replaced.keys):
                return replaced.but(file=file)
            return Join(file, tuple(likely_keys(sources.after(before, progress), other)[:1]))

        def ask(join: Join) -> None:
            reread = partial(self._others.read_differently, use=partial(self._ask_join, replaced))
            another = partial(self._choose_file, replaced)
            self._open(JoinDialog(self._window, document, join, other, replaced, reread, another))

        self._proposing.start(propose, ask)

    def _open(self, dialog: QDialog) -> None:
        self._actions.show_tab("Data")
        dialog.open()

    def _switch_changes(self) -> None:
        wanted = not self._document.recipe.changes
        self._show_changes()  # The switch follows the Recipe, which takes the step only once it has run.
        self._document.change_steps(f"switching changes {'on' if wanted else 'off'}", changes=wanted)

    def _show_changes(self) -> None:
        self._actions["changes"].setChecked(self._document.recipe.changes)
