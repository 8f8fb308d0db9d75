"""One frame of a scene, as pixels or as a file."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.foreign import is_array
from viewer.draw.buffers import Snapshot
from viewer.draw.frame import Frame
from viewer.gl.surface import Surface, off_screen, parse_size
from viewer.pointsets.arrays import is_table
from viewer.pointsets.pointset import PointSet
from viewer.runtime.recording import Recording
from viewer.scene.scene import Scene, simulation_of
from viewer.scenes.points import recording_of

DEFAULT_SIZE = (1280, 720)


def render(
    scene: Scene | ArrayLike,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    transparent: bool = False,
    camera: Mapping[str, float] | None = None,
) -> Array:
    """A scene as it is now, or an array of points, as uint8 (height, width, 3), top row first.

    It needs no display. `transparent` leaves out the background, and adds a fourth channel.
    `camera` may give `yaw` and `pitch` in radians, `zoom`, and `x`, `y` and `z` to move by.
    """
    shown = scene if isinstance(scene, Scene) else points_in(scene).start()
    with seen_from(shown, camera), off_screen(parse_size(size)) as surface:
        draw_scene(shown, surface, transparent=transparent)
        return surface.read(transparent=transparent)


@contextmanager
def seen_from(scene: Scene, camera: Mapping[str, float] | None) -> Iterator[None]:
    """Move a scene's camera for the length of a block."""
    simulation = simulation_of(scene)
    home = simulation.viewpoint
    simulation.viewpoint = home.with_radians(camera)
    try:
        yield
    finally:
        simulation.viewpoint = home


def notebook_picture(scene: Scene) -> bytes:
    file = io.BytesIO()
    Image.fromarray(render(scene, size=(960, 540))).save(file, "PNG")
    return file.getvalue()


def points_in(given: object) -> Recording:
    """What to play for something that is not a scene."""
    is_file = isinstance(given, os.PathLike) or (isinstance(given, str) and os.path.lexists(given))
    is_data = is_array(given) or is_table(given) or isinstance(given, Sequence | PointSet)
    if not is_file and (np.isscalar(given) or not is_data):
        require_scene(given)
    return recording_of(given)


def require_scene(scene: object) -> None:
    if not isinstance(scene, Scene):
        raise InputError(
            f"{quoted(scene)} is not a scene. Make one with viewer.create, or call your class."
        )


def frame_of(scene: Scene, surface: Surface) -> Frame:
    """The frame that fills `surface` with what the scene keeps in view."""
    simulation = simulation_of(scene)
    return simulation.frame(simulation.camera((0, 0, *surface.size), surface.scale))


def draw_scene(
    scene: Scene, surface: Surface, *, transparent: bool = False, revision: object = None
) -> str:
    """Fill `surface` with the scene, and name the method that drew it.

    Its state is not uploaded again while the same `revision` is given.
    """
    frame = frame_of(scene, surface)
    if revision:
        state = tuple(simulation_of(scene).state.values())
        frame = replace(frame, snapshot=Snapshot(state, revision))
    frame = replace(frame, background=(0, 0, 0, 0)) if transparent else frame
    method = surface.renderer.draw(frame, surface.framebuffer)
    surface.renderer.release()
    return method


def write_png(path: Path, pixels: Array) -> None:
    Image.fromarray(pixels).save(path, format="PNG")


def write_state(path: Path, scene: Scene) -> None:
    """Every array of the scene's state, as NumPy's NPZ."""
    state = simulation_of(scene).state
    # Not np.savez, whose keywords would clash with a state entry called `file` or `allow_pickle`.
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in state.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)
