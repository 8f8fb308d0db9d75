import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import viewer
from tests.support.scenes import Counter, run
from viewer.export import films
from viewer.export.runs import export_run
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.scenes.catalogue import SCENES


def ticks_shown(frames):
    """Counter draws a disc that moves a hundredth of a world unit a tick."""
    height, width = frames[0].shape[:2]
    columns = [np.nonzero(frame[..., 0] > 128)[1].mean() + 0.5 for frame in frames]
    return 100 * ((np.array(columns) - width / 2) / (height / 2) + 0.6)


def test_a_gif_plays_at_the_scenes_speed(tmp_path):
    export_run(
        Playback.of(Recording(Counter), Archive(0)),
        120,
        path := tmp_path / "a.gif",
        (321, 201),
    )
    with Image.open(path) as film:
        frames = [
            (np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(film)
        ]
        assert (film.size, film.info["loop"]) == ((321, 201), 0)
    assert [duration for _, duration in frames] == [40] * 50
    assert ticks_shown([frame for frame, _ in frames]) == pytest.approx(
        2.4 * np.arange(50), abs=0.7
    )


def test_a_gifs_last_frame_has_the_scenes_colours(tmp_path):
    export_run(
        Playback.of(Recording(SCENES["drive"]), Archive(0)),
        15,
        path := tmp_path / "a.gif",
        (200, 200),
    )
    with Image.open(path) as film:
        film.seek(5)
        shown = np.array(film.convert("RGB")).astype(int)
    true = viewer.render(run(viewer.create("drive"), 12), size=(200, 200))
    assert np.abs(shown - true).max() <= 16
    assert np.abs(shown - true).mean() < 0.5


def test_an_mp4_of_an_odd_size_has_a_frame_a_tick(tmp_path):
    export_run(
        Playback.of(Recording(Counter), Archive(0)),
        60,
        path := tmp_path / "a.mp4",
        (321, 201),
    )
    with av.open(path) as film:
        frames = [frame.to_ndarray(format="rgb24") for frame in film.decode()]
        assert film.duration == pytest.approx(1e6, rel=0.001)  # microseconds
    assert frames[0].shape == (202, 322, 3)
    assert ticks_shown([frame[:201, :321] for frame in frames]) == pytest.approx(range(60), abs=0.5)
    assert frames[0][0, 0].tolist() == pytest.approx([9, 13, 23], abs=3)


GROWTH = """
import sys, pathlib, numpy, psutil
from viewer.export.films import filming
with filming(pathlib.Path(sys.argv[1]), (320, 180), 60) as add_frame:
    for frame in range(700):
        add_frame(numpy.full((180, 320, 3), frame % 256, "u1"))
        if frame in (199, 699):
            print(psutil.Process().memory_info().rss)
"""


def test_memory_does_not_grow_with_an_mp4s_length(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", GROWTH, tmp_path / "a.mp4"])
    early, late = map(int, output.split())
    assert late - early < 0.1 * 500 * 320 * 180 * 3


def test_without_the_video_extra_an_mp4_is_refused_with_the_cure(
    kinetoscope, monkeypatch, tmp_path
):
    monkeypatch.setattr(films, "can_write_mp4", lambda: False)
    status, _, said = kinetoscope("render", "snow", "-o", "a.mp4")
    assert (status, "pip install" in said, list(tmp_path.iterdir())) == (1, True, [])
