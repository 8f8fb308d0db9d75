"""The operating system's window: opening it, its true size, and its events as a queue."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import glfw
from moderngl_window.context.glfw.window import Window

from viewer.base.display import has_display
from viewer.base.errors import MachineError
from viewer.base.kernels import compile_listeners
from viewer.draw import palette
from viewer.draw.camera import Camera
from viewer.draw.frame import freeze
from viewer.gl.device import VERSIONS, adopt_current, claim_opengl, glfw_complaints, no_opengl
from viewer.gl.renderer import Renderer
from viewer.gl.surface import Size, Surface, check_size
from viewer.window import monitors
from viewer.window.host import (
    Button,
    Character,
    Drop,
    Event,
    Exposed,
    Focus,
    Key,
    Modifiers,
    Motion,
    Pixel,
    Scroll,
)

_NO_DISPLAY = (
    "There is no display to open a window on{}. Run this on a desktop, "
    "or use `kinetoscope render` or `kinetoscope stress`, which need none."
)
_SETTLING_FRAMES = 6
_KEY_NAMES = {code: name[4:] for name, code in vars(glfw).items() if name.startswith("KEY_")}
_ACTIONS: dict[int, Any] = {glfw.PRESS: "press", glfw.REPEAT: "repeat", glfw.RELEASE: "release"}
_MODIFIERS = {
    glfw.MOD_SHIFT: "SHIFT",
    glfw.MOD_CONTROL: "CTRL",
    glfw.MOD_ALT: "ALT",
    glfw.MOD_SUPER: "SUPER",
}


class GlfwWindow:
    """The Host on a desktop. Open it in a `with` block."""

    is_remote = False

    def __init__(self, size: Size, title: str, *, vsync: bool = True) -> None:
        self._window = _open(size, title, vsync)
        self.handle = glfw.get_current_context()
        self.events: deque[Event] = deque()
        self._before_full_screen: monitors.Area | None = None
        self._refresh_due = time.perf_counter()
        self._undo = ExitStack()
        # The window's own destroy() would end glfw, and with it the context that render() keeps.
        self._undo.callback(glfw.poll_events)
        self._undo.callback(glfw.destroy_window, self.handle)
        if monitors.is_wayland():
            self._undo.callback(self._release_keyboard)

    def __enter__(self) -> "GlfwWindow":
        with self._undo:
            check_size(self._window.ctx, glfw.get_framebuffer_size(self.handle))
            self.renderer = Renderer(self._window.ctx)
            self._listen()
            self._note_renderer: Renderer | None = None
            compile_listeners.append(self._show_compiling)
            self._undo.callback(compile_listeners.pop)
            self._undo = self._undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def _listen(self) -> None:
        """moderngl-window passes on neither focus, drops nor the Command key, so ask glfw."""

        def key(code: int, scancode: int, action: int, modifiers: int) -> Key:
            name = _KEY_NAMES.get(code, "")
            return Key(name, _ACTIONS[action], _named(modifiers), _letter_on(code))

        def button(number: int, action: int, modifiers: int) -> Button:
            pixel = self._pixel_at(*glfw.get_cursor_pos(self.handle))
            return Button(number, action == glfw.PRESS, pixel, _named(modifiers))

        makers: dict[Any, Callable[..., Event]] = {
            glfw.set_key_callback: key,
            glfw.set_char_callback: lambda code: Character(chr(code)),
            glfw.set_cursor_pos_callback: lambda x, y: Motion(self._pixel_at(x, y)),
            glfw.set_mouse_button_callback: button,
            glfw.set_scroll_callback: Scroll,
            glfw.set_window_focus_callback: lambda focused: Focus(bool(focused)),
            glfw.set_drop_callback: Drop,
            glfw.set_window_refresh_callback: Exposed,
        }
        for register, make in makers.items():
            register(self.handle, lambda _, *rest, make=make: self.events.append(make(*rest)))

    def _release_keyboard(self) -> None:
        """glfw 3.4 goes on repeating a held key, such as Esc, to a destroyed window, and aborts."""
        glfw.hide_window(self.handle)
        deadline = time.monotonic() + 1
        while glfw.get_window_attrib(self.handle, glfw.FOCUSED) and time.monotonic() < deadline:
            self.wait(0.02)

    @property
    def closing(self) -> bool:
        return self._window.is_closing

    @property
    def hidden(self) -> bool:
        minimised = glfw.get_window_attrib(self.handle, glfw.ICONIFIED)
        return bool(minimised) or 0 in glfw.get_framebuffer_size(self.handle)

    @cached_property
    def refresh_rate(self) -> int:
        """Frames a second of the fastest monitor."""
        rates = [glfw.get_video_mode(monitor).refresh_rate for monitor in glfw.get_monitors()]
        return max([60, *rates])

    def surface(self) -> Surface:
        """The back buffer. Sizes come from glfw, as moderngl-window's go stale on HiDPI screens."""
        width, height = glfw.get_framebuffer_size(self.handle)
        scale = glfw.get_window_content_scale(self.handle)[0] or 1.0
        return Surface(
            self.renderer, self._window.ctx.screen, (max(width, 1), max(height, 1)), scale
        )

    def fixed_surface(self, pixels: Size) -> Surface:
        """The back buffer, as near to `pixels` as the desktop allows, and no longer resizable."""
        self._settle()
        glfw.set_window_attrib(self.handle, glfw.RESIZABLE, False)
        ratio = self._pixels_a_unit
        glfw.set_window_size(self.handle, *(math.ceil(side / ratio) for side in pixels))
        self._settle()
        return self.surface()

    def _settle(self) -> None:
        """A desktop answers in its own time, and Wayland scales a window only once it has shown."""
        for _ in range(_SETTLING_FRAMES):
            self._window.ctx.screen.clear(*palette.NIGHT)
            self.present()
            time.sleep(1 / 30)

    @property
    def _pixels_a_unit(self) -> float:
        """macOS and Wayland measure windows and the pointer in points, and the others in pixels."""
        width = max(glfw.get_framebuffer_size(self.handle)[0], 1)
        return width / max(glfw.get_window_size(self.handle)[0], 1)

    def _pixel_at(self, x: float, y: float) -> Pixel:
        ratio, height = self._pixels_a_unit, glfw.get_framebuffer_size(self.handle)[1]
        return (x + 0.5) * ratio, height - (y + 0.5) * ratio

    def clipboard(self) -> str:
        with glfw_complaints():  # it complains of a clipboard that holds no text
            return (glfw.get_clipboard_string(None) or b"").decode(errors="replace")

    def set_title(self, title: str) -> None:
        if title != self._window.title:
            self._window.title = title

    def toggle_full_screen(self) -> None:
        """moderngl-window's own takes the first monitor, and comes back at the unscaled size."""
        if place := self._before_full_screen:
            glfw.set_window_monitor(self.handle, None, *place, glfw.DONT_CARE)
            self._before_full_screen = None
            return
        place = monitors.area_of(self.handle)
        if monitor := monitors.holding(place):
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_monitor(self.handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
            self._before_full_screen = place

    def escape(self) -> None:
        """Leave full screen, or else close."""
        if self._before_full_screen:
            self.toggle_full_screen()
        else:
            self._window.close()

    def present(self) -> None:
        """Show the frame and collect events."""
        self._window.swap_buffers()

    def wait_for_refresh(self) -> None:
        """Vertical sync does not hold back a covered window or a virtual screen."""
        now = time.perf_counter()
        self._refresh_due = max(self._refresh_due + 1 / self.refresh_rate, now)
        time.sleep(self._refresh_due - now)

    def wake(self) -> None:
        self.events.append(Exposed())
        glfw.post_empty_event()

    def wait(self, seconds: float) -> None:
        """Sleep until an event arrives, for `seconds` at most."""
        glfw.wait_events_timeout(seconds)

    def present_unless_closed(self) -> None:
        """`present`, for a window with no other input: Esc or closing it acts as Ctrl+C."""
        self.present()
        keys = [event.position for event in self.events if isinstance(event, Key)]
        self.events.clear()
        if self.closing or "ESCAPE" in keys:
            raise KeyboardInterrupt

    def _show_compiling(self) -> None:
        # A renderer of its own, as the main one may be halfway through a frame.
        self._note_renderer = self._note_renderer or Renderer(self._window.ctx)
        surface = self.surface()
        camera = Camera.on_screen((0, 0, *surface.size), surface.scale)
        picture, x, y = camera.blank_picture(), camera.visible[2] / 2, camera.visible[3] / 2
        picture.text((x, y + 14), "Compiling for this processor…", size=20)
        picture.text((x, y - 16), "This takes a few seconds, once.", colour=palette.MUTED)
        self._note_renderer.draw(freeze(picture, camera), surface.framebuffer)
        self.present()


def _named(modifiers: int) -> Modifiers:
    return frozenset(name for bit, name in _MODIFIERS.items() if modifiers & bit)


def _letter_on(key: int) -> str | None:
    """The Latin letter that a key types on the present layout, as a capital."""
    typed = glfw.get_key_name(key, 0) if key != glfw.KEY_UNKNOWN else None
    return typed.upper() if typed and typed.isascii() and typed.isalpha() else None


def _open(size: Size, title: str, vsync: bool) -> Window:
    claim_opengl()
    if not has_display():
        raise MachineError(_NO_DISPLAY.format(""))
    with glfw_complaints() as complaints:
        if not glfw.init():
            raise MachineError(_NO_DISPLAY.format(f" ({_reason(complaints)})"))
        glfw.default_window_hints()
        if sys.platform == "linux":
            glfw.window_hint_string(glfw.X11_CLASS_NAME, "Kinetoscope")
            glfw.window_hint_string(glfw.WAYLAND_APP_ID, "Kinetoscope")
        for version in VERSIONS:
            try:
                with _glfw_kept_running():
                    return Window(
                        title=title,
                        size=monitors.size_that_fits(size),
                        gl_version=version,
                        # Wayland holds a minimised window's swap for good, and never tears a frame.
                        vsync=vsync and not monitors.is_wayland(),
                        samples=0,
                        context_creation_func=adopt_current,
                    )
            except Exception as error:  # neither glfw nor moderngl raises anything narrower
                cause = _reason(complaints) or str(error)
        raise no_opengl(cause)


@contextmanager
def _glfw_kept_running() -> Iterator[None]:
    """moderngl-window ends glfw when a window is refused, and with it the context of `render`."""
    terminate, glfw.terminate = glfw.terminate, lambda: None
    try:
        yield
    finally:
        glfw.terminate = terminate


def _reason(complaints: list[Any]) -> str:
    """glfw's last complaint, without the code and the quotes that its binding wraps it in."""
    return str(complaints[-1].message).partition("b'")[2].rstrip("'") if complaints else ""
