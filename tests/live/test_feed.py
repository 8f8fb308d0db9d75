"""Which updates reach the viewer's real process. It draws off screen, as it does for a notebook."""

import itertools
import math
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from scripts.soak_watch import random_update
from tests.live.pictures import BLUE, GREEN, RED, SHADES, shades_in
from tests.support.desktop import wait_for
from viewer.base.errors import InputError
from viewer.draw.viewpoint import Viewpoint
from viewer.live import feed
from viewer.live.feed import Feed
from viewer.live.options import Options
from viewer.live.updates import HeldUpdate
from viewer.live.window import Recent
from viewer.notebook.cells import WANTED
from viewer.pointsets.arrays import as_point_set

COUNT = 40_000  # too many to be copied when they are held back
CLOUD = np.random.default_rng(0).uniform(-1, 1, (COUNT, 3)).astype("f4")


class OnACard:
    def __init__(self, array):
        self.array, self.fetches = array, 0

    def __array__(self, dtype=None, copy=None):
        self.fetches += 1
        return self.array


class Screen:
    """A cell that takes every picture."""

    def __init__(self):
        self.feed = Feed(
            Options(
                (320, 240), Viewpoint(), 10**7, SHADES | {"points": 1000, "size": 8}, in_cell=True
            )
        )
        self.feed.on_picture, self.seen = self.take, []
        self.feed.post(WANTED)
        self.numbers = itertools.count(1)

    def take(self, pixels):
        self.seen.append(shades_in(pixels))
        self.feed.post(WANTED)

    def update(self, positions, *, is_copy_due=False, **attributes):
        self.feed._copy_due = 0 if is_copy_due else math.inf
        self.feed.offer(next(self.numbers), positions, attributes)

    def busy(self):
        """Stop the viewer just after it has been sent a red frame. Returns its process."""
        wait_for(lambda: self.feed._is_ready and self.feed._is_taken, lambda: "a ready viewer")
        (process := psutil.Process(self.feed._process.pid)).suspend()
        self.update(CLOUD, shade=RED)
        return process

    def at_the_end(self):
        self.feed.secure()
        self.feed.flush()
        return shades_in(self.feed.last_picture(90))


@pytest.fixture(scope="module")
def screen():
    yield (screen := Screen())
    screen.feed.close()


def test_every_frame_is_one_whole_update_and_the_last_stays(screen):
    shade = np.zeros(COUNT)
    screen.seen.clear()
    for step in itertools.count():
        for half in np.split(shade, 2):  # in place, with time between for a careless copy
            half[:] = (RED, GREEN)[step % 2]
            time.sleep(0.001)
        count = COUNT - 1000 * (step % 7)
        screen.update(CLOUD[:count], shade=shade[:count])
        if sum(map(bool, screen.seen)) >= 12:
            break
    shade[:] = BLUE
    screen.update(CLOUD, shade=shade)
    assert screen.at_the_end() == {BLUE}
    assert max(map(len, screen.seen)) == 1


@pytest.mark.parametrize("as_tensors", [False, True])
def test_an_update_that_was_held_back_is_shown_during_a_long_step(screen, torch, as_tensors):
    def kind(array):
        return torch.tensor(array).requires_grad_() * 1 if as_tensors else array

    viewer = screen.busy()
    screen.update(kind(CLOUD), shade=kind(np.full(COUNT, float(GREEN))))
    screen.seen.clear()
    viewer.resume()
    wait_for(lambda: {GREEN} in screen.seen, lambda: screen.seen)
    screen.update(CLOUD, shade=BLUE)
    assert screen.at_the_end() == {BLUE}


def test_only_what_is_shown_is_fetched_from_a_device(screen):
    viewer, arrays = screen.busy(), [OnACard(CLOUD) for _ in range(50)]
    for array in arrays:
        screen.update(array, shade=BLUE)
    viewer.resume()
    assert screen.at_the_end() == {BLUE}
    assert [array.fetches for array in arrays] == [0] * 49 + [1]


