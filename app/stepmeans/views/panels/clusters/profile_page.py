"""The profile: sizes, a ratio of sums, and any column's mean or total."""

from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.results.profile import Profile
from stepmeans.analysis.results.result_table import ResultColumn
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.model.tooltips import tip
from stepmeans.views.tables.table_view import whole_table
from stepmeans.views.widgets.controls import STRETCH, Choice, button, column, icon_button, row
from stepmeans.views.widgets.dialog import FormDialog
from stepmeans.views.widgets.fit_page import FitPage, Request
from stepmeans.views.widgets.text import Line, label


class Found(NamedTuple):
    profile: Profile
    sizes: list[ResultColumn]
    ratio: list[ResultColumn]
    columns: list[ResultColumn]


def _profile(fit: Fit, _names: object, measure: Measure | None, kind: str, progress: Progress) -> Found:
    profile = Profile(fit)
    columns = {"means": profile.means, "totals": profile.totals, "ratios": profile.measures}[kind](progress)
    return Found(profile, profile.sizes(), profile.measure(measure) if measure else [], columns)


class ProfilePage(FitPage):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Profiling")
        self.table = whole_table("Profile")
        self.ratio, self.kind = Choice("Ratio of sums", letters=13), Choice("Figure")
        for choice in self.ratio, self.kind:
            choice.chosen.connect(self.invalidate)
        self.add = button("Add a ratio…", self._ask_ratio, "link")
        self.remove = icon_button("close", "Remove this ratio", self._remove)
        self.order = Choice("Number the clusters by", letters=13)
        self.order.setToolTip(tip("Cluster 1 gets the lowest value. Names stay with their clusters."))
        self.order.chosen.connect(lambda measure: document.change("renumbering the clusters", order_by=measure))
        self.basis, self.gaps = Line(role="muted"), label(role="muted", wrap=True)
        top = row(self.kind, self.ratio, self.remove, self.add, STRETCH, spacing=4)
        below = row((self.basis, 1), label("Number by", "muted"), self.order, spacing=4)
        self.set_body(column(top, self.table, below, self.gaps, spacing=6))

    def request(self, fit: Fit) -> Request:
        recipe = fit.recipe
        self.ratio.set_options((measure.label, measure) for measure in recipe.measures)
        self.kind.set_options(
            [("Means", "means"), ("Totals", "totals"), *([("Ratios", "ratios")] if recipe.measures else [])]
        )
        return _profile, (recipe.cluster_names, recipe.measures, recipe.key), self.ratio.value, self.kind.value

    def present(self, fit: Fit, found: Found) -> None:
        profile, recipe = found.profile, self.document.recipe
        ratio = [] if self.kind.value == "ratios" else found.ratio
        self.table.show_result(profile.table_of("Profile", found.sizes + ratio + found.columns))
        weighted = f"weighted by {profile.row_weight}" if profile.row_weight else f"over {fit.recipe.unit}s"
        bases = {
            "totals": "Totals add up to the whole table.",
            "ratios": "Ratios are of sums, each with its relativity.",
        }
        self.basis.setText(bases.get(self.kind.value, f"Means are {weighted}, in the data's units."))
        notes = list(profile.table_of("Profile", found.sizes + found.ratio + found.columns).notes)
        if fit.prepared.held_out is not None:
            numbering = " and the numbering" if fit.recipe.order_by else ""
            notes.append(f"These figures cover the held-out rows too. The centroids{numbering} rest on the others.")
        self.gaps.setText(" ".join(notes))
        for widget, wanted in (self.gaps, self.gaps.text()), (self.ratio, found.ratio), (self.remove, found.ratio):
            widget.setVisible(bool(wanted))
        means = map(Measure, fit.table.numeric_names)
        measures = dict.fromkeys(filter(None, [*recipe.measures, *means, recipe.order_by]))
        default = "The start's order" if recipe.start.is_given else "First component"
        default = "Relativity" if recipe.by and recipe.roles.has_frequency and not recipe.start.is_given else default
        self.order.set_options([(default, None), *((measure.label, measure) for measure in measures)])
        self.order.set_value(recipe.order_by)

    def _ask_ratio(self) -> None:
        def show_it() -> None:
            if self.document.is_current:
                self.ratio.set_value(self.document.recipe.measures[-1])
            self.invalidate()

        dialog = MeasureDialog(self, self.document)
        dialog.accepted.connect(show_it)
        dialog.open()

    def _remove(self) -> None:
        recipe, measure = self.document.recipe, self.ratio.value
        kept = tuple(other for other in recipe.measures if other != measure)
        self.document.edit(recipe.but(measures=kept), f"removing {measure.label}")


class MeasureDialog(FormDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        introduction = (
            "One column's total over another's, in each cluster: claims over exposure for a frequency, or losses over "
            "premium for a loss ratio. Its relativity compares that with the whole table."
        )
        super().__init__(parent, "Add a ratio of sums", introduction, "Add")
        self._document = document
        options = [(name, name) for name in document.table.numeric_names] if document.table else []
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
        if measure in recipe.measures:
            raise Refusal(f"{measure.label} is in the profile already.")
        self._document.edit(recipe.but(measures=(*recipe.measures, measure)), f"adding {measure.label}")
