"""Every input ends in a result or a Refusal. STEPMEANS_FUZZ is a number of inputs, or seeds such as 5000-9000."""

import os
import subprocess
import sys
from pathlib import Path

from tests.files.read.fuzzing import KINDS


def outcomes(folder, seed, stop):
    while seed < stop:
        command = [sys.executable, "-m", "tests.files.read.fuzzing", folder, str(seed), str(stop)]
        ended = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, errors="replace")
        assert ended.stdout, ended.stderr
        for line in ended.stdout.splitlines():
            yield seed, line.partition(" ")[2] or f"The process ended ({ended.returncode}): {ended.stderr[-300:]!r}"
            seed += 1


def test_damaged_tables_and_projects_end_in_a_result_or_a_refusal(tmp_path):
    first, _, stop = os.environ.get("STEPMEANS_FUZZ", "400").rpartition("-")
    seen = {(KINDS[seed % len(KINDS)], end): seed for seed, end in outcomes(tmp_path, int(first or 0), int(stop))}
    faults = [f"{kind}, seed {seed}: {end}" for (kind, end), seed in seen.items() if end not in ("done", "refused")]
    assert not faults, "\n".join(faults)
    assert len(seen) == 2 * len(KINDS), "Each kind of input should be both read and refused."
