"""What tests of many scenes share."""

import numpy as np

import viewer
from viewer.scene.scene import simulation_of
from viewer.scene.settings import declarations
from viewer.scenes.catalogue import SCENES

_FEWER = {"galaxy": {"stars": 270_000}}  # which are still shared among threads
# Every scene under each of its rules, as (name, settings).
VARIANTS = [
    (name, _FEWER.get(name, {}) | ({"rules": rules} if rules else {}))
    for name, scene_class in SCENES.items()
    for rules in getattr(declarations(scene_class.Settings).get("rules"), "choices", [None])
]
VARIANT_NAMES = [f"{name}-{each.get('rules', '')}".rstrip("-") for name, each in VARIANTS]


def bits(scene):
    """The whole state, in a form that compares equal only bit for bit."""
    state = scene.state()
    return scene.tick, {name: (a.dtype, a.shape, a.tobytes()) for name, a in state.items()}


def contest_of(scene):
    simulation = simulation_of(scene)
    return simulation.frame(simulation.camera((0, 0, 9, 9), 1)).contest


def run(scene, ticks, controls=None):
    for _ in range(ticks):
        scene.step(controls)
    return scene


def drawing(paint, view=(-1, -1, 1, 1)):
    """A scene that only calls `paint(picture)`."""
    members = {"draw": lambda _, state, picture: paint(picture), "view": lambda *_: view}
    return type("Drawing", (Counter,), members)()


class Counter(viewer.Scene):
    """A small scene whose state depends on everything that a recording must keep."""

    class Settings:
        gain: float = viewer.setting(1.0, low=-10, high=10)
        size: int = viewer.setting(1, low=1, restart=True)
        label: str = viewer.setting("")

    def start(self):
        return {"total": np.zeros(self.settings.size)}

    def advance(self, state, controls):
        push = len(controls.held) + sum(controls.pointer or ())
        state["total"] += self.settings.gain * (push + self.random().random())

    def draw(self, state, picture):
        picture.discs((self.tick / 100 - 0.6, 0), 0.1, "#ffffff")
