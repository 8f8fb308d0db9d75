"""The window goes on while a scene's code, a file or a compile does not. Gates stand for time."""

import subprocess
import sys
import threading
import tracemalloc

import pytest
from numba.core.compiler_lock import global_compiler_lock

import viewer
from tests.support import scenes
from tests.support.desktop import PATIENCE, wait_for
from viewer.base import files, kernels
from viewer.base.errors import InputError
from viewer.runtime.recording import Recording
from viewer.scenes.catalogue import SCENES
from viewer.window import precompile
from viewer.window.workspace import jobs
from viewer.window.workspace.workspace import Workspace


class Counter(scenes.Counter):
    count_setting = "size"


@pytest.fixture
def gate():
    yield (gate := threading.Event())
    gate.set()


def settle(workspace):
    while lines := workspace.busy_queues:
        lines[0].wait()
        workspace.collect()


def test_during_a_long_tick_the_window_obeys_and_the_scenes_keys_wait_their_turn(gate):
    class Slow(Counter):
        def advance(self, state, controls):
            gate.wait()

    workspace = Workspace(slow := Slow(), timeout=0)
    for _ in range(5):
        workspace.advance(1 / 60)
    workspace.change_count(1)
    workspace.change({"size": "nonsense"})
    workspace.show_family(0)
    assert (workspace.active.scene.name, slow.tick, slow.settings.size) == ("drag", 0, 1)
    gate.set()
    settle(workspace)
    assert slow.settings.size == 2
    assert "size cannot be 'nonsense'" in workspace.toast.text


def test_a_scene_that_is_starting_has_its_name_and_takes_its_keys(gate):
    class Late(Counter):
        def start(self):
            gate.wait()
            return super().start()

    workspace = Workspace(Recording(Late, 0, {"size": 4}), timeout=0)
    tile = workspace.active
    workspace.change_count(1)
    assert (tile.scene.name, tile.in_use("size"), tile.has_started) == ("late", 4, False)
    gate.set()
    settle(workspace)
    assert (type(tile.scene), tile.scene.settings.size) == (Late, 5)


@pytest.mark.parametrize("beside", [False, True])
def test_a_late_refusal_puts_back_the_scene_that_was_running(gate, beside):
    class Refusing(Counter):
        def start(self):
            if self.settings.size == 2 and gate.wait():
                raise InputError("Not two.")
            return super().start()

    workspace = Workspace(running := Refusing(), timeout=0)
    workspace.play(Recording(Refusing, 0, {"size": 2}), beside=beside)
    gate.set()
    settle(workspace)
    assert [tile.scene for tile in workspace.tiles] == [running] == [workspace.active.scene]
    assert (workspace.toast.text[:7], workspace.failure) == ("Not two", None)

    first = Workspace(None, timeout=0)
    gate.clear()
    first.play(Recording(Refusing, 0, {"size": 2}))
    gate.set()
    settle(first)
    assert str(first.failure) == "Not two."


def test_a_placeholder_runs_none_of_the_authors_code_and_bears_a_bad_default(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (path := tmp_path / "odd.py").write_text(
        "import viewer\n"
        "class Odd(viewer.Scene):\n"
        "    class Settings:\n"
        "        size: int = viewer.setting(0, low=1)\n"
        "    hints = property(lambda self: self.mine)\n"
    )
    (workspace := Workspace(None)).read_file(path)
    tile = workspace.active
    assert (tile.scene.name, tile.scene.hints, tile.reloader.code.path) == ("odd", (), path)
    assert "size cannot be 0" in tile.code_error


def test_the_scene_runs_on_while_a_file_is_read(gate):
    workspace = Workspace(running := Counter(), timeout=0)
    workspace.read(lambda: gate.wait() and Recording(SCENES["drag"]), "long.toml")
    workspace.advance(1 / 60)
    workspace.active.jobs.wait()
    assert (running.tick, workspace.reading[0].current[0]) == (1, "Reading long.toml")
    gate.set()
    settle(workspace)
    assert (workspace.active.scene.name, workspace.toast.text) == ("drag", "Playing long.toml")


def test_a_recording_takes_memory_in_proportion_to_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", 60_000)  # reading reserves this, untouched

    def peak_for(count):
        inputs = "".join(f"[[input]]\ntick = {n}\npointer = [{n}, 9]\n" for n in range(count))
        (path := tmp_path / "long.toml").write_text(f"scene = 'drag'\n{inputs}")
        tracemalloc.start()
        try:
            workspace.open_file(path)
            assert workspace.active.playback.end == count - 1
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    workspace = Workspace(Recording(SCENES["drag"]))
    peak_for(2)
    assert peak_for(1200) < 3.5 * peak_for(400) < 3000 * 1200


def test_r_cuts_short_a_tick_that_would_never_end(gate, monkeypatch):
    class Endless(Counter):
        def advance(self, state, controls):
            gate.set()
            while self.settings.size == 1:
                pass

    monkeypatch.setattr(jobs, "_STUCK_AFTER_SECONDS", -1)
    workspace = Workspace(Endless(), timeout=0)
    workspace.advance(1 / 60)
    gate.wait()
    workspace.change_count(1)
    workspace.restart()
    settle(workspace)
    workspace.step_forward()
    settle(workspace)
    assert (workspace.active.scene.tick, workspace.active.playback.fault) == (1, None)


def test_a_non_blocking_call_leaves_its_kernel_compiling_and_gets_it_later():
    @kernels.kernel
    def doubled(number):
        return 2 * number

    def non_blocking_call():
        try:
            with kernels.non_blocking():
                return doubled(21)
        except kernels.StillCompilingError:
            return None

    with global_compiler_lock:
        assert [non_blocking_call(), non_blocking_call()] == [None, None]
    assert wait_for(non_blocking_call, lambda: "a compile") == 42


def test_precompiling_tries_each_key_and_choice_of_a_scene_that_it_has_never_heard_of():
    class New(Counter):
        class Settings(Counter.Settings):
            fancy: bool = viewer.setting(False)

        keys = {"B": "boost"}  # noqa: RUF012

        def advance(self, state, controls):
            seen.update(controls.held, [self.settings.fancy])

    seen = set()
    precompile.exercise(New(), thoroughly=True)
    assert seen >= {"boost", "action", "press", True, False}


def test_the_precompiling_process_goes_when_the_windows_does():
    command = [sys.executable, "-m", precompile.__name__]
    done = subprocess.run(command, input=b"", capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_shown_scene_never_holds_the_window(launch, tmp_path):
    (program := tmp_path / "held.py").write_text("""
import threading, viewer
class Held(viewer.Scene):
    gate = threading.Event()
    def start(self): return {}
    def draw(self, state, picture): pass
    def advance(self, state, controls):
        if self.tick == 5:
            self.gate.wait()
viewer.show(Held())
""")
    window = launch("python", program)
    window.wait("scene.tick == 5 and workspace.active.jobs.are_running")
    window.keys("p")
    window.wait("workspace.paused")
    assert window.ask("scene.tick") == 5
