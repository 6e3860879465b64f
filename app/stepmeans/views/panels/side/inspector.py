"""The working for the selected row, at the step on screen."""

import numpy as np

from stepmeans.analysis.fit.frame import Frame
from stepmeans.analysis.results.explanation import Explanation, explain
from stepmeans.analysis.results.narration import describe_choice, raw_values, row_title
from stepmeans.core.errors import Refusal
from stepmeans.data.words import number
from stepmeans.model.grid import Series, aligned
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import STRETCH, column, scrolling
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line, label


class Inspector(Panel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.playback.frame_changed, workbench.document.selection_changed)
        self._document, self._playback = workbench.document, workbench.playback
        self.title, self.verdict = Line(role="heading"), label(wrap=True)
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.distances = TableView("Contributions to each squared distance", most_lines=13)
        self.inputs = TableView("Values, multipliers and flip points", most_lines=12)
        parts = column(self.title, self.verdict, spacing=2), self.distances, self.inputs, STRETCH
        self.setLayout(column(scrolling(column(*parts, margin=10))))

    def refresh(self) -> None:
        frame, row = self._playback.frame, self._document.selected
        why = None
        self.title.setText(row_title(frame.fit, row) if frame and row is not None else "No row is selected")
        self.verdict.setText("Click a point on the map, or a row in the Data tab, to see why it is in its cluster.")
        if frame and row is not None:
            try:
                why = explain(frame.fit, row, frame.index, frame.multipliers)
            except Refusal as refusal:
                self.verdict.setText(str(refusal))
        self.distances.setVisible(why is not None)
        self.inputs.setVisible(why is not None)
        if frame and why:
            self.verdict.setText(describe_choice(frame, why))
            self.distances.show_series(_distances(frame, why))
            self.inputs.show_series(_inputs(frame, why))


def _distances(frame: Frame, why: Explanation) -> list[Series]:
    """The nearest centroids first, since only a few columns are in sight."""
    total = len(frame.multipliers)
    order = [*why.tied, *(c for c in np.argsort(why.squared_distances, kind="stable").tolist() if c not in why.tied)]
    values = np.column_stack([why.contributions, why.squared_distances])
    small = frame.fit.table.row_count <= 50  # Exam answers run to four decimals.
    text = (lambda value: number(round(value, 8), 6)) if small else aligned(why.squared_distances[order[:2]], 4)
    reach = 0.0, float(why.contributions[order[:2]].max())
    return [
        Series("w² (z − c)²", [*frame.fit.space.names, "Total, d²"], strong=[total], tip="Each feature's contribution"),
        *(
            Series(
                f"to {c + 1}",
                values[c],
                text,
                reach if c in order[:2] else None,
                [total],
                cluster=c,
                without_bar=[total],
            )
            for c in order
        ),
    ]


def _inputs(frame: Frame, why: Explanation) -> list[Series]:
    space = frame.fit.space
    z = [None if f.levels else why.z[block.start] for f, block in zip(space.features, space.blocks, strict=True)]
    flips = [f"{number(flips[0].multiplier, 3)}→{flips[0].cluster + 1}" if flips else "never" for flips in why.flips]
    about = "The nearest multiplier at which this row changes cluster, with the centroids held still"
    return [
        Series("Feature", space.names),
        Series("Value", raw_values(frame.fit, why.row), lambda value: number(value, 5)),
        Series("z", z, "{:z.2f}".format),
        Series("w", frame.multipliers, lambda value: number(value, 3)),
        Series("w²", frame.multipliers**2, lambda value: number(value, 3)),
        Series("Flips at", flips, tip=about),
    ]
