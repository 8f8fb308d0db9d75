"""What the application needs of a desktop's window or a notebook, and the events from there."""

from collections import deque
from typing import Literal, NamedTuple, Protocol

from viewer.gl.renderer import Renderer
from viewer.gl.surface import Surface

Pixel = tuple[float, float]  # from the bottom left
Modifiers = frozenset[str]  # of "SHIFT", "CTRL", "ALT" and "SUPER"

LEFT_BUTTON = 0  # then come the right and the middle


class Key(NamedTuple):
    position: str  # glfw's name for a place on the keyboard, such as "A", "F5" or "LEFT_SHIFT"
    action: Literal["press", "repeat", "release"] = "press"
    modifiers: Modifiers = frozenset()
    letter: str | None = None  # the Latin capital that it types on the user's layout

    @property
    def is_shortcut(self) -> bool:
        """Whether Ctrl is held, or a Mac's Command key."""
        return bool(self.modifiers & {"CTRL", "SUPER"})


class Character(NamedTuple):
    """What the Key before it has typed."""

    text: str


class Motion(NamedTuple):
    pixel: Pixel


class Button(NamedTuple):
    number: int
    is_down: bool
    pixel: Pixel
    modifiers: Modifiers = frozenset()


class Scroll(NamedTuple):
    """Notches of a wheel."""

    across: float
    up: float


class Focus(NamedTuple):
    is_gained: bool


class Drop(NamedTuple):
    paths: list[str]


class Exposed(NamedTuple):
    """The picture must be drawn again."""


Event = Key | Character | Motion | Button | Scroll | Focus | Drop | Exposed


class Host(Protocol):
    renderer: Renderer
    events: deque[Event]  # oldest first; the application takes them off
    is_remote: bool  # seen in a browser, which keeps the function keys for itself

    @property
    def closing(self) -> bool: ...

    @property
    def hidden(self) -> bool:
        """Whether nobody could see a frame."""

    def surface(self) -> Surface:
        """Where to draw the next frame."""

    def present(self) -> None:
        """Show what has been drawn."""

    def wait_for_refresh(self) -> None:
        """Sleep until another frame could be shown."""

    def wait(self, seconds: float) -> None:
        """Sleep until an event arrives, for `seconds` at most."""

    def wake(self) -> None:
        """Ask for a frame, from any thread."""

    def clipboard(self) -> str: ...

    def set_title(self, title: str) -> None: ...

    def toggle_full_screen(self) -> None: ...

    def escape(self) -> None:
        """Esc was pressed with nothing open."""
