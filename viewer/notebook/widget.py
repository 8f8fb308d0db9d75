"""The live picture in a cell: jupyter_rfb's remote frame buffer, on an event loop of its own.

jupyter_rfb paces its frames by the browser's receipts, from whichever loop it is called on. On the
kernel's own, a busy cell would stop it.
"""

import asyncio
import time
from collections.abc import Callable
from functools import cache, partial

import ipywidgets
from IPython.display import display
from IPython.utils.capture import capture_output
from jupyter_rfb import RemoteFrameBuffer

from viewer.base import background
from viewer.base.arrays import Array
from viewer.notebook.cells import WANTED, Cell, Event
from viewer.notebook.kernel import shell_tap

_KEEP_AT_REST = 0.5  # seconds without a new picture, after which the last is kept for saving
_KEEP_IN_MOTION = 5.0  # seconds between kept pictures while they go on changing


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    background.start(loop.run_forever)
    return loop


class _Canvas(RemoteFrameBuffer):  # type: ignore[misc]
    get_frame: Callable[[], Array | None]
    handle_event: Callable[[Event], None]


class LiveCell(Cell):
    """Two outputs: the widget, and under it a still that is hidden for as long as the widget lives.

    Replacing the widget's own output would rebuild it, and lose a drag or the keyboard's focus.
    """

    is_live = True

    def __init__(self, size: tuple[int, int], on_event: Callable[[Event], object]) -> None:
        with capture_output():  # it displays a log, which a saved notebook would show as its name
            canvas = _Canvas(css_width=f"min(100%, {size[0]}px)", css_height=f"{size[1]}px")
        canvas.get_frame, canvas.handle_event = self._take_picture, self._handle
        style = ipywidgets.HTML(layout={"display": "none"})
        self._canvas, self._box = canvas, ipywidgets.VBox([canvas, style])
        self._waiting: Array | None = None  # the picture that the browser has yet to ask for
        self._keeping: asyncio.TimerHandle | None = None
        self._unkept: Array | None = None
        self._kept_at = time.monotonic()
        self._comm_id, self._tap = canvas.model_id, shell_tap()
        if self._tap:
            handler = partial(_loop().call_soon_threadsafe, canvas._handle_msg)
            self._tap.handlers[self._comm_id] = handler
        display(self._box._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        super().__init__(size, on_event)
        style.value = f"<style>.{self.still.css_class} {{ display: none !important }}</style>"

    def offer(self, pixels: Array) -> None:
        self._waiting = pixels
        _loop().call_soon_threadsafe(self._canvas.request_draw)

    def keep(self, pixels: Array) -> None:
        self._unkept, self._kept_at = None, time.monotonic()
        super().keep(pixels)

    def poll(self) -> None:
        if self._tap:
            self._tap.poll()

    def close(self) -> None:
        super().close()
        if self._tap:
            self._tap.handlers.pop(self._comm_id, None)
        self._keep_last()
        for widget in (self._box, *self._box.children):
            widget.close()

    def _take_picture(self) -> Array | None:
        pixels, self._waiting = self._waiting, None
        if pixels is not None:
            self.on_event(WANTED)
            self._unkept = pixels
            if self._keeping:
                self._keeping.cancel()
            is_overdue = time.monotonic() > self._kept_at + _KEEP_IN_MOTION
            delay = 0 if is_overdue else _KEEP_AT_REST
            self._keeping = asyncio.get_running_loop().call_later(delay, self._keep_last)
        return pixels

    def _keep_last(self) -> None:
        if (pixels := self._unkept) is not None:
            self.keep(pixels)

    def _handle(self, event: Event) -> None:
        if event["type"] == "resize":
            self.width = round(event["width"])
        if event["type"] != "close":  # which a page also sends as it is reloaded
            self.on_event(event)
