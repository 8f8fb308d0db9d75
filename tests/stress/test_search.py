import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.scene.settings import Declaration
from viewer.stress.capacity import CapacitySearch

SPRITES = ("--set", "draw=sprites", "--fps", 50)


@given(st.integers(0, 60_000_000))
def test_the_search_ends_just_under_the_true_capacity(limit):
    search = CapacitySearch(Declaration(1, low=1, high=50_000_000), 4000, limit)
    while not search.is_over:
        search.record(search.count)
    found = search.capacity
    best = min(limit, 50_000_000)
    assert best / 1.07 - 1 <= found <= best


def test_capacity_is_the_largest_count_whose_frames_fit(stress):
    out, report = stress("--fps", 50, frames=())
    sprites, haze = report["capacity"].values()
    assert (18_800 <= sprites < 20_000, 188_000 <= haze < 200_000) == (True, True)
    assert report["capacity_range"] == {"sprites": [sprites] * 2, "haze": [haze] * 2}
    assert (report["searches"]["haze"], report["warnings"]) == ([haze] * 3, [])
    assert f"sprites: {sprites:,}, from {sprites:,} to {sprites:,} in 3 searches" in out
    frames = {run["count"]: run["frames"] for run in report["runs"] if run["draw"] == "sprites"}
    assert (frames[64_000], frames[sprites]) == (3, 29)  # a plain failure is not timed for long


def slow_down_by_turns(machine, factors):
    """Every search starts at 4,000."""
    turns, last = iter(factors), {"scene": None, "factor": 1}

    def slowness(scene):
        if scene and scene is not last["scene"] and scene.settings.grains == 4000:
            last.update(scene=scene, factor=next(turns))
        if isinstance(last["factor"], BaseException):
            raise last["factor"]
        return last["factor"]

    machine.slowness = slowness


@pytest.mark.parametrize(("factors", "warns"), [((1, 2, 1.4), True), ((1, 1.15, 1.08), False)])
def test_the_middle_search_is_reported_and_disagreement_is_named(stress, machine, factors, warns):
    slow_down_by_turns(machine, factors)
    out, report = stress(*SPRITES)
    most, least, middle = report["searches"]["sprites"]
    assert [most, least, middle] == pytest.approx([19_400 / each for each in factors], rel=0.035)
    assert report["capacity"] == {"sprites": middle}
    assert report["capacity_range"] == {"sprites": [least, most]}
    assert middle == max(run["count"] for run in report["runs"] if run["frame_ms"]["p95"] <= 20)
    sentence = f"disagree, from {least:,} to {most:,}"
    assert (sentence in out, [sentence in each for each in report["warnings"]]) == (
        warns,
        [True] * warns,
    )


def test_repeats_are_as_many_as_asked_for_and_only_of_a_search(stress):
    _, report = stress(*SPRITES, "--repeats", 1)
    assert (len(report["searches"]["sprites"]), report["warnings"]) == (1, [])
    assert "Only a search" in stress("--repeats", 2, "--counts", 5, status=2)[0]
    assert "1 to 100" in stress("--repeats", 0, status=2)[0]


def test_a_search_that_is_cut_short_does_not_widen_the_range(stress, machine):
    slow_down_by_turns(machine, (1, KeyboardInterrupt()))
    _, report = stress(*SPRITES, status=130)
    (capacity,) = report["capacity"].values()
    assert (report["interrupted"], report["capacity_range"]) == (True, {"sprites": [capacity] * 2})
    assert "only one search was finished" in report["warnings"][0]


def test_slow_frames_end_the_search_within_a_minute(stress, machine):
    machine.seconds_a_grain = {"sprites": 1e-7, "haze": 1e-7}
    machine.step = 0.93
    _, report = stress("--fps", 1)
    assert machine.now < 58
    assert report["capacity"].keys() == {"sprites", "haze"}
    assert ["cut short" in each for each in report["warnings"]] == [True, True]


@pytest.mark.parametrize(
    ("step", "cure"), [(0, "a smaller frame, such as --size 8x4"), (0.02, "a step cheaper")]
)
def test_where_nothing_holds_the_best_rate_and_a_cure_are_given(stress, machine, step, cure):
    machine.step, machine.seconds_a_grain["sprites"] = step, 0.025 - step
    out, report = stress(*SPRITES, "--set", "grains=3")
    assert (report["capacity"], report["capacity_range"]) == ({"sprites": 0}, {"sprites": [0, 0]})
    (warning,) = report["warnings"]
    assert "The best rate was 40 fps, at a count of 1. Try a lower rate, such as --fps 29" in out
    assert cure in warning
    assert stress(*SPRITES, "--set", "grains=3", "--fps", 29)[1]["capacity"] == {"sprites": 1}


@pytest.mark.parametrize(
    ("first", "said"), [(10**7, "the most that the scene takes"), (256_000, "need more memory")]
)
def test_a_capacity_that_speed_did_not_set_says_so(stress, machine, monkeypatch, first, said):
    machine.seconds_a_grain["sprites"] = 0
    monkeypatch.setattr("viewer.stress.capacity._PRECISION", 5)
    _, report = stress(*SPRITES, "--set", f"grains={first}")
    assert report["capacity"] == {"sprites": first}
    assert [said in each for each in report["warnings"]] == [True]


@pytest.mark.parametrize(
    ("options", "load"), list(itertools.product([(), ("--counts", 9)], [0.1, 0.5]))
)
def test_a_busy_machine_is_named(stress, machine, options, load):
    machine.load = load
    out, report = stress(*SPRITES, *options)
    busy = "The machine was busy: other programs took 50% of the processor."
    assert [each.startswith(busy) for each in report["warnings"]] == [True] * (load == 0.5)
    assert (busy in out) == (load == 0.5)
