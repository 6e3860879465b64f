"""How the points are picked and judged."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from stepmeans.analysis.model_points.points import point_settings
from stepmeans.analysis.recipe.quantities import feature_columns
from stepmeans.data.settings.setting import check_settings
from stepmeans.model.document import Document
from stepmeans.views.widgets.controls import STRETCH, Choice, column, read_number, row
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.text import label


class Ticks(QListWidget):
    """Column names, each with a box to tick."""

    def __init__(self, name: str, names: Sequence[str], ticked: Collection[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setSpacing(1)
        for text in names:
            item = QListWidgetItem(text, self)
            item.setCheckState(Qt.CheckState.Checked if text in ticked else Qt.CheckState.Unchecked)

    @property
    def ticked(self) -> tuple[str, ...]:
        items = map(self.item, range(self.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)


class PointSettingsDialog(FormDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Model point settings")
        assert document.table is not None
        self._document, recipe, columns = document, document.recipe, document.table.columns
        settings, names = point_settings(recipe), [each.name for each in columns if each.kind != "empty"]
        self._features = feature_columns(document.table, recipe)

        self.factors = Choice("Scale factors", [("Calibrated to totals", True), ("Plain row counts", False)])
        self.factors.set_value(settings.calibrate)
        picks = [("Balanced, to resemble the portfolio together", False), ("Nearest to each centroid", True)]
        self.pick = Choice("Rows", picks)
        self.pick.set_value(settings.nearest)
        self.key = Choice("Key", [("Automatic", None), *((name, name) for name in names)])
        self.key.set_value(recipe.key)
        self.tolerance = QLineEdit(f"{100 * settings.tolerance:.10g}", alignment=Qt.AlignmentFlag.AlignRight)
        self.tolerance.setAccessibleName("Tolerance, in percent")
        self.tolerance.setFixedWidth(72)
        ticked = self._features if settings.totals is None else settings.totals
        self.totals = Ticks("Totals to reproduce", names, ticked)
        self.totals.setEnabled(settings.calibrate)
        self.factors.chosen.connect(self.totals.setEnabled)
        self.segments = Ticks("Segments that must not mix", names, settings.segments)

        self.form.addRow("Scale factors", self.factors)
        self.form.addRow("Rows", self.pick)
        self.form.addRow("Key", self.key)
        self.form.addRow("Tolerance", row(self.tolerance, label("% of each total", "muted"), STRETCH))
        lists = (column(label(t.accessibleName(), "heading"), t, spacing=4) for t in (self.totals, self.segments))
        self.form.addRow(row(*lists, spacing=12))

    def apply(self) -> None:
        tolerance = read_number(self.tolerance.text().strip().removesuffix("%")) / 100
        recipe, totals = self._document.recipe, self.totals.ticked
        settings = point_settings(recipe)
        # Left as they were, the totals go on following the features.
        follows = settings.totals is None and set(totals) == set(self._features)
        settings = settings.but(
            calibrate=self.factors.value,
            nearest=self.pick.value,
            totals=None if follows else _in_order(totals, settings.totals or ()),
            segments=_in_order(self.segments.ticked, settings.segments),
            tolerance=tolerance,
        )
        check_settings(settings)
        self._document.change("the model point settings", model_points=settings, key=self.key.value)


def _in_order(ticked: tuple[str, ...], before: tuple[str, ...]) -> tuple[str, ...]:
    """The order feeds into the choice of rows, so it is kept where the ticks are."""
    return before if set(ticked) == set(before) else ticked
