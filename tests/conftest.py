import os
import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests.support.desktop import Desktop
from viewer.cli.main import run

# Keep every test off the developer's own screen.
for name in ("DISPLAY", "WAYLAND_DISPLAY"):
    os.environ.pop(name, None)

# A background job ignores Ctrl+C and `nohup` ignores a hang-up. The commands that the tests start
# would inherit that, and outlive the signals sent to end them.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, signal.SIG_DFL)
if sys.platform != "win32":
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

# These are about POSIX's limits, signals and folders.
posix_only = ["cli/test_hardship.py", "cli/test_interrupts.py", "live", "test_install.py"]
collect_ignore = posix_only if sys.platform == "win32" else []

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
    folder = str(tmp_path_factory.mktemp("data"))
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, folder)


@pytest.fixture
def kinetoscope(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: Outcome(run([*map(str, arguments)]), *capsys.readouterr())


@pytest.fixture(scope="session")
def desktop():
    if sys.platform != "linux":
        pytest.skip("The virtual screen is an X11 server")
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
