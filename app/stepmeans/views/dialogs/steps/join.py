"""The dialog of a join: the key, and whether to add up."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from stepmeans.core.errors import Refusal
from stepmeans.data.inputs import Input
from stepmeans.data.steps.join import Join, RepeatedKey
from stepmeans.data.steps.step import Step
from stepmeans.data.table import Table
from stepmeans.model.document import Document
from stepmeans.views.dialogs.steps.step_dialog import StepDialog
from stepmeans.views.widgets.controls import STRETCH, Choice, button, column, row
from stepmeans.views.widgets.text import Line, label

_ABOUT = "Each row takes the other file's columns by its key. No row is added, dropped or moved."
_WAYS = (
    ("The row with the same key", False),
    ("The sums and the count of all rows with the same key (a summing join)", True),
)


class JoinDialog(StepDialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        join: Join,
        other: Table,
        replaced: Join | None,
        read_differently: Callable[[Input], object],
        choose_another: Callable[[], object],
    ) -> None:
        """`join` fills the fields."""
        super().__init__(parent, document, Join, replaced, "Join", _ABOUT)
        self._file, self._other = join.file, other
        self._may_propose_sums = replaced is None

        def leave(for_this: Callable[[], object]) -> None:
            self.reject()
            for_this()

        self.another = button("Another file…", lambda: leave(choose_another), "link")
        self.reread = button("Read differently…", lambda: leave(lambda: read_differently(join.file)), "link")
        self.keys: list[tuple[Choice, Choice]] = []
        self._key_lines = column(spacing=4)
        self.more = button("Add a column to the key", self._add_key, "link")
        self.sums = Choice("Take", _WAYS)
        self.sums.set_value(join.sums)
        self.form.addRow(
            "File", row((Line(f"{other.name}, {other.data_row_count:,} rows"), 1), self.another, self.reread)
        )
        self.form.addRow("Key", self._key_lines)
        self.form.addRow("", row(self.more, STRETCH))
        self.form.addRow("&Take", self.sums)
        for pair in join.keys or [()]:
            self._add_key(pair)
        self.sums.chosen.connect(self._way_chosen)
        self.ok.setText("Join")
        self.try_out()

    def step(self) -> Step:
        keys = [(ours.value, theirs.value) for ours, theirs in self.keys if ours.value and theirs.value]
        if not keys:
            raise Refusal("Choose the key: the column here and the column there that name the same thing.")
        return Join(self._file, tuple(keys), self.sums.value)

    def refused(self, refusal: Refusal) -> None:
        if isinstance(refusal, RepeatedKey) and self._may_propose_sums:
            self.sums.set_value(True)
            self.try_out()
        else:
            super().refused(refusal)

    def _way_chosen(self) -> None:
        self._may_propose_sums = False
        self.try_out()

    def _key_chosen(self, ours: Choice, theirs: Choice) -> None:
        if ours.value and self._other.has(ours.value):
            theirs.set_value(self._other.name_of(ours.value))
        self.try_out()

    def _add_key(self, pair: Sequence[str] = ()) -> None:
        ours, theirs = (
            Choice(f"Key in {table.name}", [("(none)", None), *((name, name) for name in table.names)])
            for table in (self.table, self._other)
        )
        for choice, table, name in zip((ours, theirs), (self.table, self._other), pair, strict=False):
            choice.set_value(table.name_of(name) if table.has(name) else None)
        self._key_lines.addLayout(row((ours, 1), label("here is", "muted"), (theirs, 1), label("there", "muted")))
        self.setTabOrder(self.keys[-1][1] if self.keys else self.reread, ours)
        self.setTabOrder(ours, theirs)
        self.keys.append((ours, theirs))
        ours.chosen.connect(lambda: self._key_chosen(ours, theirs))
        theirs.chosen.connect(self.try_out)
        ours.setFocus()
