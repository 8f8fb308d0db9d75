"""Sharing flakes among threads in a way that leaves no trace in the result."""

from collections.abc import Callable

from viewer.base.arrays import Array
from viewer.base.threads import run_in_parts

BLOCK = 8192  # flakes; they are still in the cache when their escapes are restarted
_GRAIN = 16  # blocks


def run_on_flakes(work: Callable[..., None], positions: Array, *arguments: object) -> None:
    """Call `work(positions, first, stop, *arguments)` on runs that start at whole blocks."""
    count = positions.shape[1]

    def run(part: int, first: int, stop: int) -> None:
        work(positions, first * BLOCK, min(stop * BLOCK, count), *arguments)

    run_in_parts(run, -(-count // BLOCK), grain=_GRAIN)
