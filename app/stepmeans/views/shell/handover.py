"""Handing the work over: projects, new data, reports, SQL and pictures."""

from PySide6.QtWidgets import QWidget

from stepmeans.views.commands.documents import Documents
from stepmeans.views.commands.plot_menu import PlotMenu
from stepmeans.views.commands.project_opening import ProjectOpening
from stepmeans.views.commands.recent_menu import RecentMenu
from stepmeans.views.commands.recovery_offer import RecoveryOffer
from stepmeans.views.commands.saving import Saving
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.panel import Pages

_TAB, _FILE, _HOLDOUT = "New data", "Another file", "Holdout"


def install(workbench: Workbench) -> None:
    saving = Saving(workbench)
    RecentMenu(workbench, saving)
    RecoveryOffer(workbench, saving, ProjectOpening(workbench, saving))
    Documents(workbench, saving)
    PlotMenu(workbench)

    def build() -> Pages:
        from stepmeans.views.panels.validate.holdout_page import HoldoutPage
        from stepmeans.views.panels.validate.new_rows_page import NewRowsPage

        return Pages({_FILE: NewRowsPage(workbench), _HOLDOUT: HoldoutPage(workbench)})

    def show(title: str) -> QWidget:
        pages = workbench.go_to_tab(_TAB)
        assert isinstance(pages, Pages)
        pages.show_page(title)
        return pages.page(title)

    workbench.add_tab(_TAB, build, used_by=lambda recipe: recipe.holdout)
    workbench.add_action("File/reuse", "Apply to another &file…", lambda: show(_FILE).choose())  # type: ignore[attr-defined]
    workbench.add_action("Run/tasks", "Test on a &holdout", lambda: show(_HOLDOUT))
