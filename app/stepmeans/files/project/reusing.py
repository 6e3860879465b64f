"""Using a project's settings, or its fit, on other data. Last quarter's files are never used in place of the new."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from stepmeans.analysis.fit.applying import Applied, apply_rule
from stepmeans.analysis.fit.rule import Rule
from stepmeans.analysis.recipe.carrying import carried_over, following_columns, without_lost_roles
from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import Refusal, UnknownColumn
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.formulas.parsing import FormulaError
from stepmeans.data.inputs import Input
from stepmeans.data.steps.formula import Formula
from stepmeans.data.steps.join import Join
from stepmeans.data.steps.step import Step
from stepmeans.data.table import Table, require_columns
from stepmeans.files.project.file_format import Project
from stepmeans.files.project.project import Work
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import sha256_of


class Relocation:
    """Finds each joined or checked file under its own name beside the new data, and says which file it took."""

    def __init__(self, fitted: Input, saved: Iterable[Input], sources: Sources, progress: Progress) -> None:
        self.notes: list[str] = []
        self.same_data = fitted.sha256 == sources.table.sha256
        self._hashes = {file.path: file.sha256 for file in saved}
        self._old, self._new, self._progress = fitted.path, sources.table, progress

    def join(self, join: Join) -> Join:
        file = join.file
        if (found := self._found(file)) is None:
            raise Refusal(
                f"The settings join {file.name}, and there is no such file beside {self._new.name}. Put it there, or "
                f"name another with --join{'-sum' if join.sums else ''}."
            )
        if not self.same_data:
            old = ", which has not changed since the project was saved" if self._is_unchanged(file, found) else ""
            self.notes.append(f"Took {found.name} from the folder {Path(found.path or '').parent.name}{old}.")
        return join.but(file=found)

    def checks(self, files: Iterable[Input]) -> tuple[Input, ...]:
        kept = []
        for file in files:
            found = self._found(file)
            if self.same_data:
                kept.append(found or file)
            elif found and not self._is_unchanged(file, found):
                kept.append(found)
                self.notes.append(f"Took {found.name} from the folder {Path(found.path or '').parent.name}.")
            else:
                self.notes.append(f"There is no new {file.name} beside {self._new.name}, so that check was not run.")
        return tuple(kept)

    def _found(self, file: Input) -> Input | None:
        if not (file.path and self._new.path) or (self.same_data and str(self._new.path) == self._old):
            return file if self.same_data else None
        if file.path == self._old:  # Another sheet of the same workbook.
            return file.but(name=self._new.path.name, path=str(self._new.path))
        old, folder, old_folder = Path(file.path), self._new.path.parent, Path(self._old or "").parent
        # Scenarios are often files of one name in folders below the data.
        below = [folder / old.relative_to(old_folder)] if old.is_relative_to(old_folder) else []
        places = (place for place in (*below, folder / old.name) if place != self._new.path)
        found = next(filter(os.path.isfile, places), None)
        return file.but(path=str(found)) if found else file if self.same_data else None

    def _is_unchanged(self, file: Input, found: Input) -> bool:
        if file.path not in self._hashes:
            return found.path == file.path
        return sha256_of(Path(found.path or ""), self._progress) == self._hashes[file.path]


def reused_recipe(
    project: Project, sources: Sources, progress: Progress, joins: tuple[Join, ...] | None = None
) -> tuple[Recipe, list[str]]:
    """Return the project's settings for these sources, and notes. `joins` take the place of its own."""
    recipe, fit = project.analysis.recipe, project.analysis.fit
    files = Relocation(project.data, project.inputs, sources, progress)
    recipe = recipe.but(
        joins=tuple(map(files.join, recipe.joins)) if joins is None else joins,
        model_points=recipe.model_points and recipe.model_points.but(checks=files.checks(recipe.checks)),
    )
    if recipe.leave_out and not files.same_data:
        recipe = recipe.but(leave_out="")
        files.notes.append("The rows that were left out by hand were those of the old file, so none is left out here.")
    if fit:  # A formula on which the clusters do not rest need not have its columns here.
        needed = [project.analysis.recipe.steps[place] for place in fit.steps]
        recipe = without_broken_formulas(recipe, sources, progress, needed)
    rows = sources.after(recipe.row_steps, progress)
    if recipe.tariff_steps:
        require_columns([*filter(None, [recipe.by, recipe.exposure, recipe.claims]), *(recipe.location or ())], rows)
    recipe = without_lost_roles(recipe, rows)
    categories = {feature.name: feature.levels is not None for feature in fit.features} if fit else {}
    recipe = carried_over(recipe, sources.after(recipe.steps, progress), categories)
    if not (files.same_data or recipe.start.is_given):
        # A new search finds new clusters. The old names, and the restart that was picked by eye, would only mislead.
        recipe = recipe.but(restart=None, cluster_names=())
    return recipe, files.notes


def without_broken_formulas(recipe: Recipe, sources: Sources, progress: Progress, needed: Collection[Step]) -> Recipe:
    kept: tuple[Formula, ...] = ()
    for formula in recipe.formulas:
        with suppress(*([] if formula in needed else [FormulaError])):
            sources.after((*recipe.joins, *kept, formula), progress)
            kept += (formula,)
    return recipe.but(formulas=kept)


def apply_to(
    rule: Rule, sources: Sources, files: Relocation, progress: Progress, joins: tuple[Join, ...] | None = None
) -> Applied:
    """Return the labels of new rows, joined with the files beside them or else by `joins`."""
    if joins is None:
        joins = tuple(files.join(step) for step in rule.steps if isinstance(step, Join))
    steps = (*joins, *(step for step in rule.steps if not isinstance(step, Join)))
    applied = apply_rule(replace(rule, steps=steps), sources.table, progress, sources.read)
    return replace(applied, notes=(*files.notes, *applied.notes))


def reread_work(table: Table, recipe: Recipe, progress: Progress) -> Work:
    """Return the same file read another way, with the Recipe if its columns are still there, or else the defaults."""
    sources = Sources(table)
    with suppress(UnknownColumn, FormulaError):
        stepped = sources.after(recipe.steps, progress)
        if recipe.enabled and all(stepped.has(feature.name) for feature in recipe.enabled):
            return Work(sources, following_columns(recipe, stepped, switch_on=True))
    return Work(sources, default_recipe(table))
