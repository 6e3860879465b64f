"""The Compare tab: this result beside a baseline, other multipliers, and the other restarts."""

from stepmeans.views.panels.validate.baseline import BaselinePage, add_baseline_actions
from stepmeans.views.panels.validate.restarts import RestartsPage
from stepmeans.views.panels.validate.sensitivity import SensitivityPage
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.panel import Pages


def install(workbench: Workbench) -> None:
    def build() -> Pages:
        pages = {"Baseline": BaselinePage, "Sensitivity": SensitivityPage, "Restarts": RestartsPage}
        return Pages({title: page(workbench) for title, page in pages.items()})

    add_baseline_actions(workbench)
    workbench.add_tab("Compare", build)
