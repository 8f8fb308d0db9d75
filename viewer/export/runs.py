"""Playing a recording without a window, into a picture, a film or an archive of arrays."""

from collections.abc import Callable
from pathlib import Path

from viewer.base import interrupts
from viewer.base.files import replacing
from viewer.base.values import choose
from viewer.core.history import Archive
from viewer.core.playback import Playback
from viewer.core.recording import Recording
from viewer.export.films import filming, frame_rate
from viewer.export.stills import draw_scene, write_png, write_state
from viewer.gl.surface import Size, off_screen

SUFFIXES = (".png", ".gif", ".mp4", ".npz")


def export_run(
    recording: Recording, ticks: int, path: Path, size: Size, on_tick: Callable[[], object]
) -> None:
    """Run `ticks` ticks and write what the suffix of `path` asks for, whole or not at all."""
    suffix = choose(path.suffix, SUFFIXES, "kind of output")
    playback = Playback.of(recording, Archive(0))
    scene = playback.scene

    def run_to(tick: int) -> None:
        while scene.tick < tick:
            interrupts.check()
            playback.step()
            if playback.fault:
                raise playback.fault
            on_tick()
        playback.apply_due_inputs()

    if suffix == ".npz":
        with replacing(path) as draft:
            run_to(ticks)
            write_state(draft, scene)
    elif suffix == ".png":
        with replacing(path) as draft, off_screen(size) as surface:
            run_to(ticks)
            draw_scene(scene, surface)
            write_png(draft, surface.read())
    else:
        rate = frame_rate(path, scene.rate)
        with off_screen(size) as surface, filming(path, size, rate) as add_frame:
            # Frames are placed by tick, so the film's speed does not depend on this machine's.
            for frame in range(max(1, round(ticks * rate / scene.rate))):
                run_to(round(frame * scene.rate / rate))
                draw_scene(scene, surface)
                add_frame(surface.read())
            run_to(ticks)
