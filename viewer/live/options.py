"""What a watch is to look like. It is checked in the loop's process, where a refusal is raised."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from viewer.draw.viewpoint import Viewpoint
from viewer.pointsets.sources import PointSource
from viewer.scene.scene import simulation_of
from viewer.scenes.points import Points, points


class Options(NamedTuple):
    size: tuple[int, int]  # pixels
    viewpoint: Viewpoint
    memory: int  # bytes of recent frames
    settings: Mapping[str, Any]
    in_cell: bool

    def scene(self) -> Points:
        """With a live source of its own, which has no frames yet."""
        scene = points(PointSource("watch", is_live=True), **self.settings)
        simulation_of(scene).viewpoint = self.viewpoint
        return scene
