"""The frames that a watch keeps to be scrubbed through."""

from collections import deque

from viewer.pointsets.pointset import PointSet

MOST_FRAMES = 10_000


class Recent:
    """As many of the newest as fit in `memory` bytes, and always the newest of all."""

    def __init__(self, memory: int) -> None:
        self.frames: deque[PointSet] = deque()
        self._room = memory

    def add(self, points: PointSet) -> None:
        self.frames.append(points)
        self._room -= _bytes_in(points)
        while len(self.frames) > MOST_FRAMES or (self._room < 0 and len(self.frames) > 1):
            self._room += _bytes_in(self.frames.popleft())


def _bytes_in(points: PointSet) -> int:
    arrays = (points.stored, points.colours, *points.attributes.values())
    return sum(each.nbytes for each in arrays if each is not None)
