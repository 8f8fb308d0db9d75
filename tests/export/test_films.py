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
        assert (film.start_time, film.duration) == pytest.approx((0, 1e6), abs=1000)  # µs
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


@pytest.mark.parametrize(
    ("size", "matrix", "weights"),
    [((1280, 720), 1, (0.2126, 0.7152, 0.0722)), ((640, 360), 6, (0.299, 0.587, 0.114))],
)
def test_an_mp4_has_the_colours_that_players_assume_for_its_size(tmp_path, size, matrix, weights):
    colour = np.array([20, 230, 40])
    with films.filming(path := tmp_path / "a.mp4", size, 30) as add_frame:
        add_frame(np.full((size[1], size[0], 3), colour, "u1"))
    with av.open(path) as film:
        (frame,) = film.decode()
        codec = film.streams.video[0].codec_context
        tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
    luma = colour @ weights / 255
    blue, red = ((colour[each] / 255 - luma) / (2 - 2 * weights[each]) for each in (2, 0))
    stored = [np.frombuffer(plane, "u1")[0] for plane in frame.planes]
    assert stored == pytest.approx([16 + 219 * luma, 128 + 224 * blue, 128 + 224 * red], abs=1.5)
    assert tags == (matrix, 1, 1, 1)


FILLING = """
import av, pathlib, resource, numpy
from viewer.base.errors import MachineError
from viewer.export.films import filming
noise = numpy.random.default_rng(0).integers(0, 256, (70, 64, 96, 3), "u1")
noise[:, :32] = 3 * numpy.arange(70).reshape(-1, 1, 1, 1)
def film(path):
    with filming(path, (96, 64), 30, keep_partial=True) as add_frame:
        for frame in noise:
            add_frame(frame)
for suffix in (".gif", ".webp", ".mp4"):
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    film(whole := pathlib.Path("whole" + suffix))
    length = whole.stat().st_size
    for name, limit in (("half", length // 2), ("nearly", length - 9), ("none", 50)):
        try:
            while True:  # x264's films differ by some bytes from run to run, so one may just fit
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
                film(path := pathlib.Path(name + suffix))
                with av.open(path) as fitted:
                    assert len(list(fitted.decode())) == len(noise)
                limit = path.stat().st_size - 9
                path.unlink()
        except MachineError as error:
            print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a file's size")
def test_when_the_disk_fills_the_film_so_far_can_be_played(tmp_path):
    (tmp_path / "half.gif").write_text("old")
    command = [sys.executable, "-B", "-c", FILLING]  # under a limit, Python saves half its bytecode
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    said = done.stdout.decode().splitlines()
    assert (len(said), done.stderr) == (9, b"")
    assert all("Free some space" in line for line in said)
    assert (tmp_path / "half.gif").read_text() == "old"
    (tmp_path / "half.gif").unlink()
    kept = [*tmp_path.glob("half*"), *tmp_path.glob("nearly*")]
    assert (len(kept), len(list(tmp_path.iterdir()))) == (6, 9)
    for path in kept:
        assert any(f"kept as {path.name}" in line for line in said)
        if path.suffix == ".mp4":
            with av.open(path) as film:
                frames = [frame.to_ndarray(format="rgb24") for frame in film.decode()]
        else:
            with Image.open(path) as film:
                frames = [np.array(each.convert("RGB")) for each in ImageSequence.Iterator(film)]
        assert len(frames) >= (69 if path.stem == "nearly" else 25), path
        greys = [frame[:16].mean() for frame in frames[:22]]
        assert greys == pytest.approx(3 * np.arange(22), abs=12 if path.suffix == ".gif" else 2)
