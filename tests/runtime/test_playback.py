import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import viewer
from tests.support.scenes import Counter, bits, run
from viewer.draw.buffers import frozen
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.simulation import Input
from viewer.scenes.catalogue import SCENES
from viewer.window.workspace.workspace import Workspace

MOVES = st.one_of(
    st.tuples(st.just("step"), st.integers(1, 60)),
    st.tuples(st.just("steer"), st.sampled_from([None, "up", ()])),
    st.tuples(st.just("gain"), st.integers(-3, 3)),
    st.tuples(st.just("seek"), st.integers(0, 150)),
)


def seek(playback, tick):
    playback.seek(tick)
    playback.catch_up()


@given(st.lists(MOVES, max_size=14))
def test_after_any_moves_the_recording_gives_the_present(moves):
    playback = Playback.of(Recording(Counter), Archive())
    for move, value in moves:
        if move == "step":
            for _ in range(value):
                playback.step()
        elif move == "steer":
            playback.steer(None if value is None else viewer.Controls(held=value))
        elif move == "gain":
            playback.change({"gain": value})
        else:
            seek(playback, value)
    replay = Playback.of(playback.recording(), Archive())
    seek(replay, playback.scene.tick)
    assert bits(replay.scene) == bits(playback.scene)


def test_a_change_to_the_value_that_a_setting_had_is_replayed_too(tmp_path):
    class Halving(Counter):
        def adapt(self, state, previous):
            state["total"] = state["total"] / 2

    scene = run(Halving(), 3)
    total = scene.state()["total"]
    scene.change(gain=1, size=1)
    scene.change(size=1)
    assert scene.state()["total"] == total / 2
    write_scene_file(tmp_path / "run.toml", Recording.of(scene))
    assert bits(viewer.load(tmp_path / "run.toml", scene=Halving)) == bits(scene)


def test_a_read_only_array_is_still_so_after_a_rewind_but_not_in_a_copy():
    class Surveyed(Counter):
        def start(self):
            return super().start() | {"scan": frozen(np.ones(3))}

    playback = Playback.of(Recording(Surveyed), Archive())
    playback.run_to(50)
    seek(playback, 30)
    assert [each.flags.writeable for each in playback.simulation.state.values()] == [True, False]
    assert playback.scene.state()["scan"].flags.writeable


@pytest.mark.parametrize(("reach", "seen"), [(1.0, 1e9), (2e11, 1.5e11)])
def test_a_far_pointer_is_brought_in_unless_the_view_is_as_vast(reach, seen):
    class Sky(Counter):
        def view(self, state):
            return -reach, -reach, reach, reach

        def advance(self, state, controls):
            state["total"] = np.array(controls.pointer)

    assert run(Sky(), 1, viewer.Controls(pointer=(1.5e11, 2))).state()["total"].tolist() == [
        seen,
        2,
    ]


def test_taking_over_after_a_rewind_drops_the_old_future():
    playback = Playback.of(Recording(Counter), Archive())
    for tick in range(100):
        playback.steer(viewer.Controls(pointer=(tick, 0)))
        playback.step()
    seek(playback, 40)
    assert (playback.end, playback.replaying, playback.first_hand) == (100, True, False)
    playback.steer(viewer.Controls())
    assert (playback.end, playback.replaying) == (40, False)
    playback.step()
    assert len(playback.recording(whole=True).inputs) == 41


def test_a_change_made_in_the_past_wins_over_a_recorded_one_that_it_rules_out():
    playback = Playback.of(Recording(SCENES["snow"], 0, {"flakes": 10}), Archive())
    playback.step()
    playback.change({"draw": "each"})
    playback.step()
    seek(playback, 0)
    playback.change({"flakes": 60_000})
    seek(playback, 2)
    assert (playback.fault, playback.scene.settings.draw) == (None, "auto")
    assert [entry.changes for entry in playback.recording().inputs] == [{"flakes": 60_000}]


def test_a_files_own_refused_change_stops_it():
    inputs = [Input(1, None, {"draw": "each"})]
    playback = Playback.of(Recording(SCENES["snow"], 0, {"flakes": 60_000}, inputs, 5), Archive())
    seek(playback, 5)
    assert "stopped at tick 1: draw=each takes 50,000" in str(playback.fault)


