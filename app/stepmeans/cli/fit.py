"""`stepmeans fit`"""

from pathlib import Path
from typing import Annotated

import typer

from stepmeans.analysis.results.explanation import explain
from stepmeans.analysis.results.summary import summarize, summarize_explanation, summarize_steps
from stepmeans.cli import fit_text
from stepmeans.cli.import_options import with_import_options
from stepmeans.cli.option_groups import option_group
from stepmeans.cli.outputs import Outputs
from stepmeans.cli.reading import read_data
from stepmeans.cli.readings import Readings
from stepmeans.cli.recipe_building import build_recipe, fit_as_asked
from stepmeans.cli.recipe_options import RecipeOptions
from stepmeans.cli.terminal import JsonFlag, print_json, print_notes, progress_line
from stepmeans.data.import_choices import ImportChoices


@with_import_options
@option_group("outputs", Outputs)
@option_group("readings", Readings)
@option_group("options", RecipeOptions)
def fit(
    data: Annotated[Path, typer.Argument(help="A CSV, TSV, Excel or Parquet file.")],
    as_json: JsonFlag = False,
    steps: Annotated[bool, typer.Option("--steps", help="Add every step to the summary.")] = False,
    row: Annotated[
        int | None, typer.Option("--explain", metavar="ROW", help="Add the working for this data row, from 1.")
    ] = None,
    *,
    options: RecipeOptions,
    readings: Readings,
    outputs: Outputs,
    choices: ImportChoices,
) -> None:
    """Cluster a table."""
    outputs.check([data, options.centroids, options.project])
    with progress_line() as progress:
        table = read_data(data, choices, options.project, progress)
        result = fit_as_asked(options, table, build_recipe(options, table), progress)
        why = None if row is None else explain(result, row - 1)
        findings = readings.find(result, progress)
        notes = result.notes + findings.notes + outputs.write(result, progress)

    if as_json:
        summary = summarize(result) | findings.summary | {"notes": notes}
        if steps:
            summary["steps"] = summarize_steps(result)
        if why:
            summary["explanation"] = summarize_explanation(why)
        print_json(summary)
        return
    fit_text.print_fit(result)
    findings.print()
    if steps:
        fit_text.print_steps(result)
    if why:
        fit_text.print_explanation(result, why)
    print_notes(notes)
