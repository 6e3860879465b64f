"""`stepmeans apply`"""

from pathlib import Path
from typing import Annotated

import typer

from stepmeans.analysis.fit.applying import Applied, apply_rule, share_change
from stepmeans.cli.import_options import with_import_options
from stepmeans.cli.option_groups import option_group
from stepmeans.cli.outputs import LabelOutputs
from stepmeans.cli.terminal import JsonFlag, print_json, print_notes, print_table, progress_line
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.words import count, percent
from stepmeans.files.project.project import project_rule, read_for, read_project
from stepmeans.files.write.tables import check_table_target


@with_import_options
@option_group("outputs", LabelOutputs)
def apply(
    project_path: Annotated[Path, typer.Argument(metavar="PROJECT", help="A project that holds a fit.")],
    data: Annotated[Path, typer.Argument(help="A table with the same columns, in any order.")],
    as_json: JsonFlag = False,
    key: Annotated[str | None, typer.Option("--key", metavar="COLUMN", help="The column that names a row.")] = None,
    *,
    outputs: LabelOutputs,
    choices: ImportChoices,
) -> None:
    """Label new rows with a saved fit. Nothing is refitted."""
    project = read_project(project_path)
    rule = project_rule(project)
    if outputs.out:
        check_table_target(outputs.out, [project_path, data, Path(project.data.path) if project.data.path else None])
    with progress_line() as progress:
        applied = apply_rule(rule, read_for(project, data, choices, progress), progress)
        written = outputs.write_labels(applied.labeling, key or project.analysis.recipe.notes.key, progress)

    notes, labeling = [*applied.notes, *written], applied.labeling
    if not as_json:
        _print_shares(applied)
        print_notes(notes)
        return
    print_json(
        {
            "rows_read": labeling.table.data_row_count,
            "rows_used": len(labeling.rows),
            "sizes": applied.sizes.tolist(),
            "shares": applied.shares.tolist(),
            "fitted_shares": applied.fitted_shares.tolist(),
            "farther": applied.farther_by_cluster.tolist(),
            "left_out": {str(reason): rows for reason, rows in labeling.status.left_out().items()},
            "unseen": applied.unseen,
            "notes": notes,
        }
    )


def _print_shares(applied: Applied) -> None:
    labeling = applied.labeling
    print(f"{len(labeling.rows):,} of {count(labeling.table.data_row_count, 'row')} labeled.\n")
    figures = zip(applied.sizes, applied.shares, applied.fitted_shares, applied.farther_by_cluster, strict=True)
    print_table(
        ["Cluster", "Rows", "Share", "Fitted share", "Change", "Farther out"],
        [
            [
                applied.rule.cluster_title(cluster),
                f"{size:,}",
                percent(new),
                percent(old),
                share_change(new - old),
                f"{far:,}",
            ]
            for cluster, (size, new, old, far) in enumerate(figures)
        ],
    )
