"""The Model points tab, and its entries in the menus."""

from PySide6.QtWidgets import QWidget

from stepmeans.views.commands.model_points import PointActions
from stepmeans.views.shell.workbench import Workbench

TITLE = "Model points"


def install(workbench: Workbench) -> None:
    actions = PointActions(workbench, lambda: workbench.go_to_tab(TITLE))

    def build() -> QWidget:
        from stepmeans.views.panels.model_points.tab import ModelPointsTab

        return ModelPointsTab(workbench, actions)

    workbench.add_tab(TITLE, build, used_by=lambda recipe: recipe.notes.model_points is not None)
