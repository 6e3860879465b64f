"""Print the table in docs/performance.md: `python -m tests.benchmarks [NAME...]`."""

import importlib
import os
import platform
import subprocess
import sys

NAMES = (
    "lloyd awkward processes release window stalls ten_million files judging thorough territories "
    "model_points prepare handover"
)


def duration(seconds):
    if seconds is None:
        return ""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def print_table(name):
    print(f"\n### {name}\n\n| Work | Stepmeans | Beside | Its time | Ratio | Remark |\n|---|--:|---|--:|--:|---|")
    for row in importlib.import_module(f"tests.benchmarks.{name}").measure():
        ratio = f"{row.peer_seconds / row.seconds:.3g}×" if row.peer_seconds else ""
        cells = row.work, duration(row.seconds), row.peer, duration(row.peer_seconds), ratio, row.remark
        print("| " + " | ".join(cells) + " |", flush=True)


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":  # They would keep the peers from their fastest code.
        os.environ.pop(name, None)
    if len(sys.argv) == 2:
        return print_table(sys.argv[1])
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    for name in sys.argv[1:] or NAMES.split():  # A process each, so that none inherits memory or threads.
        subprocess.run([sys.executable, "-m", __package__, name], check=True)


main()
