import numpy as np
import pytest

from viewer.core.clock import Clock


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