class Table:
    """As a data frame is: nothing cheap tells whether it has changed."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values

    def copy(self):
        return Table(self.values.copy())


@pytest.mark.parametrize(
    ("count", "kind", "is_copy_due"),
    [(2000, np.asarray, False), (COUNT, np.asarray, True), (COUNT, Table, False)],
)
def test_an_update_that_was_copied_is_shown_as_it_was_given(screen, count, kind, is_copy_due):
    viewer, shade = screen.busy(), np.full(count, GREEN)
    screen.update(CLOUD[:count], shade=kind(shade), is_copy_due=is_copy_due)
    shade[1:] = BLUE
    viewer.resume()
    assert screen.at_the_end() == {GREEN}


def test_an_update_that_was_overwritten_gives_way_to_the_newest_copy(screen):
    viewer, shade = screen.busy(), np.full(COUNT, GREEN)
    screen.update(CLOUD, shade=shade, is_copy_due=True)
    green = screen.feed._held.number
    shade[:] = RED
    screen.update(CLOUD, shade=shade)
    shade[COUNT // 2 :] = BLUE
    screen.seen.clear()
    viewer.resume()
    # An earlier test's picture may be green too, and may still be on its way.
    wait_for(
        lambda: screen.feed._last_sent == green and {GREEN} in screen.seen, lambda: screen.seen
    )
    with pytest.warns(UserWarning, match=f"Update {green:,} is on show"):
        assert screen.at_the_end() == {GREEN}


@pytest.mark.parametrize(
    ("step", "copying", "apart"), [(0.5, 0.01, 1), (0.03, 0.001, 4), (0.03, 0.02, 14)]
)
def test_copies_are_made_ten_times_a_second_in_a_twentieth_of_the_time(
    screen, monkeypatch, step, copying, apart
):
    viewer, copied = screen.busy(), []
    screen.feed._copy_due = 0
    with screen.feed._lock, monkeypatch.context() as patch:
        for number in range(30):
            began = screen.feed._began + 10 + number * step
            clock = SimpleNamespace(
                sleep=time.sleep, monotonic=iter([began, began + copying]).__next__
            )
            patch.setattr(feed, "time", clock)
            screen.feed.offer(next(screen.numbers), CLOUD, {"shade": GREEN})
            copied.append(screen.feed._held.is_copy)
    viewer.resume()
    assert screen.at_the_end() == {GREEN}
    assert np.flatnonzero(copied).tolist() == list(range(0, 30, apart))


@pytest.mark.parametrize(
    ("positions", "attributes", "said"),
    [
        (CLOUD.T, {}, "Transpose"),
        (CLOUD, {"shade": [1, 2]}, "2 values"),
        ({"a": [1]}, {}, "x"),
        ({"x": ["a"], "y": [1]}, {}, "real numbers"),
        ({"positions": np.ones((2, 5))}, {}, "x"),
    ],
)
def test_a_bad_update_is_refused_in_the_loop(screen, positions, attributes, said):
    with pytest.raises(InputError, match=said):
        screen.update(positions, **attributes)
        screen.feed.secure()
    screen.update(CLOUD, shade=GREEN)
    assert screen.at_the_end() == {GREEN}


def test_the_viewer_outlasts_updates_of_any_count_and_type(screen):
    chance = np.random.default_rng(0)
    for _ in range(12):
        positions, attributes = random_update(chance)
        screen.update(positions, **attributes, shade=attributes.get("b", RED))
        screen.at_the_end()
    screen.update(CLOUD, shade=GREEN)
    assert screen.at_the_end() == {GREEN}


@pytest.mark.parametrize("kind", ["float32", "bfloat16"])
def test_a_write_to_a_tensor_is_noticed(torch, kind):
    tensor = torch.zeros(COUNT, 3, dtype=getattr(torch, kind), requires_grad=True)
    update = HeldUpdate(1, tensor, {}, room=0)
    assert (update.can_be_checked, update.has_changed) == (True, False)
    with torch.no_grad():
        tensor += 1
    assert update.has_changed


@pytest.mark.parametrize("kind", ["f2", ">f8", "U3", "O", "M8[s]", "f4,i2"])
def test_a_write_to_an_array_of_any_type_and_layout_is_noticed(kind):
    values = np.zeros((3, 999), kind).T[::-2]
    update = HeldUpdate(1, values, {}, room=0)
    assert not update.has_changed
    values[200:300, 2] = np.ones(1, "i8").astype(kind)
    assert update.has_changed


def test_recent_frames_keep_within_their_memory():
    recent = Recent(10_000)
    for count in (100, 200, 300, 150):  # of 20 bytes each
        recent.add(as_point_set(CLOUD[:count], {"mass": np.ones(count)}))
    assert list(map(len, recent.frames)) == [300, 150]
    recent.add(as_point_set(CLOUD))
    assert list(map(len, recent.frames)) == [COUNT]
