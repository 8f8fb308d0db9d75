"""Kinetoscope: a viewer for millions of particles, towed trailers and inverse kinematics."""

import lazy_loader

from viewer import scene

# The names are in __init__.pyi. Each is imported at its first use,
# so `--help` loads no OpenGL.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _as_png(shown) -> bytes:
    from viewer.export.stills import notebook_picture

    return notebook_picture(shown)


scene.as_png = _as_png
