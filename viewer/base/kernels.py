"""The decorator that turns a plain function into a compiled kernel.

Numba is imported at the first call of a kernel, so listing scenes or printing help never pays for
it. Kernels check no bounds: their callers validate. They avoid `np.linalg` and `@`, which would
need SciPy.
"""

import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FunctionType
from typing import Any, TypeVar, cast

from viewer.base.background import Task, Worker

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# The last of these is called before a compile that holds the main thread, so that it can say so.
compile_listeners: list[Callable[[], None]] = []

_LOADING_TIME = 0.15  # seconds; machine code that is on disk takes less
_INNER = {"_nrt": False}

_lock = threading.RLock()
_is_non_blocking = ContextVar("is_non_blocking", default=False)
_left_compiling: list[Task[Any]] = []  # the compile that a non-blocking call has left running


class StillCompilingError(Exception):
    """A non-blocking call's kernel is being compiled in the background. Call again later."""


@contextmanager
def non_blocking() -> Iterator[None]:
    """A block in which a kernel that is not ready raises StillCompilingError, and does not wait."""
    token = _is_non_blocking.set(True)
    try:
        yield
    finally:
        _is_non_blocking.reset(token)


def is_compiling() -> bool:
    """Whether any thread is compiling anyone's function, and not just loading it from disk."""
    return bool(getattr(sys.modules.get("viewer.base.compiler"), "under_way", None))


@functools.cache
def _compiler_thread() -> Worker:
    return Worker()


def _obtain(compile_now: Callable[[], Any], is_ready: Callable[[], bool]) -> Any:
    """Machine code for a call whose types of argument are new to this process."""
    if not _is_non_blocking.get():
        # Only the main thread may draw, and it always takes a part of any shared work.
        is_main = threading.current_thread() is threading.main_thread()
        if compile_listeners and is_main and not is_ready():
            compile_listeners[-1]()
        return compile_now()
    for earlier in _left_compiling[:]:
        if not earlier.wait(_LOADING_TIME):
            raise StillCompilingError
        _left_compiling.clear()
        earlier.result()  # a failure is raised, or it would be tried for ever
    task = _compiler_thread().submit(compile_now)
    if not task.wait(_LOADING_TIME):
        _left_compiling[:] = [task]
        raise StillCompilingError
    return task.result()


class _Kernel:
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._options = options
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self._for_python())(*arguments)

    def _for_python(self) -> Any:
        from viewer.base.compiler import compile_lazily

        with _lock:
            if self._dispatcher is None:
                self._dispatcher = compile_lazily(self._linked(), self._options, _obtain)
        return self._dispatcher

    @functools.cached_property
    def for_kernels(self) -> Any:
        from viewer.base.compiler import compile_callee

        return compile_callee(self._linked(), self._options)

    def _linked(self) -> Callable[..., Any]:
        """A copy of the function, in whose globals Numba finds its own dispatchers."""
        function = self._function
        names = function.__globals__.copy()
        for name in function.__code__.co_names:
            if isinstance(names.get(name), _Kernel):
                names[name] = names[name].for_kernels
        copy = FunctionType(
            function.__code__, names, None, function.__defaults__, function.__closure__
        )
        copy.__qualname__ = function.__qualname__
        return copy


def kernel(function: FunctionT) -> FunctionT:
    """Compile `function` at its first call, to run without the interpreter's lock.

    Arguments are positional. It may call other kernels by their bare names.
    """
    return cast(FunctionT, _Kernel(function, {}))


def streaming(function: FunctionT) -> FunctionT:
    """A kernel whose multiplies and adds may be fused, which nearly doubles a vector loop's speed.

    Its last bit can differ between a loop's vector body and its tail, so callers cut the work
    into blocks that do not depend on the number of threads.
    """
    return cast(FunctionT, _Kernel(function, {"fastmath": {"contract", "nnan", "nsz"}}))


def fused(function: FunctionT) -> FunctionT:
    """As `streaming`, for numbers that may be NaN."""
    return cast(FunctionT, _Kernel(function, {"fastmath": {"contract"}}))


def inlined(function: FunctionT) -> FunctionT:
    """A small kernel that is pasted into its callers, so that their loops can vectorise."""
    return cast(FunctionT, _Kernel(function, {"forceinline": True}))


def inner(function: FunctionT) -> FunctionT:
    """A kernel that only other kernels call, and that allocates nothing.

    It counts no references, which makes it quicker to compile and to call.
    """
    return cast(FunctionT, _Kernel(function, _INNER))


def inner_inlined(function: FunctionT) -> FunctionT:
    """As `inner`, and pasted into its callers."""
    return cast(FunctionT, _Kernel(function, _INNER | {"forceinline": True}))
