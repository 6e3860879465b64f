"""The Components tab: a sentence, the pictures that suit these features, and the figures behind them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import QMargins
from PySide6.QtGui import QResizeEvent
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
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, Count, button, column, row, scrolling
from stepmeans.views.widgets.panel import LazyPage, Panel
from stepmeans.views.widgets.text import Line, label

_MOST_LINES = 60
_LEAST_CARD = 46
"""Digits. Where two cards would be narrower than this, each has a line to itself."""


class Card(QWidget):
    """Its content is built when first asked for, since a plot is slow to build and most features need only some."""

    def __init__(self, title: str, build: Callable[[], QWidget], lines: int, *controls: QWidget) -> None:
        super().__init__()
        self.title, self._page = Line(title, "heading"), LazyPage(build)
        self.title.setMinimumHeight(self.fontMetrics().height() + 14)
        if lines:
            self._page.setFixedHeight(lines * self.fontMetrics().height())
        self.setLayout(column(row((self.title, 1), *controls, spacing=4), self._page, STRETCH, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @property
    def content(self) -> Any:
        return self._page.content()


class ComponentsTab(Panel):
    def __init__(self, playback: Playback, actions: Actions) -> None:
        super().__init__(playback.document.fit_changed, playback.multiplied_changed)
        self._document, self._playback = playback.document, playback
        self._working = Job(playback.document.jobs)
        self._reading: Reading | None = None
        self._blocks: tuple[list[Card], ...] = ()
        self.headline = label(role="heading", wrap=True)
        self.multiplied = QCheckBox("With multipliers")
        self.multiplied.setToolTip("The geometry that k-means sees. The map follows this switch, and exports do not.")
        self.kept = Count("Components kept", 1, LEADING)
        self.kept.set_value(LEADING)
        self.kept.setToolTip("How many components the row is rebuilt from")
        self.kept.setFixedWidth(8 * self.fontMetrics().horizontalAdvance("0"))
        self.export_loadings = button("Export…", actions["export-loadings"].trigger, "link")
        self.export_scores = button("Export…", actions["export-scores"].trigger, "link")
        self.directions = Card("Each row drops onto PC1 at a right angle", partial(self._selecting, Directions), 30)
        self.profiles = Card("Loadings", partial(ProfileChart, "Loadings"), 14, self.export_loadings)
        self.scores = Card("Scores over time", partial(self._selecting, ScoresOverTime), 14, self.export_scores)
        self.curves = Card("", partial(ProfileChart, "Centroids"), 14)
        self.rebuilt = Card("", partial(ProfileChart, "A row rebuilt"), 14, self.kept, label("PCs", "muted"))
        self.scree = Card("Variance by component", ScreePlot, 14)
        self.variances = Card("Variances", partial(TableView, "Variances", _MOST_LINES), 0)
        self.loadings = Card("All loadings", partial(TableView, "Loadings", _MOST_LINES), 0)
        self._cards = [card for card in vars(self).values() if isinstance(card, Card)]
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(20)
        for card in self._cards:
            self._grid.addWidget(card)
            card.hide()
        caution = label("A component with much variance need not predict anything.", "muted", wrap=True)
        top = row((column(self.headline, caution, spacing=0), 1), self.multiplied, spacing=16)
        self.setLayout(column(scrolling(column(top, self._grid, STRETCH, margin=QMargins(12, 10, 12, 12)))))
        self.multiplied.clicked.connect(self._playback.set_multiplied)
        self.kept.chosen.connect(self._show_row)
        self._document.selection_changed.connect(self._selection_changed)

    def refresh(self) -> None:
        fit, multiplied = self._document.fit, self._playback.multiplied
        self.multiplied.setChecked(multiplied)
        if fit is None:
            self._working.cancel()
            self._reading, self._blocks = None, ()
            self.headline.setText("The components come with the clusters.")
            return self._arrange()

        def work(_: Progress) -> tuple[Reading, tuple[Indices, Floats] | None]:
            reading = read_components(fit, multiplied)
            return reading, None if reading.days is None else timeline_of(reading)

        self._working.start(work, lambda found: self._working.in_turns(self._show(*found)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._across(event.oldSize().width()) != self._across(self.width()):
            self._arrange()

    def _selecting(self, kind: type[Directions | ScoresOverTime]) -> QWidget:
        plot = kind()
        plot.row_clicked.connect(self._document.select)
        return plot

    def _show(self, reading: Reading, timeline: tuple[Indices, Floats] | None) -> Iterator[None]:
        before, self._reading, total = self._reading, reading, len(reading.components.variances)
        if before is None or len(before.components.variances) != total:
            self.kept.blockSignals(True)
            self.kept.setMaximum(total)
            self.kept.blockSignals(False)
            self.kept.set_value(max(1, min(LEADING, total - 1)))
        self.headline.setText(reading.headline)
        pictures = [self.directions if len(reading.places) == 2 else self.profiles]
        pictures += [
            card for card, is_wanted in ((self.scores, timeline), (self.curves, reading.is_series)) if is_wanted
        ]
        pictures += [self.scree, self.rebuilt] if len(pictures) == 1 else [self.rebuilt, self.scree]
        self._blocks = pictures, [self.variances, self.loadings]
        self._arrange()
        if self.profiles in pictures:
            yield self.profiles.content.show_loadings(reading)
        if timeline:
            yield self.scores.content.show_scores(reading, timeline)
        if reading.is_series:
            which = f"The first {MOST_CURVES} centroids" if reading.fit.k > MOST_CURVES else "Each centroid"
            self.curves.title.setText(f"{which} as a curve")
            yield self.curves.content.show_centroids(reading)
        yield self.scree.content.show_components(reading.components)
        self._show_row()
        yield
        self.variances.content.show_result(variance_table(reading.components))
        self.loadings.content.show_result(loading_table(reading.fit, reading.components))

    def _across(self, width: int) -> int:
        return 1 if width < 2 * _LEAST_CARD * self.fontMetrics().horizontalAdvance("0") else 2

    def _arrange(self) -> None:
        """A card that is left over in its block has a line to itself."""
        across, lines = self._across(self.width()), list[list[Card | None]]()
        for card in self._cards:
            self._grid.removeWidget(card)
            card.setVisible(any(card in block for block in self._blocks))
        for block in self._blocks:
            places: list[Card | None] = list(block)
            if across == 2 and block[0] is self.directions:  # It needs room, so it has the left of two lines.
                self._grid.addWidget(self.directions, 0, 0, 2, 1)
                places = [None, block[1], None, *block[2:]]
            lines += [places[at : at + across] for at in range(0, len(places), across)]
        for line, pair in enumerate(lines):
            for side, place in enumerate(pair):
                if place:
                    self._grid.addWidget(place, line, side, 1, 3 - len(pair))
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
            self.directions.content.show_directions(reading, position)
        position = position or 0
        self.rebuilt.content.show_rebuilt(reading, position, self.kept.value())
        name = f"Row {fit.rows[position] + 1:,}"
        if fit.recipe.by:
            name = fit.table.columns[0].cell(int(fit.rows[position]))
        elif reading.days is not None and reading.days[position] > 0:
            name = str(as_dates(reading.days[position : position + 1])[0])
        self.rebuilt.title.setText(f"{name} rebuilt")
