"""Numba, with a disk cache that is never stale and never a reason to fail."""

import glob
import hashlib
import inspect
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from viewer.base.errors import MachineError

# Given a way to compile for one call, and a way to ask if that will be quick, returns the result.
Obtainer = Callable[[Callable[[], Any], Callable[[], bool]], Any]

under_way: list[object] = []  # compiles


class _Watcher(event.Listener):  # type: ignore[misc]
    def on_start(self, started: object) -> None:
        under_way.append(started)

    def on_end(self, ended: object) -> None:
        del under_way[-1:]


event.register("numba:compile", _Watcher())


@cache
def _source(file: str) -> bytes:
    return Path(file).read_bytes()


def _names_in(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _ingredients(function: Any, seen: set[object]) -> Iterator[bytes]:
    """All that is frozen into a kernel: its file, the constants that it reads, and its callees."""
    seen.add(function)
    yield _source(function.__code__.co_filename)
    names, scopes = _names_in(function.__code__), [function.__globals__]
    for scope in scopes:  # which grows, for a constant read as `module.NAME`
        for value in (scope[name] for name in names if name in scope):
            if inspect.ismodule(value):
                is_library = value.__name__.partition(".")[0] in ("numpy", "numba")
                if not is_library and all(vars(value) is not each for each in scopes):
                    scopes.append(vars(value))
            elif not callable(value):
                yield pickle.dumps(value)
            elif inspect.isclass(value):
                yield repr(getattr(value, "_fields", getattr(value, "__members__", ""))).encode()
            elif inspect.isfunction(inspect.unwrap(value)) and inspect.unwrap(value) not in seen:
                yield from _ingredients(inspect.unwrap(value), seen)


def _checksum(key: Any, data: bytes) -> str:
    return hashlib.sha256(repr(key).encode() + data).hexdigest()


class _WholeCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache watches only a kernel's own file; this one watches all that goes into it."""

    def _index_key(self, signature: Any, generator: Any) -> Any:
        return (*super()._index_key(signature, generator), self._digest)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(b"".join(_ingredients(self._py_func, set()))).hexdigest()

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.save = self._save_code_first
        self._cache_file.load = self._load_if_whole

    def _save_code_first(self, key: Any, code: Any) -> None:
        """Numba numbers its files, and lists one before writing it. Another process that compiles
        at the same moment, or a kill between the two, could leave the wrong code under a key.
        """
        file = self._cache_file
        index = {old: name for old, name in file._load_index().items() if old[-1] == key[-1]}
        index[key] = file._data_name(int(_checksum(key, b"")[:12], 16))
        data = file._dump(code)
        file._save_data(index[key], (_checksum(key, data), data))
        file._save_index(index)
        for path in Path(self.cache_path).glob(f"{glob.escape(self._impl.filename_base)}.*.nbc"):
            if path.name not in index.values():  # made from an earlier source
                path.unlink()

    def _load_if_whole(self, key: Any) -> Any:
        """Damaged machine code may unpickle well, and then crash the process that runs it."""
        if (name := self._cache_file._load_index().get(key)) is None:
            return None
        checksum, data = self._cache_file._load_data(name)
        return pickle.loads(data) if checksum == _checksum(key, data) else None

    def is_current(self) -> bool:
        with suppress(Exception):
            return any(key[-1] == self._digest for key in self._cache_file._load_index())
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # a damaged entry can fail to unpickle in any way
            return super().load_overload(signature, context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):  # a full disk costs the next launch a compile, and no more
            super().save_overload(signature, result)


class _CalleeCache(_WholeCache):
    """Apart from the entries of the same function, compiled for Python to call."""

    def _index_key(self, signature: Any, generator: Any) -> Any:
        return "callee", *super()._index_key(signature, generator)


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Numba optimises a callee and makes its machine code, and does both again in each caller.

    This keeps it as it is for the callers to link in, and emits nothing.
    """

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for own, shared in zip(
            self._final_module.functions, self._shared_module.functions, strict=True
        ):
            if not own.is_declaration:
                if own.linkage.name == "external":
                    shared.linkage = "linkonce_odr"
                own.linkage = "available_externally"


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def _dispatcher(function: Callable[..., Any], cache: type[_WholeCache], **options: Any) -> Any:
    """NumPy's error model drops the checks that block vectorising."""
    if numba.config.DISABLE_JIT:
        raise MachineError(
            "NUMBA_DISABLE_JIT is set, and Kinetoscope's kernels run only when compiled. Unset it."
        )
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        dispatcher._cache = cache(function)
    return dispatcher


def compile_callee(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """A dispatcher that only other kernels can call."""
    return _dispatcher(
        function, _CalleeCache, no_cpython_wrapper=True, pipeline_class=_CalleeCompiler, **options
    )


def compile_lazily(function: Callable[..., Any], options: dict[str, Any], obtain: Obtainer) -> Any:
    """A dispatcher for Python to call."""
    dispatcher = _dispatcher(function, _WholeCache, nogil=True, **options)
    compile_for = dispatcher._compile_for_args
    dispatcher._compile_for_args = lambda *arguments: obtain(
        partial(compile_for, *arguments), partial(_is_ready, dispatcher)
    )
    return dispatcher


def _is_ready(dispatcher: Any) -> bool:
    """Whether a first call will find its machine code in memory or on disk."""
    on_disk = isinstance(dispatcher._cache, _WholeCache) and dispatcher._cache.is_current()
    return on_disk or bool(dispatcher.signatures)


def cache_folder() -> Path:
    """Where this package's machine code goes. RuntimeError says that there is no such place."""
    return Path(_WholeCache(cache_folder).cache_path)
