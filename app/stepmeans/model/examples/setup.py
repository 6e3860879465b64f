"""The sample and the lessons, each with the Recipe that it opens with."""

from dataclasses import replace

from stepmeans.analysis.recipe.editing import edit
from stepmeans.analysis.recipe.parts import Start
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.project.project import Work
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_pasted
from stepmeans.library.study import open_study
from stepmeans.model.examples.lessons import Lesson
from stepmeans.model.examples.samples import Sample


def sample_setup(sample: Sample, progress: Progress) -> Work:
    study = open_study(sample.path, dict(sample.settings), progress, sample.points)
    return Work(study.sources, study.recipe)


def lesson_setup(lesson: Lesson) -> Work:
    table = replace(read_pasted(lesson.table), name=lesson.title, notes=())
    features = tuple(Feature(name, name in lesson.start, lesson.multipliers.get(name, 1.0)) for name in table.names)
    recipe = Recipe(features, k=lesson.k, scale="none", key=table.names[0])
    is_given = all(lesson.start.values())
    return Work(Sources(table), edit(recipe, start=Start("centroids", lesson.start)) if is_given else recipe)
