"""Numba, with a disk cache that is never stale and never a reason to fail."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache


@cache
def _source_digest(package: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()


class _PackageCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache watches only a kernel's own file; this one watches the files beside it too."""

    def _index_key(self, signature: Any, generator: Any) -> Any:
        return (*super()._index_key(signature, generator), self._digest())

    def _digest(self) -> str:
        return _source_digest(Path(self._py_func.__code__.co_filename).parent)

    def is_current(self) -> bool:
        with suppress(Exception):
            return any(key[-1] == self._digest() for key in self._cache_file._load_index())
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


def compile_lazily(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """A dispatcher for `function`. NumPy's error model drops the checks that block vectorising."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        dispatcher._cache = _PackageCache(function)
    return dispatcher


def is_ready(dispatcher: Any) -> bool:
    """Whether a first call will find its machine code in memory or on disk."""
    on_disk = isinstance(dispatcher._cache, _PackageCache) and dispatcher._cache.is_current()
    return on_disk or bool(dispatcher.signatures)
