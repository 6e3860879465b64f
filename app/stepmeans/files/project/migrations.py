"""Turning the plain values of each released project format into those of the next."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import msgspec

from stepmeans.data.import_choices import ImportChoices, as_released
from stepmeans.data.steps.formula import Formula

Plain = dict[str, Any]


def _from_version_1(project: Plain) -> Plain:
    data = project["data"]
    data["choices"] = msgspec.to_builtins(as_released(msgspec.convert(data["choices"], ImportChoices)))
    for analysis in filter(None, (project["analysis"], project.get("baseline"))):
        recipe = analysis["recipe"]
        ratios = recipe.pop("ratios", [])
        recipe |= recipe.pop("notes", {})
        recipe["formulas"] = [{"name": r["name"], "text": Formula.ratio(**r).text} for r in ratios]
        if points := recipe.get("model_points"):
            points["checks"] = [{"name": PurePosixPath(path).name, "path": path} for path in points.get("checks", [])]
        if analysis["fit"]:
            _without_ratios(analysis["fit"], [ratio["name"] for ratio in ratios])
    return project


def _without_ratios(fit: Plain, ratio_names: list[str]) -> None:
    """A fitted feature held its own ratio. That is now a data step, and the columns that it needs are listed apart."""
    sources, used = dict[str, str](), set()
    for feature in fit["features"]:
        ratio, levels = feature.pop("ratio", None), feature.get("levels")
        if not feature["multiplier"]:
            continue
        used.add(feature["name"])
        if ratio:
            sources |= dict.fromkeys((ratio["numerator"], ratio["denominator"]), "number")
        else:
            sources[feature["name"]] = (
                "number" if levels is None else "text" if any(map(str.isalpha, levels)) else "any"
            )
    fit["weight_gaps"] = fit["weight_gaps"] and fit["weight_gaps"]["name"]
    fit["steps"] = [place for place, name in enumerate(ratio_names) if name in (*used, fit["weight_gaps"])]
    fit["sources"] = sources


UPGRADES: dict[int, Callable[[Plain], Plain]] = {1: _from_version_1}
