"""The profile: sizes and ratios of sums above, and any column's mean or total below."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.renumbering import renumbered
from stepmeans.analysis.recipe.columns import numeric_names
from stepmeans.analysis.recipe.recipe import Measure, Notes
from stepmeans.analysis.results.profile import Figure, Profile, gap_notes
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.model.grid import Series
from stepmeans.model.jobs import Job
from stepmeans.model.tooltips import tip
from stepmeans.views.panels.clusters.page import FitPage, Request, line_titles
from stepmeans.views.widgets.controls import STRETCH, Choice, button, column, icon_button, row
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.table_view import TableView
from stepmeans.views.widgets.text import Line, label


class Found(NamedTuple):
    profile: Profile
    sizes: list[Figure]
    ratio: list[Figure]
    columns: list[Figure]


def _profile(fit: Fit, _notes: Notes, measure: Measure | None, kind: str, progress: Progress) -> Found:
    profile = Profile.of_fit(fit)
    columns = {"means": profile.means, "totals": profile.totals, "ratios": profile.measures}[kind](progress)
    return Found(profile, profile.sizes(), profile.measure(measure) if measure else [], columns)


class ProfilePage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Profiling")
        self.summary, self.columns = TableView("Sizes and ratio", most_lines=40), TableView("Columns", most_lines=40)
        self.ratio, self.kind = Choice("Ratio of sums", letters=13), Choice("Figure")
        for choice in self.ratio, self.kind:
            choice.chosen.connect(self.invalidate)
        self.add = button("Add a ratio…", self._ask_ratio, "link")
        self.remove = icon_button("close", "Remove this ratio", self._remove)
        self.order = Choice("Number the clusters by", letters=13)
        self.order.setToolTip(tip("Cluster 1 gets the lowest value. Names stay with their clusters."))
        self.order.chosen.connect(self._renumber)
        self.basis, self.gaps = Line(role="muted"), label(role="muted", wrap=True)
        self._numbering = Job(document.jobs, "Renumbering", self.invalidate)
        top = row(self.ratio, self.remove, self.add, STRETCH, label("Number by", "muted"), self.order, spacing=4)
        body = column(top, (self.summary, 1), row(self.kind, (self.basis, 1)), (self.columns, 1), self.gaps)
        body.insertSpacing(2, 4)
        body.addStretch()
        self.set_body(body)

    def request(self, fit: Fit) -> Request:
        notes = fit.recipe.notes
        self.ratio.set_options((measure.label, measure) for measure in notes.measures)
        self.kind.set_options(
            [("Means", "means"), ("Totals", "totals"), *[("Ratios", "ratios")] * bool(notes.measures)]
        )
        return _profile, notes, self.ratio.value, self.kind.value

    def present(self, fit: Fit, found: Found) -> None:
        profile, recipe = found.profile, self.document.recipe
        for table, figures in (self.summary, found.sizes + found.ratio), (self.columns, found.columns):
            table.show_series([line_titles(profile), *map(_series, figures)])
        weighted = f"weighted by {profile.row_weight}" if profile.row_weight else "over rows"
        bases = {"totals": "that add up to the whole table", "ratios": "of sums, each with its relativity"}
        self.basis.setText(bases.get(self.kind.value, f"{weighted}, in original units"))
        notes = gap_notes(found.sizes + found.ratio + found.columns)
        if fit.recipe.holdout:
            numbering = " and the numbering" * bool(fit.recipe.order_by)
            notes.append(f"These figures cover the held-out rows too. The centroids{numbering} rest on the others.")
        self.gaps.setText(" ".join(notes))
        for widget, wanted in (self.gaps, self.gaps.text()), (self.ratio, found.ratio), (self.remove, found.ratio):
            widget.setVisible(bool(wanted))
        means = map(Measure, numeric_names(fit.table, recipe.ratios))
        measures = dict.fromkeys(filter(None, [*recipe.notes.measures, *means, recipe.order_by]))
        default = "The start's order" if recipe.start.is_given else "First component"
        self.order.set_options([(default, None), *((measure.label, measure) for measure in measures)])
        self.order.set_value(recipe.order_by)

    def _ask_ratio(self) -> None:
        def show_it() -> None:
            if self.document.is_current:
                self.ratio.set_value(self.document.recipe.notes.measures[-1])
            self.invalidate()

        dialog = MeasureDialog(self, self.document)
        dialog.accepted.connect(show_it)
        dialog.open()

    def _remove(self) -> None:
        recipe, measure = self.document.recipe, self.ratio.value
        kept = tuple(other for other in recipe.notes.measures if other != measure)
        self.document.edit(recipe.with_notes(measures=kept), f"removing {measure.label}")

    def _renumber(self, measure: Measure | None) -> None:
        document = self.document

        def adopt(before: Fit, after: Fit) -> None:
            if document.table is before.table and document.recipe == before.recipe:
                document.edit(after.recipe, "renumbering the clusters", fit=after)
            elif document.table is before.table:  # Edited meanwhile.
                self._renumber(measure)

        document.when_current(lambda fit: self._numbering.start(partial(renumbered, fit, measure), partial(adopt, fit)))


class MeasureDialog(FormDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        introduction = (
            "One column's total over another's, in each cluster: claims over exposure for a frequency, or losses over "
            "premium for a loss ratio. Its relativity compares that with the whole table."
        )
        super().__init__(parent, "Add a ratio of sums", introduction, "Add")
        self._document = document
        options = [(name, name) for name in numeric_names(document.table, ())] if document.table else []
        self.numerator, self.denominator = Choice("Total of", options), Choice("Over the total of", options)
        self.denominator.set_value(document.recipe.row_weight)
        self.numerator.set_value(None)
        self.form.addRow("Total of", self.numerator)
        self.form.addRow("Over the total of", self.denominator)
        self.numerator.setFocus()

    def apply(self) -> None:
        recipe, measure = self._document.recipe, Measure(self.numerator.value, self.denominator.value)
        if not measure.column or not measure.denominator or measure.column == measure.denominator:
            raise Refusal("Choose two different columns.")
        if measure in recipe.notes.measures:
            raise Refusal(f"{measure.label} is in the profile already.")
        self._document.edit(recipe.with_notes(measures=(*recipe.notes.measures, measure)), f"adding {measure.label}")


def _series(figure: Figure) -> Series:
    bars = (0.0, 1.0) if figure.kind == "share" else None
    hint = "The ratio to its left, over that of the whole table." if figure.kind == "relativity" else ""
    return Series(figure.title, figure.values, figure.format, bars, {len(figure.values) - 1}, tip=hint)
