import json
from types import SimpleNamespace

import pytest

from viewer.stress.machine import Load
from viewer.stress.measure import Meter

SCENE = """
import viewer

class Grains(viewer.Scene):
    count_setting = "grains"

    class Settings:
        grains: int = viewer.setting(4000, low=1, high=10**7, restart=True)
        draw: str = viewer.setting("auto", stress=("sprites", "haze"))
        flake_size: float = viewer.setting(1.0, stress=(4.0,))

    def start(self):
        if self.settings.grains == 1_024_000:
            raise viewer.base.errors.MachineError("They need more memory.")
        return {}
"""


@pytest.fixture
def machine(monkeypatch):
    """A machine whose clock moves only as it draws, at the speeds that a test gives it."""
    made = SimpleNamespace(
        now=0.0, load=0.0, seconds_a_grain={"sprites": 1e-6, "haze": 1e-7}, step=0.0
    )
    made.slowness = lambda scene: 1

    def frame(self, scene):
        method, count = scene.settings.draw, scene.settings.grains
        seconds = (1e-6 + made.seconds_a_grain[method] * count) * made.slowness(scene)
        made.now += 0.001 + made.step + seconds
        return method, (made.step, 0, seconds, seconds)

    clock = SimpleNamespace(perf_counter=lambda: made.now)
    for module in ("repeats", "measure", "trial"):
        monkeypatch.setattr(f"viewer.stress.{module}.time", clock)
    monkeypatch.setattr("viewer.stress.measure._WARM_UP", 0)
    monkeypatch.setattr("viewer.stress.machine.is_on_battery", lambda: False)
    monkeypatch.setattr(Meter, "frame", frame)
    monkeypatch.setattr(Meter, "overlapping", lambda *_: (0.004, 0.002 * made.slowness(None)))
    monkeypatch.setattr(Load, "of_others", lambda _: made.load)
    return made


@pytest.fixture
def stress(kinetoscope, machine, tmp_path):
    """Runs the command on that machine, and gives what it printed and what it wrote."""
    (tmp_path / "grains.py").write_text(SCENE)

    def stress(*options, frames=("--frames", 3), status=0):
        (path := tmp_path / "last.json").unlink(missing_ok=True)
        done = kinetoscope(
            "stress", "grains.py", "--size", "16x8", "--json", path, *frames, *options
        )
        assert done.status == status, done.err
        if not path.exists():
            return done.err, None
        (tmp_path / "saved.json").write_bytes(path.read_bytes())
        return done.out, json.loads(path.read_text())

    return stress
