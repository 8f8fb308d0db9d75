"""How long a key can wait under the heaviest loads, which is two frames at worst.

Run it from the checkout: xvfb-run -a -s "-screen 0 1400x900x24" python -m scripts.benchmark_window
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from scripts.targets import Targets
from viewer.base.background import end_process, short_switch_interval
from viewer.cli.options import open_recording
from viewer.runtime.recording import Recording
from viewer.window.application import FRAME_TIMEOUT, Application
from viewer.window.glfw_window import GlfwWindow
from viewer.window.workspace.workspace import Workspace

_TARGET = 2.0  # seconds
_WATCHED = 5.0  # seconds, from the scene's first picture
_SLOW_SCENE = """import viewer
class Slow(viewer.Scene):
    def start(self): return {}
    def draw(self, state, picture): pass
    def advance(self, state, controls):
        while True: pass
"""
_INPUTS = "".join(f"[[input]]\ntick = {n}\npointer = [{n % 500}.5, 90.0]\n" for n in range(100_000))
_FILES = {"slow.py": _SLOW_SCENE, "long.toml": f'format = 2\nscene = "drag"\n{_INPUTS}'}
_COLD = "snow, with nothing compiled"
_LOADS = {
    _COLD: "snow",
    "blizzard, flakes of 100 px": "blizzard flake_size=100",
    "the same as sprites": "blizzard flake_size=100 draw=sprites",
    "crowd of 2 million chains": "crowd chains=2M",
    "50 million flakes as sprites": "snow flakes=50M draw=sprites",
    "a recording of 100,000 inputs": "long.toml",
    "a tick that never ends": "slow.py",
}


def longest_wait(opener: Callable[[], Recording]) -> tuple[float, float]:
    """Seconds of the slowest two frames in a row, and the share of the scene that was drawn."""
    with short_switch_interval(), GlfwWindow((1280, 720), "Benchmark") as glfw_window:
        workspace = Workspace(None, FRAME_TIMEOUT)
        workspace.read(opener, "benchmark")
        application, ends, deadline = Application(glfw_window, workspace), [], np.inf
        while (now := time.perf_counter()) < deadline:
            ends.append(now)
            application.frame()
            if workspace.failure:
                raise workspace.failure
            if workspace.active.has_started and workspace.active.is_on_show:
                deadline = min(deadline, now + _WATCHED)
        return max(np.subtract(ends[2:], ends[:-2])), workspace.active.share_drawn


def main() -> None:
    """Each load has a process of its own, as one may never end and another needs a cold start."""
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        for name, text in _FILES.items():
            Path(folder, name).write_text(text)
        for name, load in _LOADS.items():
            source, *settings = load.split()
            source = str(Path(folder, source)) if source in _FILES else source
            cache = {"NUMBA_CACHE_DIR": folder} if name == _COLD else {}
            command = [sys.executable, "-m", "scripts.benchmark_window", source, *settings]
            answer = subprocess.check_output(command, env=os.environ | cache, text=True)
            wait, share = map(float, answer.split())
            less = f", drawing 1 in {1 / share:,.0f}" if share < 1 else ""
            targets.report(name, f"{wait:.2f} s{less}", f"{_TARGET:g} s", wait <= _TARGET)
    targets.end()


if __name__ == "__main__":
    if given := sys.argv[1:]:
        options: dict[str, Any] = {"seed": None, "camera": None, "scene_code": None}
        print(*longest_wait(lambda: open_recording(given[0], assignments=given[1:], **options)))
        end_process(0)
    main()
