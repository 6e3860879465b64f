"""`stepmeans choose-k`"""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from stepmeans.analysis.fit.fit import data_notes
from stepmeans.analysis.fit.preparation import prepare_rows
from stepmeans.analysis.results.choosing_k import check_range, score_range, suggest
from stepmeans.analysis.results.score_table import CRITERIA
from stepmeans.cli.import_options import with_import_options
from stepmeans.cli.option_groups import option_group
from stepmeans.cli.reading import read_data
from stepmeans.cli.recipe_building import build_recipe
from stepmeans.cli.recipe_options import RecipeOptions
from stepmeans.cli.terminal import JsonFlag, print_json, print_notes, print_table, progress_line
from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.write.tables import check_table_target, write_figures


@with_import_options
@option_group("options", RecipeOptions, leave_out=("k", "centroids", "assignment", "restart", "names", "measures"))
def choose_k(
    data: Annotated[Path, typer.Argument(help="A CSV, TSV, Excel or Parquet file.")],
    span: Annotated[str, typer.Option("--range", metavar="LOW-HIGH", help="The values of k to score.")] = "2-10",
    step: Annotated[int, typer.Option("--step", metavar="N", min=1, help="Score every Nth k.")] = 1,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out the gap statistic and stability.")] = False,
    out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help="The scores, a row for each k.")] = None,
    as_json: JsonFlag = False,
    *,
    options: RecipeOptions,
    choices: ImportChoices,
) -> None:
    """Score a range of k, and suggest one."""
    ks = _parse_range(span, step)
    if out:
        check_table_target(out, [data, options.project])
    with progress_line() as progress:
        table = read_data(data, choices, options.project, progress)
        recipe = build_recipe(options, table, needs_k=False)
        prepared = prepare_rows(table, recipe, progress)
        *_, scoring = score_range(table, recipe, ks, progress, prepared, resample=not quick)
    suggestion = suggest(scoring)
    notes = [*data_notes(prepared, recipe), *scoring.notes]
    scores = [asdict(score) for score in scoring.scores]
    if out:
        columns = {name: np.array([score[name] for score in scores]) for name in scores[0]}
        notes += write_figures(out, table, columns)

    if as_json:
        summary = {"rows_read": table.data_row_count, "rows_used": len(prepared.rows)}
        found = {"features": prepared.space.names, "scores": scores, "suggestion": asdict(suggestion), "notes": notes}
        print_json(summary | found)
        return
    shown = [criterion for criterion in CRITERIA if not (quick and criterion.resampled)]
    print_table(
        ["k", *(criterion.title for criterion in shown)],
        [[str(score.k), *(criterion.text(score, scoring) for criterion in shown)] for score in scoring.scores],
    )
    print(f"{suggestion.headline}. {suggestion.reason}\n")
    print_notes(notes)


def _parse_range(text: str, step: int) -> range:
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:-|–|:|\.\.|to)\s*(\d{1,9})\s*)?", text)
    if not match:
        raise Refusal(f"--range {text} is not a range of k. Write it from low to high, such as --range 2-10.")
    ks = range(int(match[1]), int(match[2] or match[1]) + 1, step)
    check_range(ks)
    return ks
