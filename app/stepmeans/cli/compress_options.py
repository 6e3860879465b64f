"""The options that only `compress` has."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from stepmeans.analysis.model_points.assessment import Assessment, check_tolerance
from stepmeans.analysis.model_points.points import settings_of
from stepmeans.analysis.recipe.columns import resolve
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.cli.outputs import check_distinct
from stepmeans.cli.recipe_building import split_names
from stepmeans.cli.recipe_options import Names
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Table
from stepmeans.files.export.model_points import export_map, export_points
from stepmeans.files.write.atomic import replacing
from stepmeans.files.write.tables import check_table_target


def _option(name: str, metavar: str, description: str, panel: str = "Model points") -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel=panel)


@dataclass(frozen=True)
class PointOptions:
    totals: Annotated[Names, _option("--totals", "A,B", "The columns to reproduce. Default: the features.")] = None
    segments: Annotated[Names, _option("--segment", "A,B", "Columns whose values must not mix. Repeatable.")] = None
    checks: Annotated[
        list[Path] | None, _option("--check", "FILE", "Another table to test the totals on, by --key. Repeatable.")
    ] = None
    tolerance: Annotated[str | None, _option("--tolerance", "P%", "The error to accept. Default 1%.")] = None
    factors: Annotated[
        Literal["calibrated", "counts"] | None, _option("--factors", "KIND", "calibrated (default) or counts.")
    ] = None
    pick: Annotated[
        Literal["balanced", "nearest"] | None,
        _option("--pick", "KIND", "Each cluster's row: balanced (default), or nearest to the centroid."),
    ] = None

    def added_to(self, recipe: Recipe, table: Table) -> Recipe:
        """Options that are given overrule those of `--recipe`."""

        def names(texts: Names) -> tuple[str, ...] | None:
            found = (resolve(table, recipe.ratios, n) for text in texts or () for n in split_names(text, table))
            return None if texts is None else tuple(dict.fromkeys(found))

        changes = {
            "totals": names(self.totals),
            "segments": names(self.segments),
            "checks": (self.checks and tuple(dict.fromkeys(str(path.absolute()) for path in self.checks))) or None,
            "tolerance": None if self.tolerance is None else _share(self.tolerance),
            "calibrate": self.factors and self.factors == "calibrated",
            "nearest": self.pick and self.pick == "nearest",
        }
        settings = settings_of(recipe).but(**{name: value for name, value in changes.items() if value is not None})
        if self.totals and not settings.calibrate:
            raise Refusal("Plain counts reproduce no chosen totals. Drop --totals, or use --factors calibrated.")
        check_tolerance(settings.tolerance)
        return recipe.with_notes(model_points=settings)


@dataclass(frozen=True)
class PointOutputs:
    points: Annotated[Path | None, _option("--out", "FILE", "The chosen rows, plus scale_factor.", "Output")] = None
    rows_from: Annotated[
        Path | None, _option("--rows-from", "FILE", "Take the rows of --out from this table, by --key.", "Output")
    ] = None
    policy_map: Annotated[Path | None, _option("--map", "FILE", "Each policy's model point.", "Output")] = None

    def check(self, inputs: Sequence[Path | None], others: Sequence[Path], table: Table) -> None:
        """Refuse before any long work is done or any file is written."""
        if self.rows_from and not self.points:
            raise Refusal("--rows-from says where the rows of --out come from. Add --out FILE.")
        check_distinct([path for path in (self.points, self.policy_map, *others) if path])
        for path, rows in (self.points, 0), (self.policy_map, table.row_count):
            if path:
                check_table_target(path, inputs, rows)

    def write(self, assessment: Assessment, verbatim: bool, progress: Progress) -> list[str]:
        """Return notes."""
        points, key, notes = assessment.points, assessment.key, list[str]()
        with ExitStack() as stack:  # The points take their name only once the map is written too.
            if self.points:
                path = stack.enter_context(replacing(self.points))
                notes += export_points(points, key, path, source=self.rows_from, verbatim=verbatim, progress=progress)
            if self.policy_map:
                notes += export_map(points, key, self.policy_map, verbatim=verbatim, progress=progress)
        return notes


def _share(text: str) -> float:
    """The percent sign is required: a bare 0.5 could be half a percent or fifty."""
    number, sign, rest = text.strip().partition("%")
    try:
        if sign and not rest:
            return float(number) / 100
    except ValueError:
        pass
    raise Refusal(f"“{text}” is not a percentage. Write it with a decimal point and its sign: --tolerance 0.5%")
