"""The chain scenes."""

from viewer.core.scene import Scene

SCENES: tuple[type[Scene], ...] = ()
