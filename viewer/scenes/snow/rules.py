"""The snow scene's sets of rules. Each says how flakes start and move, and how they are seen."""

import math
from dataclasses import replace

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scene.scene import State
from viewer.scenes.snow import glowing, look, village
from viewer.snow import classic, flow, fountain, scatter, toy

_SHAKE_SWING = 0.035  # radians a tick, at the height of a shake

_GAIN = -0.011  # radians a tick for each globe radius of the pointer's offset
_FARTHEST = 1.3  # globe radii; a pointer beyond this spins the globe no faster
_IDLE_SPIN = 0.0022 + 0.0007j  # radians a tick, about y and about x
_EASING = 0.05  # of the way, each tick
# The share of the globe's volume that drifts out in a tick: at rest, for each radian a tick of
# spin, and in a full shake. Spin winds the streams up, so it must also replace them.
_SWELL, _SWELL_A_SPIN, _SWELL_A_SHAKE = 0.0009, 0.16, 0.006
_EDDY_TURN = 14  # radians that the eddy's middle turns in a flake's lifetime

_SWIRL_KEPT = 0.9925  # by the toy's water from one tick to the next
_SHAKE_EVERY, _SHAKE_FOR = 1320, 25  # ticks, when the toy plays itself


class Rules:
    """As they stand, these are `rigid`, the tutorial's exact turn. The others override them."""

    idle_spin = 0j
    wandering = 0.2  # globe radii that the pointer strays when the scene plays itself
    orbit = Orbit((0, 0, 0), 1, margin=0.1046)  # which makes the globe 324 pixels in radius at 720p
    can_copy_flakes = True
    fade: look.Fade = None

    def fill(self, positions: Array, kept: int, age: float, key: np.uint64) -> None:
        classic.fill_ball(positions, kept, key)

    def autopilot(self, tick: int, rate: int) -> Controls:
        seconds = tick / rate
        x, y = math.sin(0.31 * seconds - 1.0), math.sin(0.43 * seconds + 0.6)
        return Controls(pointer=(self.wandering * x, self.wandering * y))

    def shake(self, state: State) -> None:
        swing = _SHAKE_SWING * float(state["shake"])
        scatter.shake(state["positions"], swing, np.uint64(state["shake_key"]))

    def move(self, state: State, pointer: complex, tick: int, key: np.uint64) -> None:
        state["spin"][...] = spin = classic.eased(complex(state["spin"]), pointer)
        classic.step_rigid(state["positions"], spin)

    def draw(self, picture: Picture, state: State, style: look.Style) -> None:
        positions = state["positions"]
        if style.size is None:
            glowing.draw_globe(picture, style.tint)
            self.draw_wakes(picture, state, style)
            glowing.draw_flakes(picture, positions, style, self.fade)
        else:
            look.draw_glass(picture, style.tint)
            look.draw_flakes(picture, positions, style, self.fade)

    def draw_wakes(self, picture: Picture, state: State, style: look.Style) -> None:
        """A rigid turn has no streams to show."""


class Classic(Rules):
    """The tutorial's step along the tangent, seen flat, in twenty levels of depth."""

    orbit = Orbit((0, 0, 0), 1, margin=1 / 9, field_of_view=0, turns=False, levels=20)

    def move(self, state: State, pointer: complex, tick: int, key: np.uint64) -> None:
        state["spin"][...] = spin = classic.eased(complex(state["spin"]), pointer)
        classic.step_tangent(state["positions"], spin, key)

    def draw(self, picture: Picture, state: State, style: look.Style) -> None:
        look.draw_glass(picture, style.tint)
        look.draw_flakes_alike(picture, state["positions"], style)


class Fountain(Rules):
    """The default: streams from the core, wound up by the spin and by an eddy at the pointer."""

    idle_spin = _IDLE_SPIN
    wandering = 0.6
    fade = staticmethod(look.fade_at_birth_and_death)

    def fill(self, positions: Array, kept: int, age: float, key: np.uint64) -> None:
        fountain.fill(positions, kept, age, key)

    def move(self, state: State, pointer: complex, tick: int, key: np.uint64) -> None:
        reach = pointer / max(1.0, abs(pointer) / _FARTHEST)
        spin, eddy = complex(state["spin"]), complex(state["eddy"])
        state["spin"][...] = spin + _EASING * (_GAIN * reach + _IDLE_SPIN - spin)
        state["eddy"][...] = eddy + _EASING * (reach - eddy)
        motion = self._flow(state)
        state["age"][...] = age = float(state["age"]) + motion.swell
        flow.step(state["positions"], motion, age, key)

    def draw_wakes(self, picture: Picture, state: State, style: look.Style) -> None:
        glowing.draw_wakes(picture, state["positions"], self._flow(state), style.tint)

    def _flow(self, state: State) -> flow.Flow:
        spin, eddy = complex(state["spin"]), complex(state["eddy"])
        swell = _SWELL + _SWELL_A_SPIN * abs(spin) + _SWELL_A_SHAKE * float(state["shake"])
        return flow.Flow(spin.real, spin.imag, swell, eddy.real, eddy.imag, _EDDY_TURN * swell)


class Toy(Rules):
    """Flakes sink through water on to a cabin in the woods. `eddy` holds how much it swirls."""

    orbit = Orbit((0, -0.1, 0), 1, margin=0.24, yaw=0.45, pitch=0.16)
    can_copy_flakes = False  # a copy could land under the ground

    def fill(self, positions: Array, kept: int, age: float, key: np.uint64) -> None:
        toy.fill(positions, kept, village.heights(), key)

    def autopilot(self, tick: int, rate: int) -> Controls:
        is_shaking = tick % _SHAKE_EVERY >= _SHAKE_EVERY - _SHAKE_FOR
        return Controls(held=["action"] if is_shaking else [])

    def shake(self, state: State) -> None:
        state["eddy"][...] = max(state["eddy"].real, state["shake"])

    def move(self, state: State, pointer: complex, tick: int, key: np.uint64) -> None:
        state["eddy"] *= _SWIRL_KEPT
        swirl = float(state["eddy"].real)
        wanted = 0.02 * swirl - 0.3 * _GAIN * max(-_FARTHEST, min(pointer.real, _FARTHEST))
        state["spin"] += _EASING * (wanted - state["spin"])
        toy.step(state["positions"], village.heights(), swirl, float(state["spin"].real), tick)

    def draw(self, picture: Picture, state: State, style: look.Style) -> None:
        village.draw(picture)
        look.draw_glass(picture, style.tint)
        look.draw_flakes(picture, state["positions"], replace(style, shrink=0.6))


RULES = {"default": Fountain(), "classic": Classic(), "rigid": Rules(), "toy": Toy()}
