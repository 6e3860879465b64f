"""Refusing work that will not fit in memory, before the memory is spent."""

from contextlib import suppress
from pathlib import Path

from stepmeans.core.errors import TooLarge

_NEGLIGIBLE = 32 * 2**20


def require_memory(needed: float, subject: str, remedy: str) -> None:
    """Refuse if this many more bytes will not fit. `subject` is what needs them, such as "The table"."""
    if needed > _NEGLIGIBLE and needed > (free := free_memory()):
        raise TooLarge(
            f"{subject} needs about {needed / 1e9:,.2f} GB more memory, and {free / 1e9:,.2f} GB is free. {remedy}"
        )


def free_memory() -> int:
    """Return the least of what the machine, the process's own limits and its container still allow."""
    import psutil

    room = [psutil.virtual_memory().available]
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for limit, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (cap := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
                room.append(cap - taken)
        with suppress(OSError, ValueError):  # There is no container, or its limit is "max".
            room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(0, min(room))
