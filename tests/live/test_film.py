import runpy
import sys
import weakref
from pathlib import Path

import av
import numpy as np
import pytest

import viewer
from tests.live.pictures import BLUE, GREEN, RED, SHADES, places_of, shades_in
from viewer.base.errors import InputError, MachineError

CLOUD = np.random.default_rng(0).uniform(-1, 1, (500, 3))
SMALL = {"resolution": (320, 240), "size": 12, **SHADES}


def frames_of(path):
    with av.open(path) as film:
        return [frame.to_ndarray(format="rgb24") for frame in film.decode()]


def test_each_update_is_a_frame_and_an_exception_keeps_them(tmp_path, torch):
    shades = [RED, GREEN, BLUE, BLUE, RED]
    path = tmp_path / "a.mp4"
    with pytest.raises(FileNotFoundError), viewer.watch(film=path, fps=10, **SMALL) as view:
        for number, shade in enumerate(shades):
            view.update(torch.tensor(CLOUD[50 * number :], requires_grad=True), shade=shade)
        raise FileNotFoundError
    view.update(CLOUD)
    assert list(map(shades_in, frames_of(path))) == [{shade} for shade in shades]
    with av.open(path) as film:
        assert film.duration == pytest.approx(0.5e6, rel=0.001)  # microseconds


def test_the_view_holds_still_while_the_points_shrink(tmp_path):
    with viewer.watch(film=tmp_path / "a.mp4", **SMALL | {"size": 3, "look": "solid"}) as view:
        for scale in (1, 0.5):
            view.update(CLOUD[:, :2] * scale, shade=GREEN)
    first, second = (np.ptp(places_of(each, GREEN)[1]) for each in frames_of(tmp_path / "a.mp4"))
    assert second / first == pytest.approx(0.5, abs=0.03)


def test_a_finished_watch_keeps_nothing_alive(tmp_path):
    with viewer.watch(film=tmp_path / "a.gif", **SMALL) as view:
        view.update(CLOUD, shade=RED)
    kept = weakref.ref(view)
    del view
    assert kept() is None


def test_a_loop_with_no_update_leaves_the_old_film(tmp_path):
    (path := tmp_path / "a.gif").write_text("old")
    with pytest.warns(UserWarning, match="a.gif was not written"), viewer.watch(film=path):
        pass
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"film": "a.avi"}, "kind of film"),
        ({"film": "nowhere/a.gif"}, "Cannot write"),
        ({"film": "a.gif", "fps": 60}, "50 frames"),
        ({"color_by": "z"}, "color_by"),
        ({"where": "z <"}, "where"),
        ({"memory": -1}, "memory"),
    ],
)
def test_a_bad_option_is_refused_before_the_loop(options, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=said):
        viewer.watch(**options)


@pytest.mark.skipif(sys.platform != "linux", reason="The others always have a display")
def test_with_no_display_it_says_what_to_do():
    with pytest.raises(MachineError, match=r'film="run\.mp4"'):
        viewer.watch()


def test_the_examples_stars_fall_together(tmp_path, monkeypatch):
    example, film = Path(__file__).parents[2] / "docs/examples/loops/nbody.py", tmp_path / "a.mp4"
    monkeypatch.setattr(sys, "argv", ["", "--stars", "300", "--steps", "4", "--film", str(film)])
    names = runpy.run_path(str(example))
    # Inside an even ball, gravity is −r in these units. The spin throws stars out across its axis.
    inward = -(names["velocities"] * names["positions"]).sum() / (names["positions"] ** 2).sum()
    assert inward == pytest.approx(4 * names["STEP"] * (1 - 2 / 3 * 0.75**2), rel=0.15)
    assert len(frames_of(film)) == 4
