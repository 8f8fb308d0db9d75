"""How a long read says how far it has come, and learns that it has been cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from viewer.base import interrupts
from viewer.pointsets.pointset import PointSet

Preview = Callable[[], PointSet]  # makes a sample of the points read so far
Listener = Callable[[float, Preview | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Reads on this thread call `listener` between their blocks. It may raise to end them."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(share: float, preview: Preview | None = None) -> None:
    """Say that `share` of the work in hand is done."""
    interrupts.check()
    if listener := _listener.get():
        listener(min(share, 1.0), preview)
