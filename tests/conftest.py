import os
import signal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests.support.desktop import Desktop
from viewer.cli.main import run

# Hold Mesa to what macOS has, and keep every test off the developer's own screen.
os.environ |= {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}
for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)

# Run as a background job, the tests would hand an ignored Ctrl+C down to the commands they start.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))


@pytest.fixture
def kinetoscope(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: Outcome(run([*map(str, arguments)]), *capsys.readouterr())


@pytest.fixture(scope="session")
def desktop():
    with Desktop() as desktop:
        yield desktop


@pytest.fixture
def launch(desktop, tmp_path):
    """Opens the real window, in an empty folder, and closes it after the test."""
    windows = []

    def launch(*arguments, **options):
        windows.append(desktop.launch(tmp_path, *arguments, **options))
        return windows[-1]

    yield launch
    for window in windows:
        window.kill()
