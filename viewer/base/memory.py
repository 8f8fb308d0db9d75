"""Refusing work that would not fit in memory, before the system ends the process for it."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil

from viewer.base.errors import MachineError

_UNCHECKED_BYTES = 16 * 2**20  # bytes
_HEADROOM = 128 * 2**20  # bytes left for the driver, the compiler and everything else


def free_memory() -> int:
    """Bytes that this process can still take, within the machine's, its own and its container's."""
    free = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        usage = process.memory_info()
        for resource, used in ((psutil.RLIMIT_AS, usage.vms), (psutil.RLIMIT_DATA, usage.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - used)
        with suppress(OSError, ValueError):  # no container, or one whose limit reads "max"
            free.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - usage.rss)
    return max(0, min(free))


def require_memory(size: int, purpose: str) -> None:
    """Refuse `purpose`, a plural such as "5,000,000 flakes", unless `size` bytes are free."""
    if size > _UNCHECKED_BYTES and size > (free := max(0, free_memory() - _HEADROOM)):
        raise MachineError(
            f"{purpose} need {size / 1e6:,.0f} MB of memory and {free / 1e6:,.0f} MB is free. "
            "Ask for less, or close other programs."
        )
