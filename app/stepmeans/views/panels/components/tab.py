"""The Components tab: a sentence, the pictures that suit these features, and the figures behind them."""

from collections.abc import Sequence

from PySide6.QtCore import QMargins
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from stepmeans.analysis.results.components import LEADING, Reading, read_components
from stepmeans.analysis.results.fit_tables import loading_table, variance_table
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.dates import as_dates
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.plots.components.profiles import MOST_CURVES, ProfileChart
from stepmeans.plots.components.scores import Directions, ScoresOverTime, timeline_of
from stepmeans.plots.components.scree import ScreePlot
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, Count, button, column, row, scrolling
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line, label

_MOST_LINES = 60


class Card(QWidget):
    def __init__(self, title: str, content: QWidget, *controls: QWidget) -> None:
        super().__init__()
        self.title = Line(title, "heading")
        self.title.setMinimumHeight(self.fontMetrics().height() + 14)
        self.setLayout(column(row((self.title, 1), *controls, spacing=4), content, STRETCH, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)


class ComponentsTab(Panel):
    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__(playback.document.fit_changed, playback.multiplied_changed)
        self._document, self._playback = playback.document, playback
        self._working = Job(playback.document.jobs)
        self._reading: Reading | None = None
        self.headline = label(role="heading", wrap=True)
        self.multiplied = QCheckBox("With multipliers")
        self.multiplied.setToolTip("The geometry that k-means sees. The map follows this switch, and exports do not.")
        self.kept = Count("Components kept", 1, LEADING)
        self.kept.set_value(LEADING)
        self.kept.setToolTip("How many components the row is rebuilt from")
        self.kept.setFixedWidth(8 * self.fontMetrics().horizontalAdvance("0"))
        self.directions, self.scores, self.scree = Directions(), ScoresOverTime(), ScreePlot()
        self.profiles, self.curves, self.rebuilt = map(ProfileChart, ("Loadings", "Centroids", "A row rebuilt"))
        self.variances, self.loadings = TableView("Variances", _MOST_LINES), TableView("Loadings", _MOST_LINES)
        self.export_loadings = button("Export…", actions["export-loadings"].trigger, "link")
        self.export_scores = button("Export…", actions["export-scores"].trigger, "link")
        self.cards: dict[QWidget, Card] = {
            self.directions: Card("Each row drops onto PC1 at a right angle", self.directions),
            self.profiles: Card("Loadings", self.profiles, self.export_loadings),
            self.scores: Card("Scores over time", self.scores, self.export_scores),
            self.curves: Card("", self.curves),
            self.rebuilt: Card("", self.rebuilt, self.kept, label("PCs", "muted")),
            self.scree: Card("Variance by component", self.scree),
            self.variances: Card("Variances", self.variances),
            self.loadings: Card("All loadings", self.loadings),
        }
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(20)
        for content, card in self.cards.items():
            self._grid.addWidget(card)
            card.hide()
            if not isinstance(content, TableView):
                content.setFixedHeight((30 if content is self.directions else 14) * self.fontMetrics().height())
        caution = label("A component with much variance need not predict anything.", "muted", wrap=True)
        top = row((column(self.headline, caution, spacing=0), 1), self.multiplied, spacing=16)
        self.setLayout(column(scrolling(column(top, self._grid, STRETCH, margin=QMargins(12, 10, 12, 12)))))
        self.multiplied.clicked.connect(self._playback.set_multiplied)
        self.kept.chosen.connect(self._show_row)
        self._document.selection_changed.connect(self._selection_changed)
        for plot in self.directions, self.scores:
            plot.row_clicked.connect(self._document.select)

    def refresh(self) -> None:
        fit, multiplied = self._document.fit, self._playback.multiplied
        self.multiplied.setChecked(multiplied)
        if fit is None:
            self._working.cancel()
            self._reading = None
            self.headline.setText("The components come with the clusters.")
            return self._arrange()

        def work(_: Progress) -> tuple[Reading, tuple[Indices, Floats] | None]:
            reading = read_components(fit, multiplied)
            return reading, None if reading.days is None else timeline_of(reading)

        self._working.start(work, lambda found: self._show(*found))

    def _show(self, reading: Reading, timeline: tuple[Indices, Floats] | None) -> None:
        before, self._reading, total = self._reading, reading, len(reading.components.variances)
        self.headline.setText(reading.headline)
        pictures: list[QWidget] = [self.directions if len(reading.places) == 2 else self.profiles]
        self.profiles.show_loadings(reading)
        if timeline:
            self.scores.show_scores(reading, timeline)
            pictures.append(self.scores)
        if reading.is_series:
            self.curves.show_centroids(reading)
            which = f"The first {MOST_CURVES} centroids" if reading.fit.k > MOST_CURVES else "Each centroid"
            self.cards[self.curves].title.setText(f"{which} as a curve")
            pictures.append(self.curves)
        self.scree.show_components(reading.components)
        self.variances.show_result(variance_table(reading.components))
        self.loadings.show_result(loading_table(reading.fit, reading.components))
        if before is None or len(before.components.variances) != total:
            self.kept.blockSignals(True)
            self.kept.setMaximum(total)
            self.kept.blockSignals(False)
            self.kept.set_value(max(1, min(LEADING, total - 1)))
        self._show_row()
        rest = [self.scree, self.rebuilt] if len(pictures) == 1 else [self.rebuilt, self.scree]
        self._arrange([*pictures, *rest], [self.variances, self.loadings])

    def _arrange(self, *blocks: Sequence[QWidget]) -> None:
        """Two to a line. One that is left over in its block has a line to itself."""
        for content, card in self.cards.items():
            self._grid.removeWidget(card)
            card.setVisible(any(content in block for block in blocks))
        lines: list[Sequence[QWidget]] = []
        for block in blocks:
            if block[0] is self.directions:  # It needs room, so it has the left of two lines.
                self._grid.addWidget(self.cards[self.directions], 0, 0, 2, 1)
                block = [*block[:2], self.directions, *block[2:]]
            lines += [block[at : at + 2] for at in range(0, len(block), 2)]
        for line, pair in enumerate(lines):
            for side, content in enumerate(pair):
                if content is not self.directions:
                    self._grid.addWidget(self.cards[content], line, side, 1, 3 - len(pair))
        for side in 0, 1:
            self._grid.setColumnStretch(side, 1)

    def _selection_changed(self) -> None:
        if self.isVisible():
            self._show_row()
        else:
            self.invalidate()

    def _show_row(self) -> None:
        """The selected row, or else the first."""
        if (reading := self._reading) is None:
            return
        fit, selected = reading.fit, self._document.selected
        position = None if selected is None else fit.position_of(selected)
        if len(reading.places) == 2:
            self.directions.show_directions(reading, position)
        position = position or 0
        self.rebuilt.show_rebuilt(reading, position, self.kept.value())
        name = f"Row {fit.rows[position] + 1:,}"
        if fit.recipe.by:
            name = fit.table.columns[0].cell(int(fit.rows[position]))
        elif reading.days is not None and reading.days[position] > 0:
            name = str(as_dates(reading.days[position : position + 1])[0])
        self.cards[self.rebuilt].title.setText(f"{name} rebuilt")
