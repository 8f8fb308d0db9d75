from typing import Literal

import numpy as np
import pytest

import viewer
from tests.support.scenes import Counter, bits, run


class Everything(Counter):
    class Settings(Counter.Settings):
        lit: bool = viewer.setting(False)
        shape: Literal["disc", "box"] = viewer.setting("disc")
        width: float | None = viewer.setting(None, low=0.5, high=9, unit="px")
        paint: str = viewer.setting("#ffffff", unit="colour")

    def adapt(self, state, previous):
        state["total"] = state["total"] + 1
        if self.settings.shape == "box" and self.settings.lit:
            raise ValueError("A box cannot be lit.")


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("size", "3", 3),
        ("size", 3.0, 3),
        ("size", np.int64(3), 3),
        ("gain", "-2.5", -2.5),
        ("lit", "TRUE", True),
        ("lit", "off", False),
        ("shape", "Box", "box"),
        ("width", "Auto", None),
        ("paint", "red", "#ff0000"),
    ],
)
def test_values_are_read_as_people_type_them(name, given, value):
    read = getattr(Everything(**{name.upper(): given}).settings, name)
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "given", "said"),
    [
        ("gain", 11, "-10 to 10"),
        ("gain", float("nan"), "-10 to 10"),
        ("size", 2.5, "whole number"),
        ("width", 0, "0.5 to 9 px, or auto"),
        ("shape", "disk", "Did you mean 'disc'"),
        ("paint", "#12", "#rrggbb"),
        ("gian", 1, "Did you mean 'gain'"),
        ("shape", "box", "cannot be lit"),
    ],
)
def test_a_refused_change_says_why_and_changes_nothing(name, given, said):
    scene = run(Everything(lit=True), 3)
    before, settings = bits(scene), scene.settings
    with pytest.raises(ValueError, match=said):
        scene.change(**{name: given})
    assert bits(scene) == before
    assert scene.settings is settings


def test_only_a_real_change_of_a_restarting_setting_restarts():
    scene = run(Counter(), 3)
    scene.change(size=1, gain=2)
    assert scene.tick == 3
    scene.change(size=2)
    assert (scene.tick, scene.state()["total"].tolist()) == (0, [0, 0])


def test_unknown_inputs_and_bad_pointers_are_refused():
    with pytest.raises(ValueError, match="Did you mean 'left'"):
        Counter().step(viewer.Controls(held={"lefft"}))
    with pytest.raises(ValueError, match="two finite numbers"):
        viewer.Controls(pointer=(0, float("nan")))
