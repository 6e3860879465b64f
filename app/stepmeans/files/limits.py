"""How large a table may be, checked before the memory is spent."""

from contextlib import suppress
from pathlib import Path

from stepmeans.core.errors import Refusal

MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_000
MAX_LINE_BYTES = 16 * 2**20

BYTES_PER_CELL = 12
"""Beside its text, a cell takes an offset and a number."""


def check_shape(rows: float = 0, columns: int = 0) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some columns.")
    if rows > MAX_ROWS:
        raise Refusal(f"The table has more rows than the limit of {MAX_ROWS:,}. Split it, or take a sample.")


def check_memory(needed: float) -> None:
    """Refuse if this many more bytes will not fit."""
    if needed > 32 * 2**20 and needed > (free := free_memory()):
        raise Refusal(
            f"The table needs about {needed / 1e9:,.2f} GB more memory, and {free / 1e9:,.2f} GB is free. "
            "Close other programs, or remove rows or columns that you do not need."
        )


def free_memory() -> int:
    """The least of what the machine, the process's own limits and its container still allow."""
    import psutil

    room = [psutil.virtual_memory().available]
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for limit, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (cap := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
                room.append(cap - taken)
        with suppress(OSError, ValueError):  # No container, or "max".
            room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(0, min(room))
