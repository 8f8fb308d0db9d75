"""What the gallery offers: every scene and preset, with the picture that was drawn of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from viewer.base.arrays import Array
from viewer.scenes.catalogue import FAMILIES, SOURCES, Family, presets
from viewer.window.workspace.workspace import Workspace

THUMBNAILS = Path(__file__).parent / "thumbnails"  # drawn by scripts/thumbnails.py


@dataclass(frozen=True)
class GalleryItem:
    name: str
    summary: str
    family: Family
    scene: str  # its own name, unless it is a preset

    @cached_property
    def picture(self) -> Array | None:
        """Read-only, so that it is sent to the driver once."""
        try:
            with Image.open(THUMBNAILS / f"{self.name}.webp") as image:
                return np.asarray(image.convert("RGB"))
        except OSError:
            return None

    def open_in(self, workspace: Workspace, *, beside: bool) -> None:
        if self.name == self.scene:
            workspace.show_scene(SOURCES[self.name], beside=beside)
            workspace.paused = False
        else:
            workspace.say(self.summary)
            workspace.play(presets()[self.name].read(), beside=beside)


def sections() -> dict[str, list[GalleryItem]]:
    """The scenes, and then the presets, each in the order of the families."""
    scenes = [
        GalleryItem(scene.name, scene.summary, family, scene.name)
        for family in FAMILIES
        for scene in family.sources
    ]
    described = [(name, each.summary, each.scene) for name, each in presets().items()]
    variations = [
        GalleryItem(name, summary, scene.family, scene.name)
        for scene in scenes
        for name, summary, of_scene in described
        if of_scene == scene.name
    ]
    return {"Scenes": scenes, "Presets": variations}
