"""The sample and the lessons, each with the Recipe that it opens with."""

from dataclasses import replace
from pathlib import Path

from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.editing import edit
from stepmeans.analysis.recipe.parts import Measure, Start
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.project.project import Work
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.model.lessons import Lesson


def sample_setup(path: Path, progress: Progress) -> Work:
    """Clustered on what is known when a policy is written; the claims are left to judge the clusters by."""
    table = read_table(path, progress=progress)
    recipe = default_recipe(table).with_feature("density", log=True)
    for name in "exposure", "premium", "claims", "claim_amount":
        recipe = recipe.with_feature(name, enabled=False)
    measures = Measure("claims", "exposure"), Measure("claim_amount", "premium")
    return Work(Sources(table), recipe.but(key="policy_id", measures=measures))


def lesson_setup(lesson: Lesson) -> Work:
    table = replace(read_pasted(lesson.table), name=lesson.title, notes=())
    features = tuple(Feature(name, name in lesson.start, lesson.multipliers.get(name, 1.0)) for name in table.names)
    return Work(
        Sources(table), edit(Recipe(features, scale="none", key=table.names[0]), start=Start("centroids", lesson.start))
    )
