"""Kinetoscope: a viewer for millions of particles, towed trailers and inverse kinematics."""

from typing import TYPE_CHECKING

from viewer import scene
from viewer.base.lazy_names import lazy_names

if TYPE_CHECKING:
    from viewer.draw.orbit import Orbit
    from viewer.draw.picture import Picture
    from viewer.export.runs import film
    from viewer.export.stills import render
    from viewer.pointsets.frames import load_points
    from viewer.scene.controls import Controls
    from viewer.scene.scene import Scene
    from viewer.scene.settings import setting
    from viewer.scenes.catalogue import create, load
    from viewer.scenes.points import points
    from viewer.stress.interface import measure
    from viewer.window.launch import show

__all__ = [
    "Controls",
    "Orbit",
    "Picture",
    "Scene",
    "create",
    "film",
    "load",
    "load_points",
    "measure",
    "points",
    "render",
    "setting",
    "show",
]

# Each name is imported on first use, so that `--help` and `viewer.chains` load no OpenGL.
_HOMES = {
    "Controls": "scene.controls",
    "Orbit": "draw.orbit",
    "Picture": "draw.picture",
    "Scene": "scene.scene",
    "create": "scenes.catalogue",
    "film": "export.runs",
    "load": "scenes.catalogue",
    "load_points": "pointsets.frames",
    "measure": "stress.interface",
    "points": "scenes.points",
    "render": "export.stills",
    "setting": "scene.settings",
    "show": "window.launch",
}
__getattr__ = lazy_names(globals(), _HOMES)


def _as_png(shown: "Scene") -> bytes:
    from viewer.export.stills import notebook_picture

    return notebook_picture(shown)


scene.as_png = _as_png


def __dir__() -> list[str]:
    return __all__
