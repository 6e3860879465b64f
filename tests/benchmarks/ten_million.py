"""Ten million rows beside one million, each in a process of its own so that its peak memory shows."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.portfolio import write_portfolio
from tests.benchmarks.timing import Result, best_time


def work_on(path):
    from stepmeans.analysis.fit.fitting import make_fit
    from stepmeans.analysis.fit.frame import make_frame
    from stepmeans.analysis.fit.projection import make_projection
    from stepmeans.analysis.recipe.defaults import default_recipe
    from stepmeans.core.lloyd.algorithm import run_lloyd
    from stepmeans.files.export.labels import export_labels
    from stepmeans.files.read.tables import read_table
    from stepmeans.plots.maps.map_picture import Viewport, make_picture

    times = {}
    times["Open"], table = best_time(lambda: read_table(path), 1)
    times["Default fit at k = 8"], fit = best_time(lambda: make_fit(table, default_recipe(table).with_k(8)), 1)
    # The same groups underlie both tables, so one start gives like runs.
    start = np.random.default_rng(0).normal(size=fit.run.centroids.shape)
    seconds, run = best_time(lambda: run_lloyd(fit.points, start, max_iterations=40), 2)
    times["Lloyd, per iteration"] = seconds / run.iterations
    viewport = Viewport((600, 450), 1.0)
    picture = make_picture(make_frame(fit), make_projection(fit), viewport)
    times["Step"], _ = best_time(lambda: make_picture(make_frame(fit, 4), picture.projection, viewport, picture))
    times["Export"], _ = best_time(lambda: export_labels(fit.labeling(), path.with_name("out.csv")), 1)
    print(json.dumps([times, peak_memory()]))


def peak_memory():
    status = Path("/proc/self/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 if status.exists() else float("nan")


def in_the_window(path):
    from tests.benchmarks.stalls import longest_stall, wiggle
    from tests.benchmarks.timed_window import open_with_k, timed_window
    from tests.benchmarks.window import drag, to_repaint

    with timed_window() as driver:
        playback = driver.playback
        opening = longest_stall(driver, lambda: open_with_k(driver, path))
        yield Result("In the window: step", to_repaint(driver, lambda repeat: playback.go(2 * repeat)))
        playback.go(playback.last)
        exporting = longest_stall(driver, lambda: driver.workbench.exporting.write_labels(driver.folder / "out.csv"))
        peak = peak_memory()
        yield Result("In the window: slider move to repaint", drag(driver))
        stall = max(opening, exporting, longest_stall(driver, lambda: wiggle(driver)))
        memory = f"peak memory {peak / 1e9:.2f} GB; {peak_memory() / 1e9:.2f} GB after dragging and refitting"
        yield Result("In the window: longest stall", stall, remark=memory)


def measure():
    with tempfile.TemporaryDirectory() as name:
        outcomes = []
        for rows in 1_000_000, 10_000_000:
            path = write_portfolio(Path(name, "table.csv"), rows)
            runs = [json.loads(subprocess.check_output([sys.executable, "-m", __name__, path])) for _ in range(3)]
            times, peaks = zip(*runs, strict=True)
            outcomes.append(({work: min(run[work] for run in times) for work in times[0]}, max(peaks)))
        (small, small_peak), (large, large_peak) = outcomes
        for work, seconds in large.items():
            yield Result(f"{work}, 10,000,000 × 10", seconds, remark=f"{seconds / small[work]:.1f} times a million's")
        yield Result(
            "Peak memory", None, remark=f"{large_peak / 1e9:.2f} GB; a million rows take {small_peak / 1e9:.2f} GB"
        )
        yield from in_the_window(path)


if __name__ == "__main__":
    work_on(Path(sys.argv[1]))
