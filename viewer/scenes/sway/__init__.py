"""Towing at speed, where the place of the load decides whether a rig sways."""

from viewer.scene.scene import Scene
from viewer.scenes.sway.scene import Sway

SCENES: tuple[type[Scene], ...] = (Sway,)
