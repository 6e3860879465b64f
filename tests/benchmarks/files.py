"""Reading and exporting tables, against pandas, and how both grow with the rows."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from stepmeans.files.read.tables import read_table
from stepmeans.files.write.tables import write_table
from tests.benchmarks.timing import Result, best_time

ROWS = 1_000_000

_PEAK_MEMORY = """
import sys, threading, time, psutil
from pathlib import Path
from stepmeans.files.read.tables import read_table
process = psutil.Process()
before = peak = process.memory_info().rss
reading = threading.Thread(target=read_table, args=[Path(sys.argv[1])])
reading.start()
while reading.is_alive():
    peak = max(peak, process.memory_info().rss)
    time.sleep(0.002)
print(peak - before)
"""


def portfolio(rows):
    """An id, two text columns, four counts and five amounts, one of them with gaps."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "policy_id": np.arange(1, rows + 1),
            "region": random.choice(["North", "South", "East", "Île-de-France"], rows),
            "fuel": random.choice(["Diesel", "Regular"], rows),
            **{f"count_{digits}": random.integers(0, 10**digits, rows) for digits in (1, 2, 3, 4)},
            **{f"amount_{places}": random.lognormal(5, 1, rows).round(places) for places in (2, 3, 4, 5, 6)},
        }
    )
    frame.loc[random.random(rows) < 0.01, "amount_2"] = np.nan
    return frame


def peak_megabytes(path):
    return int(subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, path])) / 1e6


def labels_for(rows):
    random = np.random.default_rng(1)
    return {"cluster": random.integers(1, 9, rows), "distance": random.random(rows)}


def measure():
    with tempfile.TemporaryDirectory() as folder:
        large, small, out = (Path(folder, f"{name}.csv") for name in ("large", "small", "out"))
        frame = portfolio(ROWS)
        frame.to_csv(large, index=False)
        frame[: ROWS // 10].to_csv(small, index=False)

        table, frame = read_table(large), pd.read_csv(large)
        turns = [
            [best_time(lambda read=read: read(large), 2)[0] for read in (read_table, pd.read_csv)] for _ in range(9)
        ]
        reading, peer = np.min(turns, axis=0)
        low, middle, high = np.percentile([ours / theirs for ours, theirs in turns], [0, 50, 100])
        remark = f"in nine turns, {low:.1f} to {high:.1f} times its time, median {middle:.1f}"
        assert np.allclose(table.column("amount_2").numbers, frame["amount_2"], equal_nan=True)
        yield Result("Load 1,000,000 × 12", reading, "pandas.read_csv", peer, remark)

        added = labels_for(ROWS)
        writing, _ = best_time(lambda: write_table(out, table, added))
        peer, _ = best_time(lambda: frame.assign(**added).to_csv(out, index=False), 1)
        yield Result("Export 1,000,000 × 14", writing, "pandas.to_csv", peer)

        seconds, table = best_time(lambda: read_table(small), 5)
        memory = peak_megabytes(small), peak_megabytes(large)
        growth = (
            f"ten times the rows: {reading / seconds:.1f} times the time, {memory[1] / memory[0]:.1f} times the memory"
        )
        yield Result("Load 100,000 × 12", seconds, remark=f"{growth} ({memory[1]:.0f} MB)")
        added = labels_for(ROWS // 10)
        seconds, _ = best_time(lambda: write_table(out, table, added))
        yield Result(
            "Export 100,000 × 14", seconds, remark=f"ten times the rows: {writing / seconds:.1f} times the time"
        )

        sheet, added = out.with_suffix(".xlsx"), labels_for(ROWS // 50)
        rows = np.arange(ROWS // 50)
        seconds, _ = best_time(lambda: write_table(sheet, table, added, rows=rows), 2)
        peer, _ = best_time(lambda: frame[: len(rows)].assign(**added).to_excel(sheet, index=False), 2)
        yield Result("Export 20,000 × 14 to xlsx", seconds, "pandas.to_excel", peer)
