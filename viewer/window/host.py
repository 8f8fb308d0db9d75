"""What the application needs of the place where it is shown: a desktop's window, or a notebook."""

from collections import deque
from typing import Any, Protocol

from viewer.gl.renderer import Renderer
from viewer.gl.surface import Surface


class Host(Protocol):
    renderer: Renderer
    events: deque[tuple[str, tuple[Any, ...]]]  # each is a name, and the arguments that glfw gives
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

    def pointer(self) -> tuple[float, float]:
        """In the units of a motion event."""

    def to_pixels(self, x: float, y: float) -> tuple[float, float]:
        """A pointer position as pixels from the bottom left."""

    def letter_on(self, key: int) -> str | None:
        """The Latin letter that a key types on the present layout, as a capital."""

    def clipboard(self) -> str: ...

    def set_title(self, title: str) -> None: ...

    def toggle_full_screen(self) -> None: ...

    def escape(self) -> None:
        """Esc was pressed with nothing open."""
