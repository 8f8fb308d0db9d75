"""The vehicle scenes."""

from viewer.core.scene import Scene
from viewer.scenes.vehicles.drive import Drive

SCENES: tuple[type[Scene], ...] = (Drive,)
