"""`stepmeans compress`"""

from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from stepmeans.analysis.fit.fit import data_notes
from stepmeans.analysis.fit.preparation import prepare_rows
from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.model_points.choosing import choose_points
from stepmeans.analysis.model_points.points import settings_of
from stepmeans.analysis.model_points.saved import model_points
from stepmeans.analysis.model_points.summary import summarize_points
from stepmeans.analysis.model_points.totals import tabulate
from stepmeans.analysis.recipe.columns import key_of
from stepmeans.cli.compress_options import PointOptions, PointOutputs
from stepmeans.cli.import_options import with_import_options
from stepmeans.cli.option_groups import option_group
from stepmeans.cli.outputs import Outputs
from stepmeans.cli.reading import read_data
from stepmeans.cli.recipe_building import build_recipe, fit_as_asked
from stepmeans.cli.recipe_options import RecipeOptions
from stepmeans.cli.terminal import JsonFlag, print_json, print_notes, print_table, printable, progress_line
from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.keys import match_rows
from stepmeans.files.export.model_points import assess_points, read_beside


@with_import_options
@option_group("outputs", Outputs, leave_out=("out", "key_only", "scores", "centroids_out", "sql", "sql_dialect"))
@option_group("files", PointOutputs)
@option_group("options", RecipeOptions, leave_out=("holdout",))
@option_group("wanted", PointOptions)
def compress(
    data: Annotated[Path, typer.Argument(help="A CSV, TSV, Excel or Parquet file, with a row for each policy.")],
    as_json: JsonFlag = False,
    *,
    wanted: PointOptions,
    options: RecipeOptions,
    files: PointOutputs,
    outputs: Outputs,
    choices: ImportChoices,
) -> None:
    """Pick model points, and test whether the totals hold."""
    if options.k is None and not (options.project or options.centroids or options.assignment):
        raise Refusal("Give the number of model points, such as -k 1000.")
    with progress_line() as progress:
        table = read_data(data, choices, options.project, progress)
        recipe = wanted.added_to(build_recipe(options, table), table)
        checks = list(map(Path, settings_of(recipe).checks))
        inputs = [data, options.centroids, options.project, files.rows_from, *checks]
        outputs.check(inputs)
        files.check(inputs, outputs.paths, table)
        read = cache(read_beside)
        for path in checks:  # A file that cannot be matched is refused before the long work.
            match_rows(table, read(path, table, progress), key_of(table, recipe))

        # Segments are clustered on their own, so the fit of the whole is made only if something shows it.
        if settings_of(recipe).segments and not (outputs.paths or recipe.start.is_given):
            prepared = prepare_rows(table, recipe, progress)
            fit, notes = None, data_notes(prepared, recipe)
            points, _ = choose_points(prepared, recipe, None, progress)
        else:
            fit = outputs.described(fit_as_asked(options, table, recipe, progress))
            points, notes = model_points(fit, progress), fit.notes
        assessment = assess_points(points, progress, read)
        if problem := next((totals.problem for totals in assessment.tables if totals.problem), ""):
            raise Refusal(problem)

        if fit is None:
            written = files.write(assessment, outputs.verbatim, progress)
        else:
            with outputs.writing(fit, progress) as written:
                written += files.write(assessment, outputs.verbatim, progress)

    notes = [*assessment.warnings, *assessment.notes, *notes, *written]
    if as_json:
        print_json(summarize_points(assessment) | {"notes": notes})
    else:
        _print_assessment(assessment)
        print_notes(notes)


def _print_assessment(assessment: Assessment) -> None:
    print(f"{assessment.headline}.\n{assessment.method}\n")
    if assessment.points.settings.segments:
        print_table(["Segment", "Rows", "Points"], [[n, f"{r:,}", f"{k:,}"] for n, r, k in assessment.segment_lines()])
    for table in assessment.tables:
        header, rows = tabulate(table.lines, assessment.tolerance)
        print_table([table.name, *header[1:]], rows)
    print(printable(assessment.verdict))
