"""Ctrl+C in the real command, at the moments and in the places that are worst for it."""

import json
import os
import signal
import subprocess
import sys

import av
import pytest

from tests.support.desktop import PATIENCE, wait_for

COMMAND = [sys.executable, "-m", "viewer"]
ENDLESS = ["render", "drag", "--ticks", "100M", "--size", "320x180"]

# Python runs this first. It presses Ctrl+C, by way of PLACE, at the first call of MOMENT.
SITE = """
import ctypes, signal, sys, time

def press():
    signal.raise_signal(signal.SIGINT)

class Finaliser:
    def __del__(self):
        press()

def watch(frame, event, _):
    if event == "call" and (MOMENT):
        sys.setprofile(None)
        PLACE

sys.setprofile(watch)
"""
PLACES = {
    "exec": "exec('press()')",  # as when an import builds a dataclass
    "callback": "ctypes.CFUNCTYPE(None)(press)()",  # as when llvmlite or PyAV calls back
    "finaliser": "Finaliser()",
}


def calling(name):
    return f"frame.f_code.co_name == {name!r}"


ADDING_A_FRAME = f"{calling('add')} and frame.f_code.co_filename.endswith('films.py')"


@pytest.fixture
def interrupt(tmp_path, tmp_path_factory):
    """Runs a command line, checks that Ctrl+C ended it cleanly, and returns what it printed."""

    def interrupt(arguments, moment, place):
        site = tmp_path_factory.mktemp("site")
        (site / "sitecustomize.py").write_text(
            SITE.replace("(MOMENT)", f"({moment})").replace("  PLACE", f"  {place}")
        )
        done = subprocess.run(
            [*COMMAND, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert "Traceback" not in done.stderr
        assert (done.returncode, done.stderr.splitlines()[-1]) == (130, "Interrupted.")
        return done.stdout

    return interrupt


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("name", ["a.npz", "a.mp4"])
def test_a_signal_leaves_the_old_output_whole(tmp_path, name, number):
    (tmp_path / name).write_text("old")
    command = [*COMMAND, *ENDLESS, "-o", name]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: list(tmp_path.glob(".draft*")), lambda: "a draft")
        process.send_signal(number)
        assert process.stderr.read().endswith("Interrupted.\n")
    assert process.returncode == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "moment", [calling("open_recording"), ADDING_A_FRAME], ids=["no draft", "a draft"]
)
def test_ctrl_c_is_never_lost_inside_a_library(interrupt, tmp_path, moment, place):
    (tmp_path / "a.mp4").write_text("old")
    interrupt([*ENDLESS, "-o", "a.mp4"], moment, PLACES[place])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("line", "moment"),
    [
        ("render drag --size 320x180", "write_png"),
        ("sweep car --turn 90 --radius 9", "touch"),  # while it tries the path, before any work
        ("sweep car --turn 90 --radius 9", "copymode"),
    ],
)
def test_ctrl_c_after_the_last_tick_still_spares_the_old_output(interrupt, tmp_path, line, moment):
    (tmp_path / "a.png").write_text("old")
    interrupt([*line.split(), "-o", "a.png"], calling(moment), PLACES["callback"])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_double_tap_is_one_press_and_a_later_one_does_not_wait(interrupt, tmp_path):
    presses = "press(); press(); print('waited'); time.sleep(1.1); press(); print('waited again')"
    assert interrupt([*ENDLESS, "-o", "a.gif"], ADDING_A_FRAME, presses) == "waited\n"
    assert not list(tmp_path.iterdir())


def test_a_background_job_does_not_hear_ctrl_c(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "render", "drag", "--ticks", "3000", "-o", "a.npz"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    ) as process:
        wait_for(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None, str)
    assert (process.returncode, (tmp_path / "a.npz").exists()) == (0, True)


def test_an_interrupted_stress_test_writes_what_it_has(interrupt, tmp_path):
    line = "stress --counts 1k,2k --set draw=sprites --frames 3 --size 320x180 --json a.json"
    moment = f"{calling('measure')} and frame.f_locals.get('count') == 2000"
    assert "1,000" in interrupt(line.split(), moment, PLACES["callback"])
    assert [run["count"] for run in json.loads((tmp_path / "a.json").read_text())["runs"]] == [1000]


@pytest.mark.parametrize("paused", [False, True])
def test_ctrl_c_closes_the_window(launch, paused):
    window = launch()
    if paused:
        window.keys("p")
        window.wait("workspace.at_rest")
    window.process.send_signal(signal.SIGINT)
    assert window.process.wait(PATIENCE) == 130


def test_ctrl_c_in_the_middle_of_a_frame_keeps_the_film(launch, tmp_path):
    window = launch(size="320x240")
    window.keys("F9")
    window.wait("app.capture.film and app.capture.film.frames >= 3")
    press = "lambda _: __import__('signal').raise_signal(2)"
    print(f"watch(app.capture.film, '_add_frame', {press})", file=window.process.stdin, flush=True)
    assert window.process.wait(PATIENCE) == 130
    (path,) = tmp_path.iterdir()
    with av.open(path) as film:
        assert len(list(film.decode())) >= 4
