"""What a user's scene may do, and the mistakes that it is told of."""

import copy
import io
import json
import threading
import weakref

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.support.desktop import wait_for
from tests.support.scenes import Counter, bits, run
from viewer.base import interrupts
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.scene_file import write_scene_file
from viewer.runtime.tasks import Tasks
from viewer.scene.scene import simulation_of
from viewer.scene.source import DataScene, Description
from viewer.window.workspace.workspace import Workspace


class Namesake(Counter):
    """It uses names that the engine once gave a meaning to, and some that it might have."""

    class Settings(Counter.Settings):
        draw: int = viewer.setting(3)
        flakes: str = viewer.setting("corn")
        flake_size: bool = viewer.setting(True)

    count_setting = "size"

    def start(self):
        self._count = self._state = self._events = self.count = self.events = "mine"
        self.step = self.state = self.change = self.data = self._simulation = 0.1
        self.simulation = self._run = self._restart = self._playing_itself = "mine"
        return super().start()


def test_no_name_of_an_attribute_or_a_setting_is_the_engines():
    workspace = Workspace(scene := Namesake())
    for _ in range(30):
        workspace.step_forward()
    workspace.seek(7)
    workspace.active.playback.catch_up()
    assert simulation_of(scene).state["total"] == run(Counter(), 7).state()["total"]
    workspace.change_count(1)
    assert (scene.settings.size, scene._state, scene._count) == (2, "mine", "mine")
    report = viewer.measure(scene, counts=[5], frames=2, size=(32, 32))
    assert [(run["count"], run["draw"], run["flake_size"]) for run in report["runs"]] == [
        (5, "quads", None)
    ]
    assert report["settings"]["draw"] == 3


