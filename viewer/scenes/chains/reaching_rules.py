"""The two arms of `reach`: one that glides to each solution, and the tutorial's."""

import numpy as np

from viewer.base.arrays import Array
from viewer.scene.scene import State
from viewer.scenes.chains import arm, look, stage

_BASE = (stage.WIDTH / 2, 70.0)
_REACH = 300.0


class GlidingArm:
    """The default rules."""

    segments = 7
    view = stage.OPEN_VIEW
    has_choices = True  # of method, and of limits
    glides = True
    has_scenery = True

    def start(self, count: int, target: Array, limits: Array | None) -> State:
        state = arm.start_arm(_BASE, self.lengths(count), arm.arch(count, np.pi / 2, -1.5))
        arm.aim(state, target, limits=limits)
        return arm.start_arm(_BASE, state["lengths"], state["goal"])  # already on its target

    def lengths(self, count: int) -> Array:
        return np.full(count, _REACH / count)

    def radii(self, count: int) -> Array:
        return look.taper(count, 16, 5.5)

    def wander(self, count: int, seconds: float, seed: int) -> Array:
        return stage.wander(0.75 * seconds, seed, (stage.WIDTH / 2, 225), (215, 115))

    def reach(self, state: State, target: Array, method: str, limits: Array | None) -> None:
        arm.aim(state, target, method=method, limits=limits)


class TutorialArm(GlidingArm):
    """The classic rules."""

    segments = 10
    view = stage.WHOLE_VIEW
    has_choices = glides = has_scenery = False

    def start(self, count: int, target: Array, limits: Array | None) -> State:
        base = (210, stage.HEIGHT - 160) if count == 2 else stage.TUTORIAL_BASE
        return arm.start_arm(base, self.lengths(count), arm.tutorial_bend(count))

    def lengths(self, count: int) -> Array:
        return np.array([60.0, 80.0]) if count == 2 else np.full(count, min(50.0, 500 / count))

    def radii(self, count: int) -> Array:
        return look.untapered(np.linspace(20 if count == 2 else min(8 + 2 * count, 28), 10, count))

    def wander(self, count: int, seconds: float, seed: int) -> Array:
        if count <= 2:
            return stage.wander(seconds, seed, (240, 215), (125, 85))  # its reach is short
        return super().wander(count, seconds, seed)

    def reach(self, state: State, target: Array, method: str, limits: Array | None) -> None:
        arm.tutorial_reach(state, target)
