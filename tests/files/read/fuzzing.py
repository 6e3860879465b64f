"""Try damaged inputs in a process of their own, where an abort or a hang can be seen from outside.

`python -m tests.files.read.fuzzing FOLDER FIRST STOP` prints each seed as it starts, and the outcome as it ends.
"""

import faulthandler
import json
import sys
import traceback
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import psutil

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.recipe import ModelPointSettings
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET
from stepmeans.files.export.audit.workbook import audit_workbook
from stepmeans.files.export.labels import export_labels
from stepmeans.files.export.sql.expression import sql_expression
from stepmeans.files.project import file_format
from stepmeans.files.project.project import Work, open_project, project_rule, read_for, read_project, save_project
from stepmeans.files.read.preview import Previewer
from stepmeans.files.read.tables import read_pasted, read_table
from stepmeans.library.keywords import Questions
from stepmeans.library.summaries import fit_summary
from tests.files.read import damage
from tests.portfolios import portfolio, varied_recipe
from tests.tables import fit_table

KINDS = ("csv", "gz", "text", "xlsx", "xls", "ods", "parquet", "zipped", "r", "labeled", "project")
MOST_MEMORY = 2**31
MOST_SECONDS = 200
"""For one input, which may be the one that has the kernels compiled."""


def try_table(kind, random, folder):
    content, choices, path = getattr(damage, kind)(random), damage.choices(random), folder / f"table.{kind}"
    if kind == "text":
        Previewer(content).preview(choices, QUIET)
        table = read_pasted(content, choices)
    else:
        path.write_bytes(content)
        Previewer(path).preview(choices, QUIET)
        table = read_table(path, choices)
    recipe = default_recipe(table).but(k=random.choice([1, 2, 3]), restarts=1)
    if random.random() < 0.3:
        recipe = recipe.with_feature(random.choice(table.names), enabled=True)
    fit = fit_table(table, recipe.but(scale=random.choice(["zscore", "zscore", "range", "robust", "none"])))
    hand_over(fit, random, folder)
    save_project(folder / "saved.stepmeans", Work.of(fit))
    try:
        reopened = open_project(read_project(folder / "saved.stepmeans")).fit
    except Refusal as refusal:
        raise AssertionError(f"What was saved does not open: {refusal}") from refusal
    assert reopened.run.labels.tolist() == fit.run.labels.tolist()


@cache
def sound_project(folder, seed):
    recipe = varied_recipe(seed, k=3).but(model_points=ModelPointSettings() if seed % 2 else None)
    table = portfolio(folder / f"portfolio {seed}.csv", seed)
    work = Work.of(fit_table(table, recipe), None if seed % 3 else fit_table(table, varied_recipe(seed + 1)))
    save_project(folder / "sound.stepmeans", work)
    return (folder / "sound.stepmeans").read_bytes()


def try_project(random, folder):
    seed, path = random.randrange(6), folder / "damaged.stepmeans"
    content = sound_project(folder, seed)
    if random.random() < 0.1:
        path.write_bytes(damage.scrambled(random, content))
    else:
        body = json.loads(content)
        damage.change_values(random, body)
        # With a checksum that fits, the damage reaches the code behind it.
        path.write_text(json.dumps(body | {"checksum": file_format._checksum(body)}))
    project = read_project(path)
    with suppress(Refusal):
        applied = apply_rule(project_rule(project), read_for(project, folder / f"portfolio {seed}.csv"))
        export_labels(applied.labeling, folder / "applied.csv", scores=True)
    work = open_project(project)
    save_project(folder / "saved.stepmeans", work)
    if work.fit:
        hand_over(work.fit, random, folder)
    fit_table(work.sources.table, work.recipe)


def hand_over(fit, random, folder):
    fit_summary(fit, Questions(), QUIET)
    with suppress(Refusal):
        match random.choice([".csv", ".tsv", ".xlsx", ".parquet", "sql", "audit"]):
            case "sql":
                sql_expression(fit).encode()
            case "audit":
                audit_workbook(fit)
            case suffix:
                export_labels(fit.labeling(), folder / f"labels{suffix}", scores=True)


def outcome(seed, folder):
    kind, random = KINDS[seed % len(KINDS)], Random(seed)
    try:
        try_project(random, folder) if kind == "project" else try_table(kind, random, folder)
    except Refusal:
        return "refused"
    except BaseException as error:  # A panic in Rust is no Exception.
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        return f"{Path(ours[-1].filename).name}:{ours[-1].lineno} {error!a:.300}"
    return "done"


def peak_memory():
    """Linux only. `getrusage` would count the peak of the process that started this one."""
    if sys.platform != "linux":
        return 0
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def main(folder, first, stop):
    warnings.simplefilter("error", RuntimeWarning)  # An overflow is a wrong number in the making.
    if sys.platform == "linux":
        psutil.Process().rlimit(psutil.RLIMIT_DATA, (4 * MOST_MEMORY,) * 2)
    for seed in range(first, stop):
        print(seed, end=" ", flush=True)
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
        result = outcome(seed, folder)
        if peak_memory() > MOST_MEMORY:
            sys.exit("It took too much memory.")
        print(result, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
