"""The vehicle scenes."""

from viewer.core.scene import Scene

SCENES: tuple[type[Scene], ...] = ()
