"""The sample and the lessons, each as a Table with the Recipe that it opens with."""

from dataclasses import replace
from pathlib import Path

from stepmeans.analysis.recipe.columns import default_recipe
from stepmeans.analysis.recipe.recipe import Feature, Measure, Recipe
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Table
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.model.lessons import Lesson


def sample_setup(path: Path, progress: Progress) -> tuple[Table, Recipe]:
    """Clustered on what is known when a policy is written; the claims are left to judge the clusters by."""
    table = read_table(path, progress=progress)
    recipe = default_recipe(table).with_feature("density", log=True)
    for name in "exposure", "premium", "claims", "claim_amount":
        recipe = recipe.with_feature(name, enabled=False)
    measures = Measure("claims", "exposure"), Measure("claim_amount", "premium")
    return table, recipe.with_notes(key="policy_id", measures=measures)


def lesson_setup(lesson: Lesson) -> tuple[Table, Recipe]:
    table = replace(read_pasted(lesson.table), name=lesson.title, notes=())
    features = tuple(Feature(name, name in lesson.start, lesson.multipliers.get(name, 1.0)) for name in table.names)
    return table, Recipe(features, scale="none").with_centroids(lesson.start).with_notes(key=table.names[0])
