"""The scene that shows point data with nothing written: framed, coloured, and with a legend."""

from viewer.scenes.points.opening import open_points, points, recording_of
from viewer.scenes.points.scene import Points

__all__ = ["Points", "open_points", "points", "recording_of"]
