"""The Clusters tab: what the clusters are, and how far they can be trusted."""

from PySide6.QtWidgets import QWidget

from stepmeans.model.stability_watch import StabilityWatch
from stepmeans.views.shell.workbench import Workbench


def install(workbench: Workbench) -> None:
    def build() -> QWidget:
        from stepmeans.views.panels.clusters.tab import ClustersTab

        return ClustersTab(workbench.document)

    def check_stability() -> None:
        workbench.go_to_tab("Clusters").show_page("Stability")  # type: ignore[attr-defined]

    workbench.add_tab("Clusters", build)
    workbench.add_action("Run/tasks", "Check &stability", check_stability)
    StabilityWatch(workbench.document)
