"""Redraws the pictures in the window's gallery, for every scene and preset or for those named.

Run it from the checkout: python -m scripts.thumbnails [NAME ...]
"""

import sys
from dataclasses import replace

from PIL import Image

from viewer.export.stills import frame_of
from viewer.gl.surface import off_screen
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.scenes.catalogue import open_source
from viewer.window.ui.gallery_items import THUMBNAILS, sections

SIZE = (480, 270)  # twice a card's, for dense screens

_USUAL_TICK = 240
_TICKS = {"juggle": 420, "solvers": 100, "drive": 500, "park": 330, "turn": 330, "robot": 200}


def draw(name: str) -> Image.Image:
    """Without its notes and graphs, which would be too small to read."""
    playback = Playback.of(open_source(name), Archive(0))
    playback.run_to(_TICKS.get(name, _USUAL_TICK))
    with off_screen((2 * SIZE[0], 2 * SIZE[1])) as surface:
        frame = frame_of(playback.scene, replace(surface, scale=1.5))
        surface.renderer.draw(replace(frame, readouts=None), surface.framebuffer)
        return Image.fromarray(surface.read()).reduce(2)


def main() -> None:
    names = [item.name for items in sections().values() for item in items]
    THUMBNAILS.mkdir(exist_ok=True)
    for path in THUMBNAILS.iterdir():
        if path.stem not in names:
            path.unlink()
    for name in sys.argv[1:] or names:
        draw(name).save(THUMBNAILS / f"{name}.webp", quality=85)


if __name__ == "__main__":
    main()
