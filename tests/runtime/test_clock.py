import numpy as np
import pytest

from viewer.runtime.clock import Clock


@pytest.mark.parametrize("frame_rate", [15, 50, 59.94, 60, 75, 144])
def test_speed_is_exact_in_the_long_run(frame_rate):
    clock = Clock()
    ticks = sum(clock.ticks_due(1 / frame_rate, 60) for _ in range(3000))
    assert ticks == pytest.approx(3000 * 60 / frame_rate, abs=1)


def test_jitter_never_shows_as_no_tick_and_then_two():
    clock = Clock()
    instants = (np.arange(2000) + np.random.default_rng(0).uniform(-0.08, 0.08, 2000)) / 60
    assert {clock.ticks_due(seconds, 60) for seconds in np.diff(instants)} == {1}


def test_a_long_stall_is_not_made_up():
    clock = Clock()
    assert [clock.ticks_due(seconds, 60) for seconds in (30, 1 / 60)] == [15, 1]


def frames_between_ticks(refresh_rate, tick_rate=60, jitter=0.001):
    """On a display that is steady, as seen by a program that wakes up to `jitter` seconds off."""
    clock, count = Clock(), round(30 * refresh_rate)
    instants = np.arange(count) / refresh_rate
    instants += np.random.default_rng(1).uniform(-jitter, jitter, count)
    due = np.array([clock.ticks_due(seconds, tick_rate) for seconds in np.diff(instants)])
    assert due.max() == 1
    assert due.sum() == pytest.approx(30 * tick_rate, abs=2)
    return np.diff(np.flatnonzero(due))[tick_rate:]


@pytest.mark.parametrize(("refresh_rate", "tick_rate"), [(120, 60), (240, 60), (60, 30), (120, 30)])
def test_a_display_at_a_multiple_of_the_rate_gets_one_spacing(refresh_rate, tick_rate):
    assert set(frames_between_ticks(refresh_rate, tick_rate, 0.1 / refresh_rate)) == {
        refresh_rate // tick_rate
    }


def test_a_display_just_off_a_multiple_slips_only_as_often_as_it_must():
    gaps = frames_between_ticks(119.88)
    assert (gaps != 2).sum() <= 4  # 30 s at 0.12 frames a second short


@pytest.mark.parametrize(("refresh_rate", "spacings"), [(75, {1, 2}), (144, {2, 3}), (165, {2, 3})])
def test_on_any_other_display_each_tick_gets_a_frame_next_to_its_time(refresh_rate, spacings):
    gaps = frames_between_ticks(refresh_rate)
    assert set(gaps) == spacings
    lateness = np.cumsum(gaps - refresh_rate / 60)  # frames
    assert np.ptp(lateness) < 1.1
