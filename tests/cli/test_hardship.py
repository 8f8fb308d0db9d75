"""The real command on a machine that is short of memory, disk, rights or OpenGL."""

import json
import os
import resource
import subprocess
import sys

import pytest

from tests.gl.pictures import METHODS

COMMAND = [sys.executable, "-B", "-m", "viewer"]  # under a limit, Python saves half its bytecode
SMALL = ("--size", "320x180")


def kinetoscope(folder, *arguments, limit=None, environment=None):
    return subprocess.run(
        [*COMMAND, *arguments],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
    )


def ends_with(done, status, said):
    assert "Traceback" not in done.stderr
    assert (done.returncode, said in done.stderr) == (status, True), done.stderr


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("snow --set flakes=2000000001", 2, "2,000,000,000"),
        ("drag --set segments=10001", 2, "10,000"),
        ("crowd --set chains=1M --set segments=6", 2, "5,000,000"),
        ("drive --set trailers=101", 2, "100"),
        ("snow --size 16385x10", 2, "16,384"),
        ("huge.toml", 2, "64 MB"),
        ("snow --size 16384x16384", 1, "MB of memory"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_2_gb_cap(tmp_path, line, status, said):
    with (tmp_path / "huge.toml").open("wb") as file:
        file.truncate(2**32)
    arguments = ("render", *line.split(), "-o", "a.png")
    ends_with(kinetoscope(tmp_path, *arguments, limit=(resource.RLIMIT_AS, 2**31)), status, said)


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.mp4", "a.npz"])
def test_a_full_disk_leaves_the_old_output_whole(tmp_path, name):
    (tmp_path / name).write_text("old")
    arguments = ("render", "snow", "--ticks", "9", "-o", name, *SMALL)
    done = kinetoscope(tmp_path, *arguments, limit=(resource.RLIMIT_FSIZE, 9000))
    ends_with(done, 1, "Free some space")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("arguments", [["render", "snow", "-o", "a.png"], ["snow"]])
def test_an_old_opengl_is_named(tmp_path, desktop, arguments):
    environment = desktop.environment if arguments == ["snow"] else os.environ
    old = environment | {"MESA_GL_VERSION_OVERRIDE": "2.1"}
    ends_with(kinetoscope(tmp_path, *arguments, environment=old), 1, "OpenGL 3.3 is not available")


def test_a_display_that_is_not_there_is_named_and_does_not_stop_a_render(tmp_path):
    environment = os.environ | {"DISPLAY": "nonsense"}
    ends_with(kinetoscope(tmp_path, environment=environment), 1, "no display")
    done = kinetoscope(tmp_path, "render", "snow", "-o", "a.png", *SMALL, environment=environment)
    ends_with(done, 0, "Wrote a.png")


def test_stress_measures_in_a_window(tmp_path, desktop):
    arguments = ("stress", "--window", "--counts", "1k", "--frames", "3", "--json", "-", *SMALL)
    report = json.loads(kinetoscope(tmp_path, *arguments, environment=desktop.environment).stdout)
    assert (report["window"], report["size"], len(report["runs"])) == (
        True,
        [320, 180],
        len(METHODS),
    )


def test_a_full_disk_during_a_pdf_is_a_short_error(tmp_path):
    arguments = ("sweep", "car", "--turn", "90", "--radius", "9", "-o", "a.pdf")
    done = kinetoscope(tmp_path, *arguments, limit=(resource.RLIMIT_FSIZE, 3000))
    ends_with(done, 1, "Free some space")
    assert not list(tmp_path.iterdir())


def test_numbas_switch_for_debugging_is_named(tmp_path):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = kinetoscope(tmp_path, "render", "drag", "-o", "a.png", *SMALL, environment=environment)
    ends_with(done, 1, "NUMBA_DISABLE_JIT is set")
