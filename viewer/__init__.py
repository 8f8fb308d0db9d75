"""Kinetoscope: a viewer for inverse-kinematics chains, towed trailers and a globe of snow."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewer.core.controls import Controls
    from viewer.core.picture import Picture
    from viewer.core.scene import Scene
    from viewer.core.settings import setting
    from viewer.export.stills import render
    from viewer.scenes.catalogue import create
    from viewer.window.launch import show

__all__ = ["Controls", "Picture", "Scene", "create", "render", "setting", "show"]

# Each name is imported on first use, so that `--help` and `viewer.chains` load no OpenGL.
_HOMES = {
    "Controls": "core.controls",
    "Picture": "core.picture",
    "Scene": "core.scene",
    "create": "scenes.catalogue",
    "render": "export.stills",
    "setting": "core.settings",
    "show": "window.launch",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'viewer' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"viewer.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
