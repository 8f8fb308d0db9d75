"""A cell's output as a screen: pictures go to it, and events come from it.

Events are jupyter_rfb's, with one more, `WANTED`. A cell sends that each time it can take another
picture, so none is drawn only to wait in a queue.
"""

import importlib.util
import time
from collections.abc import Callable
from typing import Any

from viewer.base import background
from viewer.base.arrays import Array
from viewer.notebook.kernel import running_cell

Event = dict[str, Any]

CELL_SIZE = (960, 540)  # CSS pixels
WANTED: Event = {"type": "wanted"}
CLOSE: Event = {"type": "close"}

_MOST_OPEN = 4  # each holds a scene, and may hold a process
_STILL_INTERVAL = 1.0  # seconds, at first
_NO_EXTRA = (
    "For a live picture that you can turn, install Kinetoscope's notebook extra "
    '(pip install "jupyter_rfb>=1"), and restart Jupyter.'
)

_open: list["Cell"] = []


class Cell:
    """This one shows still pictures, for want of jupyter_rfb. `LiveCell` builds on it."""

    is_live = False

    def __init__(self, size: tuple[int, int], on_event: Callable[[Event], object]) -> None:
        from viewer.notebook.outputs import Still

        self.on_event, self.width = on_event, size[0]
        self.origin = running_cell()
        self.still = Still()
        self._opened = time.monotonic()

    def offer(self, pixels: Array) -> None:
        """Show a picture that was wanted. Any thread may call this."""
        self.keep(pixels)
        background.start(self._want_later)

    def _want_later(self) -> None:
        """Ever more rarely, as Jupyter's server hoards what it cannot deliver to a closed tab."""
        time.sleep(max(_STILL_INTERVAL, (time.monotonic() - self._opened) / 20))
        self.on_event(WANTED)

    def keep(self, pixels: Array) -> None:
        """Make it the picture that the notebook is saved with."""
        self.still.show(pixels, self.width)

    def poll(self) -> None:
        """Let input through, from inside a busy cell."""

    def close(self) -> None:
        """Leave the last picture in its place."""
        if self in _open:
            _open.remove(self)
            self.on_event(CLOSE)


def open_cell(size: tuple[int, int], on_event: Callable[[Event], object]) -> Cell:
    """In the running cell. What an earlier run of that cell opened is closed, and so is the oldest
    of too many.
    """
    cell_id, run_id = running_cell()
    for earlier in _open[:]:
        is_replaced = cell_id and earlier.origin[0] == cell_id and earlier.origin[1] != run_id
        if is_replaced or len(_open) >= _MOST_OPEN:
            earlier.close()
    if importlib.util.find_spec("jupyter_rfb"):
        from viewer.notebook.widget import LiveCell

        cell: Cell = LiveCell(size, on_event)
    else:
        cell = Cell(size, on_event)
        print(_NO_EXTRA)
    _open.append(cell)
    return cell
