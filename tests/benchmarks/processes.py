"""Whole processes, from the command to its end, and the default fit."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sklearn.cluster import KMeans

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.files.read.tables import read_table
from tests.benchmarks.portfolio import write_portfolio
from tests.benchmarks.timing import Result, best_time, public_data

ROOT = Path(__file__).parents[2]

SCRIPT = "a pandas and scikit-learn script"
PEER_SCRIPT = """
import sys
import pandas as pd
from sklearn.cluster import KMeans
table = pd.read_csv(sys.argv[1])
z = table.drop(columns="policy_id")
z = (z - z.mean()) / z.std()
model = KMeans(int(sys.argv[2]), n_init=10, random_state=0).fit(z)
table.assign(cluster=model.labels_ + 1, distance=model.transform(z).min(axis=1)).to_csv(sys.argv[3], index=False)
"""

EMPTY_WINDOW = """
import os, time
import pyqtgraph as pg
application, window = pg.mkQApp(), pg.PlotWidget()
window.resize(1280, 720)
window.show()
application.processEvents()
print(time.time(), flush=True)
os._exit(0)
"""

# The moments at which the window is painted, has all its menus and panels, and shows the sample.
OUR_WINDOW = """
import os, time
from stepmeans.views.shell.application import make_application, make_window
application, window = make_application(), make_window()
window.show()
application.processEvents()
print(time.time())
def ready(workbench):
    print(time.time())
    workbench.tabs.show_tab("Map").view.shown.connect(lambda: (print(time.time(), flush=True), os._exit(0)))
    workbench.opening.open_sample()
window.when_ready(ready)
application.exec()
"""


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, check=True, capture_output=True).stdout


def moments(script, repeats, **environment):
    runs = []
    for _ in range(repeats):
        start = time.time()
        runs.append([float(line) - start for line in python("-c", script, **environment).split()])
    return map(min, zip(*runs, strict=True))


def first_fit(folder):
    file, out = write_portfolio(folder / "small.csv", 3_000, 6), folder / "out.csv"

    def from_nothing():
        python("main.py", "fit", file, "-k", 4, "--out", out, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))

    peer, _ = best_time(lambda: python("-c", PEER_SCRIPT, file, 4, out))
    return Result("First fit, nothing compiled, 3,000 × 6", best_time(from_nothing)[0], SCRIPT, peer)


def default_fit(name, table, k):
    seconds, fit = best_time(lambda: make_fit(table, default_recipe(table).with_k(k)), 2)
    peer, model = best_time(lambda: KMeans(k, n_init=10, random_state=0).fit(fit.points.values), 1)
    remark = f"objective {fit.run.objective / model.inertia_ - 1:+.3%}; ours standardizes too, and has no tolerance"
    return Result(f"Default fit, {name}, k = {k}", seconds, "KMeans(n_init=10)", peer, remark)


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        private = {"XDG_CONFIG_HOME": name, "XDG_DATA_HOME": name, "OPENBLAS_NUM_THREADS": "1"}
        [empty] = moments(EMPTY_WINDOW, 5)
        painted, furnished, picture = moments(OUR_WINDOW, 5, **private)
        later = f"every menu after {furnished:.2f} s, the sample's picture after {picture:.2f} s"
        yield Result("Start to the window", painted, "an empty pyqtgraph window", empty, later)
        painted, _, picture = moments(OUR_WINDOW, 1, **private, NUMBA_CACHE_DIR=name)
        yield Result("Very first start to the sample's picture", picture, remark=f"the window after {painted:.2f} s")

        yield first_fit(folder)
        for rows, width, k, repeats in (50, 10, 3, 5), (200, 4_000, 4, 3), (1_000_000, 10, 8, 2):
            file, out = write_portfolio(folder / "table.csv", rows, width), folder / "out.csv"
            ours, _ = best_time(
                lambda t=file, k=k, o=out: python("main.py", "fit", t, "-k", k, "--out", o), repeats + 1
            )
            peer, _ = best_time(lambda t=file, k=k, o=out: python("-c", PEER_SCRIPT, t, k, o), repeats)
            yield Result(f"CSV to labeled CSV, {rows:,} × {width:,}, k = {k}", ours, SCRIPT, peer)
        table = read_table(file)
        for k in 8, 20:
            yield default_fit("1,000,000 × 10", table, k)
    if path := public_data("freMTPL2freq.csv.gz"):
        yield default_fit("freMTPL2freq", read_table(path), 10)
