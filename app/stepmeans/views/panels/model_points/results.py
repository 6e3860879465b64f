"""The evidence: one table's totals at a time, with a chart, the points and the notes beneath."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.totals import ROLE_MEANINGS, Total, amount_parts
from stepmeans.data import arrow
from stepmeans.model.grid import Series
from stepmeans.plots.totals_chart import TotalsChart
from stepmeans.views.commands.model_points import PointActions
from stepmeans.views.widgets.controls import STRETCH, Choice, button, column, icon_button, row
from stepmeans.views.widgets.panel import Pages
from stepmeans.views.widgets.table_view import TableView


class _Shown(float):
    """A number that is copied in full, but shown to the decimals of its own line."""

    text: str

    @classmethod
    def of(cls, value: float, text: str) -> "_Shown":
        shown = cls(value)
        shown.text = text
        return shown


class Results(QWidget):
    def __init__(self, actions: PointActions, select: Callable[[int], object]) -> None:
        super().__init__()
        self._assessment: Assessment | None = None
        self._checks: tuple[str, ...] | None = None
        self.source = Choice("Totals of", letters=18)
        self.segment = Choice("Segment", letters=11)
        self.add = button("Check on another file…", actions.ask_check, "link")
        self.add.setToolTip("A stress scenario or yearly cash flows, matched by key")
        self.remove = icon_button("close", "Remove this check", lambda: actions.remove_check(self.source.value))
        self.totals, self.points = TableView("Totals", most_lines=7), TableView("Model points")
        self.errors, self.amounts = TotalsChart(), TotalsChart()
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.notes.setAccessibleName("Notes on the model points")
        self.notes.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.pages = Pages(
            {"Errors": self.errors, "Amounts": self.amounts, "Points": self.points, "Notes": self.notes}, margin=0
        )
        top = row(self.source, self.remove, self.segment, STRETCH, self.add, spacing=4)
        self.setLayout(column(top, self.totals, (self.pages, 1)))
        self.source.chosen.connect(self._show_totals)
        self.segment.chosen.connect(self._show_totals)
        self.points.line_chosen.connect(
            lambda line: self._assessment and select(int(self._assessment.points.rows[line]))
        )

    def show_assessment(self, assessment: Assessment) -> None:
        self._assessment, points = assessment, assessment.points
        checks = points.settings.checks
        self.source.set_options(zip((table.name for table in assessment.tables), ("", *checks), strict=True))
        if self._checks is not None and checks and checks[-1] not in self._checks:
            self.source.set_value(checks[-1])
        self._checks = checks
        names = points.segments.names if points.settings.segments else ()
        self.segment.set_options([("All segments", None), *((name, place) for place, name in enumerate(names))])
        self.segment.setVisible(bool(names))
        self.points.show_series(_point_series(assessment))
        self.notes.setPlainText("\n\n".join([assessment.method, *assessment.warnings, *assessment.notes]))
        self._show_totals()

    def forget(self) -> None:
        """Let go of a table that is no longer open."""
        self._assessment = self._checks = None

    def _show_totals(self) -> None:
        if (assessment := self._assessment) is None:
            return
        lines: Sequence[Total] = assessment.tables[self.source.currentIndex()].lines
        if self.segment.value is not None:
            lines = [line.in_segment(self.segment.value) for line in lines]
        self.remove.setVisible(bool(self.source.value))
        self.totals.show_series(_total_series(lines, assessment.tolerance))
        self.errors.show_errors(lines, assessment.tolerance)
        self.amounts.show_amounts(lines)


def _total_series(lines: Sequence[Total], tolerance: float) -> list[Series]:
    failing = {place for place, line in enumerate(lines) if not line.within(tolerance) or line.is_unmet}

    def numbers(title: str, values: Sequence[_Shown | str], tip: str = "") -> Series:
        return Series(title, values, lambda value: value.text, strong=failing if tip else (), tip=tip)

    amounts = [
        numbers(title, [_Shown.of(getattr(line, part), line.amount_text(getattr(line, part))) for line in lines])
        for title, part in amount_parts(lines).items()
    ]
    # A share of the gross is copied as its text, so that it never passes for a share of the total.
    shares = [line.share_text if line.near_zero else _Shown.of(line.share, line.share_text) for line in lines]
    relative = "The error as a share of the total or, where that is near zero, of the sum of absolute values."
    meanings = "\n".join(f"{role.capitalize()}: {meaning}" for role, meaning in ROLE_MEANINGS.items())
    return [
        Series("Total", [line.name for line in lines]),
        *amounts,
        numbers("Relative", shares, relative),
        Series("Result", [line.result(tolerance) for line in lines], strong=failing, tip=meanings),
    ]


def _point_series(assessment: Assessment) -> list[Series]:
    points, key = assessment.points, assessment.key
    # With segments, the clusters are not those of the map, and must not borrow their colors.
    swatches = () if points.settings.segments else range(points.k)
    numbers = [str(cluster + 1) for cluster in range(points.k)]
    series = [Series("Cluster", numbers, swatches=swatches, written_numbers=True), Series("Row", points.rows + 1)]
    if key:
        series.append(Series(key, arrow.take(points.table.column(key).cells, points.rows).to_pylist(), str))
    if points.settings.segments:
        series.append(Series("Segment", [points.segments.names[code] for code in points.point_segments]))
    factors = Series("Scale factor", points.factors, "{:,.4f}".format, bars=(0, points.factors.max()))
    return [*series, Series("Rows in cluster", points.sizes), factors]
