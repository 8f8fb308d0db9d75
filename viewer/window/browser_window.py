"""A notebook's cell as the application's window: it draws off screen, and hands on the pixels.

The browser's events are translated into the host's, so that one body of input code serves both.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from viewer.base.arrays import Array
from viewer.gl.renderer import Renderer
from viewer.gl.surface import Size, Surface, off_screen
from viewer.notebook import cells
from viewer.window.host import Button, Character, Event, Exposed, Focus, Key, Motion, Scroll

_REFRESH_RATE = 60  # frames a second at most
_STILL_AFTER, _STILL_PERIOD = 2.0, 0.1  # seconds with no change, and then between frames
_LONGEST_RECEIPT = 1.0  # seconds; a cell that has asked for no picture by then is out of sight
_LONGEST_SIDE = 4096  # pixels
_WHEEL_NOTCH = 100.0  # CSS pixels of scrolling
_BUTTONS = {1: 0, 2: 1, 3: 2}  # left, right and middle
_MODIFIERS = {"Shift": "SHIFT", "Control": "CTRL", "Alt": "ALT", "Meta": "SUPER"}
# Where the browser's name for a key is not glfw's in another letter case.
_KEY_NAMES = {
    " ": "SPACE",
    "PageUp": "PAGE_UP",
    "PageDown": "PAGE_DOWN",
    "Shift": "LEFT_SHIFT",
    "Control": "LEFT_CONTROL",
    "Meta": "LEFT_SUPER",
    **{f"Arrow{way}": way.upper() for way in ("Up", "Down", "Left", "Right")},
}


class BrowserWindow:
    """A `Host`, open inside a `with` block on the thread that draws. Any thread may `post` to it.

    It shares the one off-screen context, which it holds except while it waits.
    """

    is_remote = True

    def __init__(self, size: Size, deliver: Callable[[Array], object]) -> None:
        self.events: deque[Event] = deque()
        self.closing = False
        self.picture: Array | None = None  # the last that was drawn
        self.draws_unseen = False  # whether frames are drawn though the cell has asked for none
        self._deliver = deliver
        self._delivered: Array | None = None
        self._size, self._scale = size, 1.0
        self._context = ExitStack()
        self._changed = threading.Condition()
        self._is_wanted = self._is_suspended = self._is_drawing = False
        self._refresh_due = self._delivered_at = time.perf_counter()

    def __enter__(self) -> "BrowserWindow":
        self._take_context()
        self.renderer = Renderer(self._surface.renderer.context)
        return self

    def __exit__(self, *_: object) -> None:
        del self.renderer
        self._yield_context()

    # From other threads.

    def post(self, event: cells.Event) -> None:
        """Take one of the events that `viewer.notebook.cells` describes."""
        with self._changed:
            match event["type"]:
                case "wanted":
                    self._is_wanted = True
                    if self.picture is not self._delivered:
                        self.events.append(Exposed())
                case "close":
                    self.closing = True
                case "resize":
                    sides = (event["pwidth"], event["pheight"])
                    shrink = min(1, _LONGEST_SIDE / max(*sides, 1))
                    width, height = (max(1, round(side * shrink)) for side in sides)
                    self._size, self._scale = (width, height), event["ratio"] * shrink
                    self.events.append(Exposed())
                case _:
                    self.events.extend(self._translated(event))
            self._changed.notify_all()

    def wake(self) -> None:
        with self._changed:
            self.events.append(Exposed())
            self._changed.notify_all()

    def suspend(self) -> None:
        """Return once the application is between frames, and keep it there until `resume`."""
        with self._changed:
            self._is_suspended = True
            self._changed.wait_for(lambda: not self._is_drawing)

    def resume(self) -> None:
        with self._changed:
            self._is_suspended = False
            self._changed.notify_all()

    def wait_until_wanted(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_wanted or self.closing)

    # The application's side.

    @property
    def hidden(self) -> bool:
        return not (self._is_wanted or self.draws_unseen)

    def surface(self) -> Surface:
        return replace(self._surface, renderer=self.renderer, scale=self._scale)

    def present(self) -> None:
        """A picture that has not changed is not sent again."""
        pixels, shown = self._surface.read(), self._delivered
        with self._changed:
            is_new = shown is None or not np.array_equal(shown, pixels)
            self.picture = pixels if is_new else shown
            if not (is_new and self._is_wanted):
                return
            self._is_wanted, self._delivered = False, pixels
        self._delivered_at = time.perf_counter()
        self._deliver(pixels)

    def wait_for_refresh(self) -> None:
        self._yield_context()
        now = time.perf_counter()
        self._refresh_due = max(self._refresh_due + 1 / _REFRESH_RATE, now)
        time.sleep(self._refresh_due - now)
        with self._changed:
            if now > self._delivered_at + _STILL_AFTER:  # a server's cores are shared
                self._changed.wait_for(lambda: self.events, _STILL_PERIOD)
            self._changed.wait_for(lambda: not self.hidden or self.closing, _LONGEST_RECEIPT)
        self._take_context()

    def wait(self, seconds: float) -> None:
        self._yield_context()
        with self._changed:
            if self.hidden or not self.events:
                self._changed.wait(seconds)
        self._take_context()

    def _take_context(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_suspended or self.closing)
            self._is_drawing = True
        self._surface = self._context.enter_context(off_screen(self._size))

    def _yield_context(self) -> None:
        try:
            self._context.close()
        finally:
            with self._changed:
                self._is_drawing = False
                self._changed.notify_all()

    def _translated(self, event: cells.Event) -> list[Event]:
        kind = event["type"]
        modifiers = frozenset(_MODIFIERS[name] for name in event.get("modifiers", ()))
        if kind in ("key_down", "key_up"):
            return _key_events(event["key"], kind == "key_down", modifiers)
        if kind == "hide":  # a widget hears nothing of losing the keyboard, so this must serve
            return [Focus(is_gained=False)]
        if "x" not in event:
            return []
        pixel = event["x"] * self._scale + 0.5, self._size[1] - event["y"] * self._scale - 0.5
        if kind in ("pointer_down", "pointer_up") and event["button"] in _BUTTONS:
            is_down = kind == "pointer_down"
            return [Motion(pixel), Button(_BUTTONS[event["button"]], is_down, pixel, modifiers)]
        if kind == "wheel":
            return [Motion(pixel), Scroll(-event["dx"] / _WHEEL_NOTCH, -event["dy"] / _WHEEL_NOTCH)]
        return [Motion(pixel)] if kind == "pointer_move" else []

    def clipboard(self) -> str:
        return ""

    def set_title(self, title: str) -> None:
        """A cell has none."""

    def toggle_full_screen(self) -> None:
        """The browser acts on that key itself."""

    def escape(self) -> None:
        """A cell's picture stays until the cell is run again."""


def _key_events(name: str, is_down: bool, modifiers: frozenset[str]) -> list[Event]:
    """The browser names a key by what it types, and not by its place."""
    is_symbol = len(name) == 1 and not (name.isascii() and name.isalnum())
    position = _KEY_NAMES.get(name, "" if is_symbol else name.upper())
    key = Key(position, "press" if is_down else "release", modifiers)
    types = not key.is_shortcut or "ALT" in modifiers  # Windows reports AltGr as Ctrl+Alt
    return [key, Character(name)] if is_down and len(name) == 1 and types else [key]
