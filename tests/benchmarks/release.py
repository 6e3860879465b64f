"""The commands and the library beside the commands of an earlier release, whose program STEPMEANS_EARLIER names."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.portfolio import write_portfolio
from tests.benchmarks.timing import Result, best_time

LIBRARY = "import stepmeans; stepmeans.fit('table.csv', 8, out='out.csv')"
COMMANDS = (
    "fit table.csv -k 8 --out out.csv --save {who}.stepmeans",
    "fit table.csv -k 8 --holdout 0.3 --profile --json",
    "apply {who}.stepmeans table.csv --out out.csv",
    "choose-k table.csv --range 3-3 --quick",
    "compress table.csv -k 20 --out out.csv",
)


def in_turns(commands, folder, repeats):
    """Return the best wall and processor time of each. They take turns, so that other work slows both alike."""

    def once(command):
        before = sum(os.times()[2:4])
        seconds, _ = best_time(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 1)
        return seconds, sum(os.times()[2:4]) - before

    return np.min([[once(command) for command in commands] for _ in range(repeats)], axis=0)


def measure():
    if not (earlier := os.environ.get("STEPMEANS_EARLIER")):
        return
    ours = str(Path(sys.executable).with_name("stepmeans"))
    with tempfile.TemporaryDirectory() as folder:
        for rows, repeats in (200, 3), (300_000, 2):
            write_portfolio(Path(folder, "table.csv"), rows)
            pairs = {
                text.format(who="a"): ([ours, *text.format(who="a").split()], text.format(who="b").split())
                for text in COMMANDS
            }
            pairs["stepmeans.fit"] = (
                [sys.executable, "-c", LIBRARY],
                ["fit", "table.csv", "-k", "8", "--out", "out.csv"],
            )
            for work, (command, arguments) in pairs.items():
                (seconds, busy), (peer, peer_busy) = in_turns([command, [earlier, *arguments]], folder, repeats)
                remark = f"processor time {busy:.2f} s and {peer_busy:.2f} s"
                yield Result(f"`{work}`, {rows:,} × 10", seconds, "the earlier release", peer, remark)
