"""What we ask of the driver that moderngl does not: errors, timers, fences and mapping."""

import ctypes
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_int, c_ssize_t, c_uint, c_uint64, c_void_p
from typing import Any

import moderngl

from viewer.base.errors import MachineError

COPY_READ_BUFFER, COPY_WRITE_BUFFER = 0x8F36, 0x8F37
MAP_WRITE, MAP_INVALIDATE_BUFFER, MAP_PERSISTENT, MAP_COHERENT = 0x2, 0x8, 0x40, 0x80
CLIENT_STORAGE, DEPTH_BUFFER_BIT = 0x200, 0x100
TEXTURE_0, TEXTURE_2D, TEXTURE_BUFFER = 0x84C0, 0x0DE1, 0x8C2A
R8, R32F, R32UI = 0x8229, 0x822E, 0x8236

_TIME_ELAPSED, _RESULT = 0x88BF, 0x8866
_COMMANDS_COMPLETE, _TIMEOUT_EXPIRED = 0x9117, 0x911B
_MOST_ERRORS = 8  # a driver holds one of each kind, but one that has lost its card repeats itself

if sys.platform == "win32":
    _prototype = ctypes.WINFUNCTYPE
else:
    _prototype = ctypes.CFUNCTYPE


class Functions:
    """One context's OpenGL functions, which it keeps as its `extra`."""

    def __init__(self, address_of: Callable[[str], int]) -> None:
        def load(name: str, result: Any, *arguments: Any) -> Any:
            return _prototype(result, *arguments)(address_of(name))

        self.new_queries = load("glGenQueries", None, c_int, c_void_p)
        self.delete_queries = load("glDeleteQueries", None, c_int, c_void_p)
        self.begin_query = load("glBeginQuery", None, c_uint, c_uint)
        self.end_query = load("glEndQuery", None, c_uint)
        self.read_query = load("glGetQueryObjectui64v", None, c_uint, c_uint, c_void_p)
        self.new_fence = load("glFenceSync", c_void_p, c_uint, c_uint)
        self.wait_for_fence = load("glClientWaitSync", c_uint, c_void_p, c_uint, c_uint64)
        self.delete_fence = load("glDeleteSync", None, c_void_p)
        self.flush = load("glFlush", None)
        self.clear = load("glClear", None, c_uint)
        self.get_integers = load("glGetIntegerv", None, c_uint, c_void_p)
        self.use_program = load("glUseProgram", None, c_uint)
        self.set_integer = load("glUniform1i", None, c_int, c_int)
        self.bind_buffer = load("glBindBuffer", None, c_uint, c_uint)
        self.buffer_storage = load("glBufferStorage", None, c_uint, c_ssize_t, c_void_p, c_uint)
        self.map_buffer = load("glMapBufferRange", c_void_p, c_uint, c_ssize_t, c_ssize_t, c_uint)
        self.unmap_buffer = load("glUnmapBuffer", None, c_uint)
        self.copy_buffer = load("glCopyBufferSubData", None, c_uint, c_uint, *[c_ssize_t] * 3)
        self.new_textures = load("glGenTextures", None, c_int, c_void_p)
        self.activate_texture = load("glActiveTexture", None, c_uint)
        self.bind_texture = load("glBindTexture", None, c_uint, c_uint)
        self.attach_buffer = load("glTexBuffer", None, c_uint, c_uint, c_uint)
        self.copy_to_texture = load("glCopyTexSubImage2D", None, c_uint, *[c_int] * 7)

    def integer(self, name: int) -> int:
        """One of the driver's limits."""
        values = (c_int * 4)()
        self.get_integers(name, values)
        return values[0]


class OutOfMemoryError(MachineError):
    def __init__(self) -> None:
        super().__init__(
            "The graphics driver ran out of memory. Use a lower count or a smaller size."
        )


def take_errors(context: moderngl.Context) -> list[str]:
    """The errors that the driver has noted since it was last asked."""
    errors: list[str] = []
    while len(errors) < _MOST_ERRORS and (error := context.error) != "GL_NO_ERROR":
        errors.append(error)
    return errors


def check_errors(context: moderngl.Context) -> None:
    """OpenGL fails in silence, and carries on with a picture that lacks something.

    Only want of memory stops the work. Drivers differ in what else they object to, and the
    picture is often whole all the same.
    """
    errors = take_errors(context)
    if "GL_OUT_OF_MEMORY" in errors:
        raise OutOfMemoryError
    if errors:
        message = f"The graphics driver reported {errors[0]}, so the picture may be wrong."
        warnings.warn(message, RuntimeWarning, stacklevel=1)


@contextmanager
def errors_checked(context: moderngl.Context) -> Iterator[None]:
    """Also names the true cause of moderngl's complaint about a target that got no memory."""
    try:
        yield
    finally:
        check_errors(context)


class Timer:
    """The time that the card spends on the calls made inside a `with` block.

    moderngl's own query keeps 32 bits of nanoseconds, which start again from 0 after 4.3 seconds.
    """

    def __init__(self, context: moderngl.Context) -> None:
        self._gl: Functions = context.extra
        self._query, self._began = c_uint(), 0.0
        self._gl.new_queries(1, ctypes.byref(self._query))

    def __enter__(self) -> None:
        self._began = time.perf_counter()
        self._gl.begin_query(_TIME_ELAPSED, self._query)

    def __exit__(self, *_: object) -> None:
        self._gl.end_query(_TIME_ELAPSED)

    @property
    def seconds(self) -> float:
        """Of the last block. It waits for the card to finish that."""
        nanoseconds = c_uint64()
        self._gl.read_query(self._query, _RESULT, ctypes.byref(nanoseconds))
        # For a block that draws nothing, llvmpipe gives the time since the machine started.
        return min(nanoseconds.value / 1e9, time.perf_counter() - self._began)

    def close(self) -> None:
        self._gl.delete_queries(1, ctypes.byref(self._query))


class Fence:
    """A mark after the calls made so far, which are sent on their way."""

    def __init__(self, context: moderngl.Context) -> None:
        self._gl: Functions = context.extra
        self._fence = self._gl.new_fence(_COMMANDS_COMPLETE, 0)
        self._gl.flush()

    def has_passed(self, nanoseconds: int = 0) -> bool:
        return self._gl.wait_for_fence(self._fence, 0, nanoseconds) != _TIMEOUT_EXPIRED

    def wait(self) -> None:
        """Until the card has done them all. The fence is then spent."""
        while not self.has_passed(10**8):
            pass  # Python sees Ctrl+C between waits
        self._gl.delete_fence(self._fence)


@contextmanager
def frames_in_flight(context: moderngl.Context) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each frame, which waits only for the frame before it.

    So the processor prepares one frame while the card draws the last, as a window's swap lets it.
    """
    fences: deque[Fence] = deque()

    def submit() -> None:
        fences.append(Fence(context))
        if len(fences) > 1:
            fences.popleft().wait()

    try:
        yield submit
    finally:
        while fences:
            fences.popleft().wait()
