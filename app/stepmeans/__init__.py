"""Stepmeans: exact k-means clustering for actuaries, one step at a time.

    result = stepmeans.fit("policies.csv", k=5, features=["age", "value"], weight="exposure")
    result.labels, result.centroids

Each name is imported when it is first used, so the window can open before the numerical libraries have loaded.
"""

import importlib
from typing import TYPE_CHECKING, Any

from stepmeans.version import RELEASE

if TYPE_CHECKING:
    from stepmeans.core.errors import Canceled, InvalidSetting, Refusal, TooLarge, UnknownColumn
    from stepmeans.core.lloyd.algorithm import run_lloyd as lloyd
    from stepmeans.core.runtime.progress import Progress
    from stepmeans.library.functions import choose_k, compress, fit, load
    from stepmeans.library.results import Result
    from stepmeans.window import show

__version__ = RELEASE
__all__ = [
    "Canceled",
    "InvalidSetting",
    "Progress",
    "Refusal",
    "Result",
    "TooLarge",
    "UnknownColumn",
    "choose_k",
    "compress",
    "fit",
    "lloyd",
    "load",
    "show",
]

_MODULES = {
    **dict.fromkeys(("Canceled", "InvalidSetting", "Refusal", "TooLarge", "UnknownColumn"), "core.errors"),
    **dict.fromkeys(("choose_k", "compress", "fit", "load"), "library.functions"),
    "Progress": "core.runtime.progress",
    "Result": "library.results",
    "lloyd": "core.lloyd.algorithm",
    "show": "window",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'stepmeans' has no attribute '{name}'")
    return getattr(importlib.import_module(f"stepmeans.{_MODULES[name]}"), "run_lloyd" if name == "lloyd" else name)


def __dir__() -> list[str]:
    return __all__