def test_stress_measures_the_declared_values_in_turn():
    class Varied(Counter):
        class Settings(Counter.Settings):
            label: str = viewer.setting("plain", stress=("a", "b"))

    def measured(scene):
        return [run["draw"] for run in viewer.measure(scene, frames=1, size=(8, 8))["runs"]]

    assert (measured(Varied()), measured(Varied(label="c"))) == (["a", "b"], ["c"])


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"count_setting": "sise"}, "count_setting is 'sise', which names no setting"),
        ({"count_setting": "label"}, "takes a number"),
        ({"hints": ("Space", "jump")}, "hints takes pairs"),
        ({"hints": {"Space": "jump"}}, "hints takes pairs"),
        ({"hints": "Space jumps"}, "hints takes pairs"),
        ({"keys": ["B"]}, "keys takes a dict"),
        ({"keys": {"boost": "B"}}, "'BOOST', which is not a spare key"),
        ({"keys": {"P": "poke"}}, "'P', which is not a spare key"),
        ({"rate": 0}, "rate is 0"),
        ({"hints": property(lambda self: "Space jumps")}, "hints takes pairs"),
        ({"autopilot": lambda self, state: "up"}, "autopilot returned 'up'"),
        ({"advance": lambda self, state, _: state.update(a=None)}, r"state\['a'\] holds"),
        ({"start": lambda self: {"total": np.zeros(1), "a": {"x": 1}}}, r"state\['a'\] holds"),
        ({"start": lambda self: {"total": np.zeros(1), "a": [object()]}}, r"state\['a'\] holds"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_cure(members, words):
    with pytest.raises(ValueError, match=words):
        type("Faulty", (Counter,), members)().step()


@pytest.mark.parametrize(
    ("state", "words"),
    [(None, "start returned None"), ([1], r"start returned \[1\]"), ({"a": [[1], []]}, "lengths")],
)
def test_a_start_that_gives_no_arrays_is_refused(state, words):
    with pytest.raises(ValueError, match=words):
        type("Faulty", (Counter,), {"start": lambda self: state})()


class Weights(DataScene):
    class Settings:
        rows: int | None = viewer.setting(None, low=1)
        column: str = viewer.setting("mass")

    count_setting = "rows"

    @classmethod
    def describe(cls, data):
        rows = len(data["mass"])
        return Description(f"{rows} rows", "", highest={"rows": rows}, choices={"column": [*data]})

    def start(self):
        return {"total": 0.0}

    def advance(self, state, controls):
        state["total"] += sum(self.data[self.settings.column][: self.settings.rows])

    def draw(self, state, picture):
        picture.in_use(rows=len(self.data["mass"]))


def test_a_scenes_data_names_it_bounds_its_settings_and_goes_to_its_copies(tmp_path):
    workspace = Workspace(Weights(data := {"mass": [1, 2, 4], "volume": [8, 16, 32]}))
    with pytest.raises(ValueError, match="rows takes 1 to 3"):
        workspace.change_count(1)
    workspace.change_count(-1)
    workspace.cycle("column")
    workspace.duplicate()
    workspace.step_forward()
    twin = workspace.active.scene
    assert (twin.name, twin.state()["total"], twin.data is data) == ("3 rows", 24, True)
    write_scene_file(tmp_path / "run.toml", workspace.active.playback.recording())
    workspace.read_file(tmp_path / "run.toml")
    assert workspace.active.scene is not twin
    assert workspace.active.scene.data is data


def test_chance_repeats_within_a_step_unless_it_names_a_stream():
    scene = run(Counter(seed=5), 3)
    first, again = scene.random().random(), scene.random().random()
    assert first == again == np.random.default_rng([5, 3]).random()
    assert len({scene.random(stream=stream).random() for stream in range(4)}) == 4


def test_a_dropped_scene_is_freed_at_once_and_a_copy_is_its_own():
    scene = run(Counter(), 2)
    twin = run(copy.deepcopy(scene), 1)
    assert (scene.tick, bits(twin)) == (2, bits(run(Counter(), 3)))
    reference = weakref.ref(scene)
    del scene
    assert reference() is None


def saved_and_loaded(playback, folder):
    write_scene_file(folder / "run.toml", playback.recording())
    return viewer.load(folder / "run.toml", scene=type(playback.scene))


@pytest.mark.parametrize("steps", [0, 5])
def test_what_was_done_before_the_window_opened_is_saved_too(steps, tmp_path):
    scene = run(viewer.create("snow", flakes=50), steps, viewer.Controls(pointer=(0.3, 0.1)))
    scene.change(flakes=80)
    playback = Playback(run(scene, steps), Archive())
    playback.run_to(60)
    playback.seek(0)
    playback.run_to(40)
    assert bits(saved_and_loaded(playback, tmp_path)) == bits(scene)


def test_a_run_that_a_file_could_not_repeat_is_not_saved():
    class Fed(Counter):
        def __init__(self, data):
            super().__init__()

    (meddled := run(Counter(), 2)).tick = 40
    for scene, words in ((meddled, "not recorded"), (Fed([1]), "arguments of Fed")):
        with pytest.raises(ValueError, match=words):
            Playback(scene, Archive()).recording()


def test_a_change_that_a_step_makes_is_not_made_twice(tmp_path):
    class Growing(Counter):
        def advance(self, state, controls):
            self.change(gain=self.settings.gain + 1)

    playback = Playback(Growing(), Archive())
    playback.run_to(4)
    assert saved_and_loaded(playback, tmp_path).settings.gain == 5


def test_a_step_and_the_change_that_it_makes_see_each_other_s_entries():
    class Growing(Counter):
        def adapt(self, state, previous):
            state["adapted"] = state["before"] + 1

        def advance(self, state, controls):
            state["before"] = 1
            self.change(gain=5)
            state["after"] = state["adapted"] + 1

    state = run(Growing(), 1).state()
    assert [state[name] for name in ("before", "adapted", "after")] == [1, 2, 3]


@pytest.mark.parametrize(("version", "steps"), [(2, 0), (3, 4)])
def test_only_an_older_run_drops_what_a_step_stores_after_a_change(tmp_path, version, steps):
    class Late(Counter):
        def start(self):
            return {"steps": 0}

        def advance(self, state, controls):
            self.change(gain=self.settings.gain + 1)
            state["steps"] = state["steps"] + 1

    (path := tmp_path / "old.toml").write_text(f'format = {version}\nscene = "late"\nticks = 4')
    playback = Playback(viewer.load(path, scene=Late), Archive())
    assert playback.scene.state()["steps"] == steps
    assert saved_and_loaded(playback, tmp_path).state()["steps"] == steps
    playback.restart()
    playback.run_to(4)
    assert playback.scene.state()["steps"] == 4


def test_a_step_returns_its_events_and_knows_who_is_playing():
    class Telling(Counter):
        def advance(self, state, controls):
            controls.emit("told", itself=controls.playing_itself)

    scene = Telling()
    assert scene.step() == [("told", {"itself": True})]
    assert scene.step(viewer.Controls()) == [("told", {"itself": False})]


class Asking(Counter):
    work = staticmethod(lambda: {"Value": np.array([0.1 + 0.2])})

    def advance(self, state, controls):
        if not state["total"][0] and (answer := controls.ask("sum", self.work)):
            state["total"][0] = self.tick + answer["Value"][0]


def test_without_a_window_a_question_is_answered_at_once():
    assert run(Asking(), 3).state()["total"].tolist() == [0.1 + 0.2]


@pytest.mark.parametrize("answered", [False, True])
def test_a_late_answer_replays_in_its_tick_without_the_work(answered, tmp_path, monkeypatch):
    ready, work = threading.Event(), Asking.work
    monkeypatch.setattr(Asking, "work", staticmethod(lambda: ready.wait() and work()))
    playback = Playback(scene := Asking(), Archive())
    playback.tasks = Tasks()
    playback.run_to(45)
    ready.set()
    if answered:
        wait_for(lambda: playback.step() or scene.state()["total"][0], lambda: "an answer")
    end = bits(scene)
    monkeypatch.setattr(Asking, "work", None)
    assert bits(saved_and_loaded(playback, tmp_path)) == end
    playback.seek(25)
    playback.run_to(end[0])
    assert bits(scene) == end


def test_work_that_is_no_longer_asked_for_is_stopped():
    started, stopped = threading.Event(), threading.Event()

    def endless():
        started.set()
        try:
            while True:
                interrupts.check()
        finally:
            stopped.set()

    (tasks := Tasks()).answer("a", endless)
    assert started.wait(60)
    tasks.keep_only(())
    assert stopped.wait(60)


def test_a_notebook_shows_a_scene_as_its_picture():
    scene = run(Counter(), 9)
    shown = np.asarray(Image.open(io.BytesIO(scene._repr_png_())))
    assert (shown == viewer.render(scene, size=(960, 540))).all()


def test_a_preset_is_created_with_its_settings_under_ours():
    scene = viewer.create("Snow-Classic", seed=2, Flakes=10)
    assert bits(scene) == bits(viewer.create("snow", seed=2, rules="classic", flakes=10))


def test_a_film_goes_on_from_where_the_scene_stands_at_its_own_rate(tmp_path):
    scene = run(type("Quick", (Counter,), {"rate": 100})(), 5)
    viewer.film(scene, tmp_path / "a.gif", ticks=40, size=(64, 64))
    with Image.open(tmp_path / "a.gif") as film:
        assert (scene.tick, film.n_frames) == (45, 10)


def test_measure_gives_what_the_command_writes(kinetoscope):
    line = "stress crowd --counts 9 --frames 2 --size 32x32 --json -"
    written = json.loads(kinetoscope(*line.split()).out)
    report = viewer.measure(viewer.create("crowd"), counts=[9], frames=2, size=(32, 32))
    assert (report.keys(), report["settings"]) == (written.keys(), written["settings"])
    assert [(run["count"], run["frames"]) for run in report["runs"]] == [(9, 2)]
