"""Every scene, played at random for a long time, keeps what must be kept."""

from typing import Any

import numpy as np

import viewer
from viewer.base.arrays import Array
from viewer.scene.controls import STANDARD_INPUTS
from viewer.scene.scene import State, simulation_of
from viewer.scene.settings import declarations
from viewer.scenes.catalogue import SCENES
from viewer.scenes.chains.frog.anatomy import PARENTS as FROG

_SETTINGS = {
    "crowd": {"chains": 100},  # they do not interact, so more would only repeat
    "park": {"trailers": 1},  # the first level has no hitch of its own
}
# Metres. The tutorial turns a unit by up to 3° after it has been placed, or 17/16 of that at its
# greatest speed. That swings its drawbar of 50 px and the hitch of 15 px, at 15 px a metre.
_CLASSIC_GAPE = np.radians(3) * 17 / 16 * (50 + 15) / 15


def _lengths(state: State) -> Array:
    return np.linalg.norm(np.diff(state["joints"], axis=-2), axis=-1)


def breach(scene: Any, first: State) -> float:
    """How far the scene is from its invariant, as a share of what rounding may explain."""
    state = simulation_of(scene).state
    if not all(np.isfinite(array).all() for array in state.values()):
        return np.inf
    if scene.name == "snow":  # flakes are inside the globe
        return (np.linalg.norm(state["positions"], axis=0).max() - 1) / 1e-4
    if scene.name in ("drag", "reach", "chase", "juggle", "solvers", "crowd"):  # lengths hold
        return np.abs(_lengths(state) / _lengths(first) - 1).max() / 1e-4
    if scene.name == "walk":
        return np.abs(_lengths(state) / _lengths(first) - 1).max() / 1e-4 + state["slid"]
    if scene.name == "robot":  # limits hold, and the base stays rigid
        limits, turn = scene.settings.robot.value.robot.limits, state["base"][:3, :3]
        outside = np.abs(state["values"] - state["values"].clip(*limits.T)).max()
        return max(outside, np.abs(turn @ turn.T - np.eye(3)).max()) / 1e-9
    if scene.name == "frog":
        bones = [
            np.hypot(*(each["joints"] - each["joints"][FROG]).T)[1:] for each in (state, first)
        ]
        return np.abs(bones[0] / bones[1] - 1).max() / 1e-4
    if scene.name not in ("drive", "park", "turn"):
        return 0.0
    # Each drawbar is on the hitch of the unit ahead.
    axles, facing = state["axles"] @ (1, 1j), np.exp(1j * state["headings"])
    rig = scene._study.sweep.rig if scene.name == "turn" else scene._rig
    hitch, length = np.reshape([(each.hitch, each.length) for each in rig.trailers], (-1, 2)).T
    gaps = np.abs(axles[:-1] - hitch * facing[:-1] - axles[1:] - length * facing[1:])
    is_classic = getattr(scene.settings, "rules", None) == "classic"
    return gaps.max(initial=0) / (_CLASSIC_GAPE if is_classic else 1e-6)


def _random_controls(scene: viewer.Scene, random: np.random.Generator) -> viewer.Controls | None:
    if random.random() < 0.1:
        return None
    names = np.array([*STANDARD_INPUTS, *scene.keys.values()])
    low, high = np.reshape(simulation_of(scene).camera((0, 0, 1, 1), 1).visible, (2, 2))
    pointer = (low + high) / 2 + (high - low) * random.normal(0, 0.3, 2) * random.choice(
        [0, 1, 1, 9]
    )
    return viewer.Controls(pointer=pointer, held=names[random.random(len(names)) < 0.3])


def soak_scenes(minutes: float, seed: int) -> None:
    random = np.random.default_rng(seed)
    for name, scene_class in SCENES.items():
        declared = declarations(scene_class.Settings)
        for rules in declared["rules"].choices if "rules" in declared else (None,):
            settings = _SETTINGS.get(name, {}) | ({"rules": rules} if rules else {})
            scene, title = viewer.create(name, seed=seed, **settings), f"{name} {rules or ''}"
            first, worst = scene.state(), 0.0
            while scene.tick < minutes * 60 * scene.rate:
                if "assist" in declared:
                    scene.change(assist=bool(random.integers(2)))
                controls = _random_controls(scene, random)
                for _ in range(random.geometric(1 / 40)):
                    scene.step(controls)
                if not (worst := max(breach(scene, first), worst)) <= 1:
                    raise SystemExit(f"{title} broke its invariant by tick {scene.tick}: {worst}")
            print(
                f"{title}: {scene.tick:,} ticks, at worst {worst:.2g} of its allowance", flush=True
            )
