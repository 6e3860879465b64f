"""--thorough on the sets whose optimum is known, for 10 seeds, beside scikit-learn's 10 restarts."""

import pandas as pd
from sklearn.cluster import KMeans

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.files.read.tables import read_table
from tests.benchmarks.timing import Result, best_time, public_data

SEEDS = range(10)


def compare(path):
    loaded = pd.read_csv(path)
    values, start = loaded[["x", "y"]].to_numpy(float), loaded.groupby("label").mean().to_numpy()
    k = len(start)
    reference = KMeans(k, init=start, n_init=1, tol=0).fit(values).inertia_  # Lloyd, from the generating groups.
    table, recipe = read_table(path), Recipe((Feature("x"), Feature("y")), k, "none", thorough=True)
    make_fit(table, recipe)
    seconds, ours = best_time(lambda: [make_fit(table, recipe.but(seed=s)).run.objective for s in SEEDS], 1)
    peer, theirs = best_time(lambda: [KMeans(k, n_init=10, random_state=s).fit(values).inertia_ for s in SEEDS], 1)

    def outcome(objectives):
        hits = sum(objective <= reference * 1.001 for objective in objectives)
        return f"{hits} of {len(SEEDS)} within 0.1%, worst {max(objectives) / reference - 1:+.3%}"

    name, remark = f"{path.stem}, {len(values):,} rows, k = {k}", f"{outcome(ours)}; scikit-learn {outcome(theirs)}"
    return Result(name, seconds / len(SEEDS), "scikit-learn, 10 restarts", peer / len(SEEDS), remark)


def measure():
    if folder := public_data("known-optimum"):
        results = []
        for path in sorted(folder.glob("*.csv")):
            results.append(compare(path))
            yield results[-1]
        ours, peer = sum(row.seconds for row in results), sum(row.peer_seconds for row in results)
        yield Result("All the sets", ours, "scikit-learn, 10 restarts", peer)