def test_histories_share_one_budget_and_still_rewind_exactly():
    budget, size = 4_000_000, 50_000  # ten checkpoints in all
    archive = Archive(budget)
    playbacks = [Playback.of(Recording(Counter, 0, {"size": size}), archive) for _ in range(3)]
    tracemalloc.start()
    for _ in range(500):
        for playback in playbacks:
            playback.step()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert budget / 2 < held <= peak < 1.02 * budget
    seek(playbacks[0], 123)
    assert bits(playbacks[0].scene) == bits(run(Counter(size=size), 123))


def test_a_scene_too_large_for_any_checkpoint_says_so():
    playback = Playback.of(Recording(Counter, 0, {"size": 1000}), Archive(5000))
    playback.step()
    with pytest.raises(ValueError, match="too large to rewind"):
        playback.seek(0)
    assert playback.scene.tick == 1


def test_a_state_that_stops_being_finite_stops_the_scene_until_a_restart():
    class Exploding(Counter):
        def advance(self, state, controls):
            state["total"] += np.inf if self.tick == 4 else 1

    playback = Playback(Exploding(), Archive())
    for _ in range(9):
        playback.step()
    assert str(playback.fault) == "exploding stopped at tick 5: 'total' is no longer finite."
    playback.restart()
    playback.step()
    assert (playback.fault, playback.scene.state()["total"].tolist()) == (None, [1])


@pytest.mark.parametrize("gap", [np.nan, np.inf])
@pytest.mark.parametrize("when", ["start", "adapt", "advance"])
def test_an_array_that_begins_with_gaps_plays_on(when, gap):
    def with_gap(rows):
        return {"gappy": np.append(np.zeros((rows, 3)), [[gap] * 3], axis=0)}

    class Gappy(Counter):
        def start(self):
            return with_gap(20_000) if when == "start" else {}

        def adapt(self, state, previous):
            state.update(with_gap(9) if when == "adapt" else {})

        def advance(self, state, controls):
            state.update(with_gap(self.tick) if when == "advance" else {})

    playback = Playback(Gappy(), Archive())
    playback.change({"gain": 2})
    playback.run_to(30)
    seek(playback, 3)
    playback.run_to(40)
    assert not np.isfinite(playback.scene.state()["gappy"]).all()


class Walker(Counter):
    def start(self):
        self.steps = []
        return {"x": np.zeros(1)}

    def advance(self, state, controls):
        self.steps.append(controls.held)
        state["x"][0] = len(self.steps)


@pytest.mark.parametrize("ticks", [(49,), (40, 45), (0, 7), (21, 50, 20)])
@pytest.mark.parametrize("is_given", [False, True])
def test_a_scene_that_counts_on_self_is_rewound_by_way_of_its_start(ticks, is_given):
    archive = Archive()
    playback = Playback(Walker(), archive) if is_given else Playback.of(Recording(Walker), archive)
    playback.run_to(50)
    for tick in ticks:
        seek(playback, tick)
        assert (playback.scene.tick, playback.scene.state()["x"]) == (tick, [tick])
    playback.steer(viewer.Controls(held="up"))
    playback.step()
    assert (playback.scene.state()["x"], playback.warning) == ([ticks[-1] + 1], "")


@pytest.mark.parametrize("is_exact", [False, True])
def test_the_window_says_when_a_scene_cannot_be_rewound(is_exact):
    chance = np.random.default_rng(0)

    class Wandering(Counter):
        def start(self):
            return {"x": np.zeros((300, 200), order="F")[::2]}

        def advance(self, state, controls):
            state["x"] += (self.random() if is_exact else chance).random(200)

    workspace = Workspace(Recording(Wandering))
    workspace.active.playback.run_to(50)
    workspace.step_back()
    workspace.active.playback.catch_up()
    workspace.collect()
    assert workspace.active.scene.tick == 49
    assert workspace.toast is None if is_exact else "cannot be rewound" in workspace.toast.text
