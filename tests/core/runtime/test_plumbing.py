import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

from stepmeans.core.runtime import threads

PROGRAM = "import caller; print(caller.twice(4))"


def test_each_keeps_order_nests_and_passes_errors_on(monkeypatch):
    monkeypatch.setattr(threads, "count", 4)
    assert threads.each(lambda i: sum(threads.each(lambda j: i * j, range(5))), range(20)) == list(range(0, 200, 10))
    with pytest.raises(ZeroDivisionError):
        threads.each(lambda i: 1 / (i - 7), range(20))


def test_nested_work_is_let_go_while_the_pool_is_still_busy(monkeypatch):
    monkeypatch.setattr(threads, "count", 2)
    monkeypatch.setattr(threads, "_pool", pool := ThreadPoolExecutor(1))
    released = Event()
    pool.submit(released.wait)
    rows = np.zeros(3)
    alive = weakref.ref(rows)
    threads.each(rows.item, range(3))
    del rows
    is_kept = alive() is not None
    released.set()
    pool.shutdown()
    assert not is_kept


def test_the_kernel_cache_survives_damage_and_sees_a_changed_callee(tmp_path):
    def run(factor):
        header = "from stepmeans.core.runtime.jit import inlined, kernel\n"
        (tmp_path / "callee.py").write_text(f"{header}@inlined\ndef scaled(x):\n    return {factor} * x\n")
        if not (tmp_path / "caller.py").exists():
            (tmp_path / "caller.py").write_text(
                f"{header}from callee import scaled\n@kernel\ndef twice(x):\n    return scaled(x)\n"
            )
        settings = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-B", "-c", PROGRAM], env=os.environ | settings, capture_output=True, check=True
        )
        return int(done.stdout)

    assert (run(2), run(3)) == (8, 12)
    [index] = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert run(3) == 12
    assert index.stat().st_size > 0
