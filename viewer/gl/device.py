"""Getting an OpenGL context on the best device, and asking what it can do."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import glcontext
import moderngl

from viewer.base.background import Worker
from viewer.base.display import choose_window_system, has_display
from viewer.base.errors import MachineError
from viewer.gl.driver import Functions, take_errors
from viewer.gl.programs import Programs

# Some drivers give just the version that is asked for, so the one with compute shaders comes first.
VERSIONS = ((4, 3), (3, 3))

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render", "swrast")

_MOST_DEVICES = 32
_MAX_TEXTURE_BUFFER_SIZE = 0x8C2B
_MEMORY_QUERIES = {"GL_NVX_gpu_memory_info": 0x9047, "GL_ATI_meminfo": 0x87FB}  # in kB

_claims: dict[str, int] = {}


@dataclass(frozen=True)
class Capabilities:
    renderer: str
    version: str
    is_software: bool  # whether the processor is standing in for a graphics card
    compute: bool
    persistent_mapping: bool
    memory: int | None  # bytes on the card, if it says
    longest_buffer: int  # numbers that a shader can reach in one buffer
    most_groups: int  # of threads, in one dispatch
    largest_point: int  # pixels
    widest_viewport: int  # pixels
    samples: int  # a pixel, for multisampling

    @classmethod
    def of(cls, context: moderngl.Context) -> "Capabilities":
        info, gl, compute = context.info, context.extra, context.version_code >= 430
        longest = gl.integer(_MAX_TEXTURE_BUFFER_SIZE)
        if compute:
            longest = min(longest, info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"] % 2**32 or longest)
        asked = [query for name, query in _MEMORY_QUERIES.items() if name in context.extensions]
        return cls(
            renderer=info["GL_RENDERER"],
            version=info["GL_VERSION"],
            is_software=_is_software(context),
            compute=compute,
            persistent_mapping=compute and "GL_ARB_buffer_storage" in context.extensions,
            memory=1024 * gl.integer(asked[0]) if asked and not _is_software(context) else None,
            longest_buffer=longest,
            most_groups=info["GL_MAX_COMPUTE_WORK_GROUP_COUNT"][0] if compute else 0,
            largest_point=int(info["GL_POINT_SIZE_RANGE"][1]),
            widest_viewport=min(info["GL_MAX_VIEWPORT_DIMS"]),
            samples=min(info[f"GL_MAX_{kind}_TEXTURE_SAMPLES"] for kind in ("COLOR", "DEPTH")),
        )


class Device:
    """A context, with what every pass needs of it."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context, self.capabilities = context, Capabilities.of(context)
        self.programs = Programs(context)
        self.uploaded_bytes = 0  # of scenes' arrays, shapes and images, so far


def claim_opengl() -> None:
    """Refuse a forked child of a process that has drawn: the driver's threads are not in it."""
    if _claims.setdefault("process", os.getpid()) != os.getpid():
        raise MachineError(
            "This process was forked from one that had drawn, so it cannot draw. "
            'Start it with multiprocessing.get_context("spawn").'
        )


def _is_software(context: moderngl.Context) -> bool:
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
    _is_software(context)
    take_errors(context)
    return context


class HiddenContext:
    """A context with no visible window, which any thread may use in its turn.

    It is on a graphics card if there is one: the display's, or else any that EGL lists.
    """

    def __init__(self) -> None:
        self._depth = 0  # of nested `current` blocks
        self._window = _hidden_window() if has_display() else None
        try:
            if not self._window:
                with _no_window_current():
                    self.context = _windowless()
                return
            with self.current():
                self.context = adopt_current()
        except Exception as error:  # moderngl raises nothing narrower
            raise no_opengl(error) from None
        if sys.platform == "linux" and _is_software(self.context) and _may_have_a_card():
            # Such as a virtual display on a server. If EGL fails, the display's renderer will do.
            with suppress(Exception), _no_window_current():
                card = _windowless()
                if not _is_software(card):
                    self.context, self._window = card, None

    @contextmanager
    def current(self) -> Iterator[None]:
        """Direct this thread's OpenGL calls here for the length of a block."""
        with ExitStack() as undo:
            if self._window:
                import glfw

                undo.callback(glfw.make_context_current, glfw.get_current_context())
                glfw.make_context_current(self._window)
            elif not self._depth:
                undo.enter_context(_no_window_current())
                undo.enter_context(self.context)
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1


@contextmanager
def _no_window_current() -> Iterator[None]:
    """A thread that has a context of GLX's cannot take one of EGL's as well."""
    glfw = sys.modules.get("glfw")
    with glfw_complaints() if glfw else nullcontext():  # it may not have been started
        window = glfw and glfw.get_current_context()
    with ExitStack() as undo:
        if glfw and window:
            undo.callback(glfw.make_context_current, window)
            glfw.make_context_current(None)
        yield


def _may_have_a_card() -> bool:
    """Asking EGL takes a tenth of a second, and without one of these it would find none."""
    return any(Path("/dev", name).exists() for name in ("dri", "nvidiactl", "dxg"))


def _windowless() -> moderngl.Context:
    """On the first of EGL's devices that is a card, or failing that, on the first that works."""
    if sys.platform != "linux":
        return _standalone(glcontext.default_backend())
    backend, working, failures = glcontext.get_backend_by_name("egl"), [], []
    for index in range(1 if "GLCONTEXT_DEVICE_INDEX" in os.environ else _MOST_DEVICES):
        try:
            working.append(_standalone(partial(backend, device_index=index)))
        except Exception as error:  # glcontext raises nothing narrower
            failures.append(error)
            if "requested device index" in str(error):  # there are no more
                break
        else:
            if not _is_software(working[-1]):
                return working[-1]
    if not working:
        raise failures[0]
    return working[0]


def _standalone(backend: Callable[..., Any]) -> moderngl.Context:
    *wished, least = (100 * major + 10 * minor for major, minor in VERSIONS)
    loader = None
    for version in wished:
        with suppress(Exception):
            loader = loader or backend(mode="standalone", glversion=version)
    context = _adopt(loader or backend(mode="standalone", glversion=least), standalone=True)
    with context:
        pass  # it was born current, which would tie it to this thread
    return context


def _hidden_window() -> Any:
    is_main = threading.current_thread() is threading.main_thread()
    if sys.platform == "darwin" and not is_main:
        return None  # macOS ends a process that makes a window on any other thread
    if sys.platform == "win32" and not is_main:
        return _lasting_thread().submit(_new_window).result()
    return _new_window()


@cache
def _lasting_thread() -> Worker:
    """Windows destroys a window when its thread ends."""
    return Worker()


def _new_window() -> Any:
    choose_window_system()
    import glfw

    with glfw_complaints():
        if not glfw.init():
            return None
        glfw.default_window_hints()
        glfw.window_hint(glfw.VISIBLE, False)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        for major, minor in VERSIONS:
            glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, major)
            glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, minor)
            if window := glfw.create_window(16, 16, "", None, None):
                return window
        return None
