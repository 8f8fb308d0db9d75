"""`viewer.watch`: where a loop's updates go, and how that ends."""

import atexit
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, Protocol

from viewer.base.background import short_switch_interval
from viewer.base.display import has_display
from viewer.base.errors import MachineError
from viewer.base.values import bounded, parse_count, parse_number
from viewer.draw.viewpoint import Viewpoint
from viewer.export.films import frame_rate
from viewer.export.stills import DEFAULT_SIZE
from viewer.gl.surface import parse_size
from viewer.live.feed import Feed
from viewer.live.filming import Filming
from viewer.live.options import Options
from viewer.notebook.cells import CELL_SIZE, WANTED, open_cell
from viewer.notebook.kernel import in_notebook, shell

_USUAL_RATE, _FASTEST = 30, 120  # frames a second
_MOST_MEMORY = 1e6  # megabytes
_LONGEST_LAST_PICTURE = 60.0  # seconds; it takes a fraction of one, but for a first compile
_NO_DISPLAY = (
    'There is no display to open a window on. Pass film="run.mp4" or "run.gif" to write a film, '
    "or run the loop in a Jupyter notebook."
)


class _Outlet(Protocol):
    def offer(self, number: int, positions: Any, attributes: dict[str, Any]) -> None: ...

    def finish(self, *, has_failed: bool) -> None:
        """The loop is over. Unless the outlet is a cell, `close` comes next."""

    def close(self) -> None: ...


class Watch:
    """What `watch` returns. A window or a film is closed when the program ends, if not before."""

    def __init__(self, outlet: _Outlet) -> None:
        self._outlet: _Outlet | None = outlet
        self._updates = 0
        self._owner = os.getpid()
        self._is_in_cell = isinstance(outlet, _InCell)
        if not self._is_in_cell:
            atexit.register(self.close)

    def update(self, positions: Any, **attributes: Any) -> None:
        """Show these (n, 2) or (n, 3) positions, each attribute having a value or a row for each.

        It never waits for the window. Once the watch is closed, it does nothing.
        """
        if outlet := self._outlet:
            self._updates += 1
            outlet.offer(self._updates, positions, attributes)

    def close(self) -> None:
        """Close the window at once, or finish the film."""
        outlet, self._outlet = self._outlet, None
        atexit.unregister(self.close)
        if outlet and os.getpid() == self._owner:  # a forked worker's end is not the loop's
            outlet.close()

    def __enter__(self) -> "Watch":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None
    ) -> None:
        try:
            if self._outlet:
                self._outlet.finish(has_failed=kind is not None)
        finally:
            if not self._is_in_cell:
                self.close()


def watch(
    *,
    film: str | os.PathLike[str] | None = None,
    fps: int | None = None,
    resolution: tuple[int, int] | None = None,
    camera: Mapping[str, float] | None = None,
    memory: float = 512,
    window: bool = False,
    **settings: Any,
) -> Watch:
    """Show a loop's points live: in a window, in a notebook's cell, or in the `film` that it names.

    `fps` is the film's rate, and `memory` the megabytes kept of recent frames, to scrub through.
    `window` asks for one even in a notebook. The other keywords are the settings of `points`.
    """
    in_cell = film is None and in_notebook() and not window
    options = Options(
        parse_size(resolution or (CELL_SIZE if in_cell else DEFAULT_SIZE)),
        Viewpoint().with_radians(camera),
        round(bounded("memory", memory, parse_number, 0, _MOST_MEMORY) * 1e6),
        settings,
        in_cell,
    )
    options.scene()  # which refuses a bad setting
    if film is not None:
        usual = frame_rate(Path(film), _USUAL_RATE)
        rate = usual if fps is None else bounded("fps", fps, parse_count, 1, _FASTEST)
        return Watch(Filming(Path(film), rate, options))
    if in_cell:
        return Watch(_InCell(options))
    if not has_display():
        raise MachineError(_NO_DISPLAY)
    return Watch(_InWindow(options))


class _InWindow:
    def __init__(self, options: Options) -> None:
        self._feed = Feed(options)
        self.offer, self.close = self._feed.offer, self._feed.close

    def finish(self, *, has_failed: bool) -> None:
        if not has_failed:
            self._feed.secure()
            self._feed.flush()
            self._feed.wait_until_closed()


class _InCell:
    """The viewer outlives the loop, so that its picture can still be turned and scrubbed."""

    def __init__(self, options: Options) -> None:
        self._feed = Feed(options)
        self._cell = open_cell(options.size, self._feed.post)
        self._feed.on_picture, self._feed.on_end = self._cell.offer, self._cell.close
        self._feed.post(WANTED)
        self._running = ExitStack()  # while a cell that has made an update runs
        self._is_running = False

    def offer(self, number: int, positions: Any, attributes: dict[str, Any]) -> None:
        if not self._is_running:
            self._is_running = True
            # A picture's way to the browser takes the interpreter's lock a dozen times.
            self._running.enter_context(short_switch_interval())
            shell().events.register("post_run_cell", self._keep_last_picture)
            self._running.callback(
                shell().events.unregister, "post_run_cell", self._keep_last_picture
            )
        self._cell.poll()
        self._feed.offer(number, positions, attributes)

    def finish(self, *, has_failed: bool) -> None:
        self._feed.secure(warns=not has_failed)

    def close(self) -> None:
        if self._is_running:
            self._keep_last_picture()
        self._feed.close()

    def _keep_last_picture(self, result: object = None) -> None:
        """Before the cell ends, since a notebook that is run with no browser is saved then."""
        self._is_running = False
        with self._running:
            self._feed.secure(warns=getattr(result, "success", True))
            self._feed.flush(_LONGEST_LAST_PICTURE)
            pixels = self._feed.last_picture(_LONGEST_LAST_PICTURE)
        if pixels is not None:
            self._cell.keep(pixels)
