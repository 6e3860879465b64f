"""The Choose k tab."""

from PySide6.QtWidgets import QWidget

from stepmeans.views.shell.workbench import Workbench


def install(workbench: Workbench) -> None:
    def build() -> QWidget:
        from stepmeans.views.panels.validate.choose_k import ChooseKTab

        return ChooseKTab(workbench.document)

    workbench.add_tab("Choose k", build)
    workbench.add_action(
        "Run/tasks",
        "Score a range of &k",
        lambda: workbench.go_to_tab("Choose k").score(),  # type: ignore[attr-defined]
        "Ctrl+K",
        needs="table",
    )
