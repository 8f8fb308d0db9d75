"""Shapely, imported at its first use, so that a launch which needs no geometry does not wait.

`lazy_loader.load` will not do: before Python 3.12, a second thread can see its module half loaded.
"""

import importlib
from typing import TYPE_CHECKING

__all__ = ["shapely"]


class _Deferred:
    def __getattr__(self, name: str) -> object:
        return getattr(importlib.import_module("shapely"), name)


if TYPE_CHECKING:
    import shapely
else:
    shapely = _Deferred()
