"""Playing a scene without a window, into a picture, a film or an archive of arrays."""

import math
import os
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from viewer.base import interrupts
from viewer.base.errors import InputError
from viewer.base.files import replacing
from viewer.base.values import bounded, choose, parse_count, parse_number
from viewer.export.films import FILM_SUFFIXES, filming, frame_rate
from viewer.export.stills import (
    DEFAULT_SIZE,
    draw_scene,
    points_in,
    seen_from,
    write_png,
    write_state,
)
from viewer.gl.surface import Size, off_screen, parse_size
from viewer.notebook.kernel import in_notebook
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.scene_file import MOST_TICKS
from viewer.scene.scene import Scene
from viewer.scene.simulation import Simulation

SUFFIXES = (".png", ".gif", ".mp4", ".npz", ".webp")
TURNTABLE_RANGE = (0.1, 3600)  # seconds


def film(
    scene: Scene | ArrayLike,
    path: str | os.PathLike[str],
    *,
    ticks: int = 240,
    size: tuple[int, int] = DEFAULT_SIZE,
    turntable: float | None = None,
    camera: Mapping[str, float] | None = None,
) -> None:
    """Let `scene` play itself for `ticks` more ticks, and write them as a film.

    With `turntable`, the film is of the camera going once round the result, in that many seconds.
    """
    shown = scene if isinstance(scene, Scene) else points_in(scene).start()
    choose(Path(path).suffix, FILM_SUFFIXES, "kind of film")
    length = bounded("ticks", ticks, parse_count, 0, MOST_TICKS)
    if turntable is not None:
        turntable = bounded("turntable", turntable, parse_number, *TURNTABLE_RANGE)
    playback = Playback(shown, Archive(0))
    with seen_from(shown, camera):
        export_run(playback, length, Path(path), parse_size(size), turntable=turntable)
    if in_notebook():
        from viewer.notebook.outputs import show_film

        show_film(Path(path))


def export_run(
    playback: Playback,
    ticks: int,
    path: Path,
    size: Size,
    on_progress: Callable[[float], object] = lambda share: None,
    *,
    turntable: float | None = None,
    transparent: bool = False,
) -> None:
    """Run `ticks` ticks and write what the suffix of `path` asks for, whole or not at all."""
    suffix = choose(path.suffix, SUFFIXES, "kind of output")
    if transparent and suffix != ".png":
        raise InputError("Only a .png can have a transparent background.")
    if turntable and suffix not in FILM_SUFFIXES:
        raise InputError(f"A turntable is a film. Write one of {', '.join(FILM_SUFFIXES)}.")
    scene, first = playback.scene, playback.scene.tick
    if turntable and not playback.simulation.camera((0, 0, 1, 1), 1).turns:
        raise InputError(f"{scene.name} is flat, and a turntable needs a scene in 3D.")

    def run_for(count: int) -> None:
        playback.run_to(first + count, lambda: on_progress((scene.tick - first) / ticks))

    if suffix == ".npz":
        with replacing(path) as draft:
            run_for(ticks)
            write_state(draft, scene)
    elif suffix == ".png":
        with replacing(path) as draft, off_screen(size) as surface:
            run_for(ticks)
            draw_scene(scene, surface, transparent=transparent)
            write_png(draft, surface.read(transparent=transparent))
    else:
        tick_rate = 60 if turntable else scene.rate
        rate = frame_rate(path, tick_rate)
        with off_screen(size) as surface, filming(path, size, rate) as add_frame:
            if turntable:
                run_for(ticks)
                moments = _turn(playback.simulation, max(2, round(turntable * rate)), on_progress)
            else:
                moments = _play(run_for, max(1, round(ticks * rate / tick_rate)), tick_rate / rate)
            revision = object() if turntable else None
            with closing(moments):
                for _ in moments:
                    draw_scene(scene, surface, revision=revision)
                    add_frame(surface.read())
            run_for(ticks)


def _play(run_for: Callable[[int], None], frames: int, ticks_a_frame: float) -> Generator[None]:
    """Frames are placed by tick, so a film's speed does not depend on this machine's."""
    for frame in range(frames):
        run_for(round(frame * ticks_a_frame))
        yield


def _turn(
    simulation: Simulation, frames: int, on_progress: Callable[[float], object]
) -> Generator[None]:
    """Move the camera for each frame. The last stops a step short of the first, so a film loops."""
    home, yaw = simulation.viewpoint, math.degrees(simulation.camera((0, 0, 1, 1), 1).angles[0])
    try:
        for frame in range(frames):
            interrupts.check()
            simulation.viewpoint = replace(home, yaw=yaw + 360 * frame / frames)
            yield
            on_progress((frame + 1) / frames)
    finally:
        simulation.viewpoint = home
