"""The stress test, from Python."""

import itertools
import json
from collections.abc import Iterable
from typing import Any

from viewer.base.values import bounded, parse_count, parse_number
from viewer.export.stills import DEFAULT_SIZE, require_scene
from viewer.gl.surface import off_screen, parse_size
from viewer.runtime.recording import Recording
from viewer.scene.scene import Scene
from viewer.stress.measure import Meter
from viewer.stress.trial import FPS_RANGE, FRAMES_RANGE, MOST_COUNTS, REPEATS_RANGE, Trial


def measure(
    scene: Scene,
    *,
    counts: Iterable[int] | None = None,
    frames: int | None = None,
    size: tuple[int, int] = DEFAULT_SIZE,
    fps: float = 60,
    repeats: int | None = None,
) -> dict[str, Any]:
    """Time fresh copies of `scene` at each count, or search for the most that holds `fps`.

    The result is what `kinetoscope stress --json` writes. `scene` itself is left as it is.
    """
    require_scene(scene)
    recording = Recording.afresh(scene)
    rate = bounded("fps", fps, parse_number, *FPS_RANGE)
    frames = None if frames is None else bounded("frames", frames, parse_count, *FRAMES_RANGE)
    repeats = None if repeats is None else bounded("repeats", repeats, parse_count, *REPEATS_RANGE)
    trial = Trial(recording, _listed(counts), rate, repeats)
    with off_screen(parse_size(size)) as surface:
        report = trial.blank_report(surface, window=False)
        trial.run(Meter(surface), report, frames, lambda work, done: None)
    return json.loads(report.to_json())


def _listed(counts: object) -> list[object]:
    """One count stands for a list of one: as text, it would otherwise be read digit by digit."""
    if isinstance(counts, Iterable) and not isinstance(counts, str):
        return list(itertools.islice(counts, MOST_COUNTS + 1))
    return [] if counts is None else [counts]
