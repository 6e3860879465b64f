"""Model points: speed beside scikit-learn, a large portfolio as a whole process, and errors on unseen stresses."""

import json
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.model_points.saved import model_points
from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.recipe import ModelPointSettings
from stepmeans.files.export.model_points import assess
from stepmeans.files.project.sources import Sources
from stepmeans.files.read.tables import read_table
from tests.benchmarks.timing import Result, best_time, public_data


def term_portfolio(rows, lapses=1.0):
    """Present values of synthetic term policies, projected year by year. The policies are always the same."""
    random = np.random.default_rng(0)
    term, entry = random.choice([10, 15, 20, 30], rows), random.integers(20, 60, rows)
    duration, cover = random.integers(term), random.lognormal(12, 0.7, rows)
    premium = 30 + 1.4 * cover * (0.0003 + 0.00002 * 1.1 ** (entry + term / 2))
    in_force, annuity, claims = np.ones(rows), np.zeros(rows), np.zeros(rows)
    for year in range(30):
        in_force *= duration + year < term
        deaths = 0.0003 + 0.00002 * 1.1 ** (entry + duration + year)
        annuity += in_force
        claims += in_force * deaths * cover
        in_force *= (1 - deaths) * (1 - lapses * np.maximum(0.03, 0.12 - 0.015 * (duration + year))) / 1.03
    costs = {"claims": claims, "expenses": 50 * annuity, "commissions": 0.6 * premium * (duration == 0)}
    values = {"premiums": premium * annuity, **costs, "net": premium * annuity - sum(costs.values())}
    return pd.DataFrame({"policy_id": np.arange(1, rows + 1), **values}).round(2)


def beside_scikit_learn(path, k):
    table, frame = read_table(path), pd.read_csv(path, index_col=0)

    def peer():
        z = ((frame - frame.mean()) / frame.std()).to_numpy()
        model = KMeans(k, n_init=10, random_state=0).fit(z)
        return pairwise_distances_argmin(model.cluster_centers_, z), np.bincount(model.labels_)

    seconds, _ = best_time(lambda: assess(make_fit(table, default_recipe(table).but(k=k)), Sources(table).read), 4)
    work = f"lifelib, 10,000 policies to {k:,} points"
    return Result(work, seconds, "scikit-learn, 10 restarts", best_time(peer, 2)[0], "ours with calibration and totals")


def stress_errors(paths, k, seeds):
    """The points are chosen on the first file alone."""
    table, net = read_table(paths[0]), [pd.read_csv(path).pv_net_cf.to_numpy() for path in paths]
    methods = {
        "default": ModelPointSettings(),
        "nearest rows": ModelPointSettings(nearest=True),
        "nearest rows and plain counts": ModelPointSettings(calibrate=False, nearest=True),
    }
    worst = {name: [] for name in methods}
    for seed in seeds:
        fit = make_fit(table, default_recipe(table).but(k=k, seed=seed))
        for name, settings in methods.items():
            points = model_points(replace(fit, recipe=fit.recipe.but(model_points=settings)))
            worst[name].append(max(abs(points.factors @ flows[points.rows] / flows.sum() - 1) for flows in net))
    remark = "; ".join(f"{name} {np.median(errors):.2%} ({max(errors):.2%})" for name, errors in worst.items())
    work = f"lifelib, k = {k:,}: worst error in net cash flow, median (highest) of {len(seeds)} seeds"
    return Result(work, None, remark=remark)


def whole_process(folder, rows, k):
    term_portfolio(rows).to_csv(folder / "base.csv", index=False)
    term_portfolio(rows, lapses=1.4).to_csv(folder / "stress.csv", index=False)
    options = f"compress base.csv -k {k} --check stress.csv --out points.csv --map map.csv --json".split()
    with (folder / "summary.json").open("w") as summary:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, Path(__file__).parents[2] / "main.py", *options], cwd=folder, stdout=summary
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - start
    checked = json.loads((folder / "summary.json").read_text())["checks"][0]["totals"]
    worst = max(abs(total["relative_error"]) for total in checked)
    work = f"{rows:,} synthetic policies to {k:,} points, CSV to CSV, with one check"
    return Result(work, seconds, remark=f"peak memory {peak / 1e6:.0f} MB; worst error under the stress {worst:.2%}")


def measure():
    paths = [public_data(f"life/{name}.csv") for name in ("pv", "pv_lapse50", "pv_mort15")]
    if all(paths):
        yield from (beside_scikit_learn(paths[0], k) for k in (1_000, 100))
        yield stress_errors(paths, 1_000, range(200, 301))
        yield stress_errors(paths, 100, range(200, 301))
    with tempfile.TemporaryDirectory() as folder:
        yield whole_process(Path(folder), 500_000, 2_000)
