"""A Project to and from the JSON text of a *.stepmeans file. docs/project-format.md describes it.

Once a version is released, whatever changes its shape needs a new VERSION and an entry in `migrations.UPGRADES`.
"""

import hashlib
import json
import math
from typing import Any

import msgspec

from stepmeans.analysis.fit.saved_fit import SavedFit, inconsistency
from stepmeans.analysis.model_points.points import SavedPoints
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.validation.choosing_k import Scoring
from stepmeans.core.errors import Refusal
from stepmeans.data.inputs import Input
from stepmeans.data.value import Value
from stepmeans.files.project.migrations import UPGRADES
from stepmeans.version import RELEASE

FORMAT = "Stepmeans project"
VERSION = 2


class Analysis(Value, frozen=True):
    recipe: Recipe
    fit: SavedFit | None
    """None where the settings gave no fit when they were saved."""
    model_points: SavedPoints | None = None


class Project(Value, frozen=True):
    data: Input
    analysis: Analysis
    baseline: Analysis | None = None
    inputs: tuple[Input, ...] = ()
    """The joined and checked files, as they were read."""
    scores: Scoring | None = None
    copy_of: str | None = None
    """In a copy for recovery, the path of the project whose unsaved settings it holds."""


def encode(project: Project) -> bytes:
    body = msgspec.to_builtins(project)
    # JSON has no NaN, so a score that does not exist is written as the text "nan".
    body["scores"] = json.loads(json.dumps(body["scores"]), parse_constant=lambda name: str(float(name)))
    head = {"format": FORMAT, "format_version": VERSION, "written_by": RELEASE, "checksum": _checksum(body)}
    # A file name that is not valid Unicode becomes a JSON escape, and comes back as it was.
    return (_laid_out(head | body, "") + "\n").encode(errors="backslashreplace")


def decode(content: bytes, name: str) -> Project:
    def damaged(cause: str) -> Refusal:
        return Refusal(f"{name} is damaged: {cause}. Open an earlier copy, or fit the data again.")

    try:
        body = json.loads(content, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError):
        if FORMAT.encode() in content[:200]:
            raise damaged("it is cut short, or is no longer valid JSON") from None
        body = None
    if not isinstance(body, dict) or body.pop("format", None) != FORMAT:
        raise Refusal(f"{name} is not a Stepmeans project, or is damaged. Choose a file that Stepmeans saved.")
    version, checksum = body.pop("format_version", None), body.pop("checksum", None)
    body.pop("written_by", None)
    if type(version) is not int or version < 1:
        raise damaged("it has no format version")
    if version > VERSION:
        raise Refusal(
            f"{name} was saved by a newer Stepmeans, in format version {version}. "
            f"This one reads up to version {VERSION}: update Stepmeans to open it."
        )
    intact = checksum == _checksum(body)
    try:
        for older in range(version, VERSION):
            body = UPGRADES[older](body)
        scores = msgspec.convert(body.pop("scores", None), Scoring | None, strict=False)
        project = msgspec.convert(body, Project).but(scores=scores)
    except (msgspec.ValidationError, UnicodeError, LookupError, TypeError, AttributeError) as error:
        raise damaged(f"a part is missing or wrong ({error})") from None
    if not intact:
        raise damaged("its fitted numbers have changed since it was saved")
    for analysis in filter(None, (project.analysis, project.baseline)):
        if analysis.fit and (cause := inconsistency(analysis.recipe, analysis.fit)):
            raise damaged(cause)
    return project


def _checksum(body: dict[str, Any]) -> str:
    """Of the fitted numbers alone, whatever the layout, so that a path or a name can be mended by hand."""
    parts = [part for part in map(body.get, ("analysis", "baseline")) if isinstance(part, dict)]
    fits = [[part.get("fit"), part.get("model_points")] for part in parts]
    plain = json.loads(json.dumps(fits), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _laid_out(value: Any, margin: str) -> str:
    """Indented, but with each list of numbers on one line, so that a centroid reads as a row."""
    inner = margin + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{_laid_out(key, '')}: {_laid_out(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    if isinstance(value, list | tuple) and value and not isinstance(value[0], int | float):
        return "[\n" + ",\n".join(inner + _laid_out(item, inner) for item in value) + f"\n{margin}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
