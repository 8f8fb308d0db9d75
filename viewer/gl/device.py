"""Getting an OpenGL 3.3 context, or a plain account of why there is none."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any

import glcontext
import moderngl

from viewer.base.display import choose_window_system, has_display
from viewer.base.errors import MachineError
from viewer.gl.driver import Functions, take_errors

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render", "swrast")

_claims: dict[str, int] = {}


def claim_opengl() -> None:
    """Refuse a forked child of a process that has drawn: the driver's threads are not in it."""
    if _claims.setdefault("process", os.getpid()) != os.getpid():
        raise MachineError(
            "This process was forked from one that had drawn, so it cannot draw. "
            'Start it with multiprocessing.get_context("spawn").'
        )


def is_software(context: moderngl.Context) -> bool:
    """Whether the processor is standing in for a graphics card."""
    return any(name in context.info["GL_RENDERER"].lower() for name in _SOFTWARE_RENDERERS)


def no_opengl(cause: object) -> MachineError:
    return MachineError(
        f"OpenGL 3.3 is not available ({cause}). Update the graphics driver; "
        "on Debian or Ubuntu, install libegl1, libgl1 and libgl1-mesa-dri."
    )


@contextmanager
def glfw_complaints() -> Iterator[list[warnings.WarningMessage]]:
    """Collect what glfw says: it gives its reasons for failing only as warnings."""
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        yield complaints


def adopt_current() -> moderngl.Context:
    """moderngl's handle on the context of glfw's current window.

    moderngl's own search for it knows X11 and not Wayland.
    """
    import glfw

    return _adopt(
        SimpleNamespace(load_opengl_function=lambda name: glfw.get_proc_address(name) or 0)
    )


def _adopt(loader: Any, *, standalone: bool = False) -> moderngl.Context:
    context = moderngl.create_context(330, standalone, context=loader)
    context.extra = Functions(loader.load_opengl_function)
    # Starting up and filling in `info` both ask for things that OpenGL 3.3 lacks.
    is_software(context)
    take_errors(context)
    return context


class HiddenContext:
    """A context with no visible window, which any thread may use in its turn.

    Where there is a display it belongs to a hidden window, because opening an X11 window after
    an EGL context has existed ends the process.
    """

    used_egl = False

    def __init__(self) -> None:
        self._depth = 0  # of nested `current` blocks
        self._window = _hidden_window() if has_display() else None
        try:
            if self._window:
                with self.current():
                    self.context = adopt_current()
            else:
                self.context = _adopt(_windowless(), standalone=True)
                with self.current():
                    pass  # it was born current, which would tie it to this thread
        except Exception as error:  # moderngl raises nothing narrower
            raise no_opengl(error) from None

    @contextmanager
    def current(self) -> Iterator[None]:
        """Direct this thread's OpenGL calls here for the length of a block."""
        with ExitStack() as undo:
            if self._window:
                import glfw

                undo.callback(glfw.make_context_current, glfw.get_current_context())
                glfw.make_context_current(self._window)
            elif not self._depth:
                undo.enter_context(self.context)
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1


def _windowless() -> Any:
    is_egl = sys.platform == "linux"
    backend = glcontext.get_backend_by_name("egl") if is_egl else glcontext.default_backend()
    made = backend(mode="standalone", glversion=330)
    HiddenContext.used_egl = is_egl
    return made


def _hidden_window() -> Any:
    is_main = threading.current_thread() is threading.main_thread()
    if sys.platform == "darwin" and not is_main:
        return None  # macOS ends a process that makes a window on any other thread
    if sys.platform == "win32" and not is_main:
        return _on_a_lasting_thread(_new_window)  # Windows destroys a window when its thread ends
    return _new_window()


def _on_a_lasting_thread(work: Callable[[], Any]) -> Any:
    result: Future[Any] = Future()

    def work_and_stay() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)
        threading.Event().wait()

    threading.Thread(target=work_and_stay, name="kinetoscope-window", daemon=True).start()
    return result.result()


def _new_window() -> Any:
    choose_window_system()
    import glfw

    with glfw_complaints():
        if not glfw.init():
            return None
        glfw.default_window_hints()
        glfw.window_hint(glfw.VISIBLE, False)
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        return glfw.create_window(16, 16, "", None, None)
