"""The `galaxy` scene."""

import math
from typing import Any, Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.base.memory import require_memory
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.snow import stars

_TICK = 0.0065  # units of time; a star halfway out goes round in about seven seconds
_LIFETIME, _FADING = 2700, 50  # ticks until the next pair, and to fade out and in
_FIRST_CORE = (-1.1, 0.0, 0.45, 0.47, 0.0, 0.2)  # its position and velocity; the other's mirror it
_TILTS = ((0.3, 2.6), (0.55, 1.0))  # radians: each disc's lean, and the way that it leans
_POINTER_MASS, _PRESSED_MASS = 0.25, 1.2  # against a core's

# From the first galaxy's young stars, through the old stars of both, to the second's young ones.
_HUES: tuple[str, ...] = ("#ff7ad9", "#5f8cff", "#6fb0ff", "#b9d2ff", "#ffd2a1")
_HUES += ("#ffb070", "#ff7f66", "#ff5f8f", "#7fe6ff")
_LIGHT = 3.2  # square units of disc that all the stars together could fill with full light
_BRIGHT_STARS = 500


class Galaxy(Scene):
    """Two galaxies of a million stars collide, and the pointer is a third mass."""

    class Settings:
        stars: int = setting(
            1_000_000, low=2, high=20_000_000, restart=True, help="How many there are in all."
        )
        exposure: float = setting(1.0, low=0.1, high=10, unit="×", help="How bright they look.")
        draw: Literal["auto", "sprites", "compute", "haze"] = setting(
            "auto",
            key="M",
            stress=("sprites", "compute", "haze"),
            help="Point sprites, a compute shader, or haze that the processor adds up.",
        )

    settings: Settings
    count_setting = "stars"
    count_doubles = True
    hints = (("Drag", "orbit"), ("Wheel", "fly in"), ("Pointer", "pull"), ("Space", "pull hard"))

    def start(self) -> State:
        count = self.settings.stars
        require_memory(28 * count, f"{count:,} stars")
        state = {
            "positions": np.empty((3, count), "f4"),
            "velocities": np.empty((3, count), "f4"),
            "hues": np.empty(count, "f4"),
            "intruder": np.zeros(4),  # the pointer's position, and its mass
        }
        self._seed_galaxies(state)
        return state

    def _seed_galaxies(self, state: State) -> None:
        random = self.random()
        # The first pair is the one that looks best, and later ones lean as they will.
        leans = np.add(_TILTS, random.uniform(-0.7, 0.7, (2, 2)) * bool(self.tick or self.seed))
        state["cores"] = np.array([_FIRST_CORE, np.negative(_FIRST_CORE)])
        tilts = np.array([_disc_axes(*each) for each in leans])
        key = np.uint64(random.integers(2**63))
        stars.fill(
            state["positions"], state["velocities"], state["hues"], state["cores"], tilts, key
        )

    def advance(self, state: State, controls: Controls) -> None:
        if (self.tick + 1) % _LIFETIME == 0:
            self._seed_galaxies(state)
        intruder, wanted = state["intruder"], 0.0
        if controls.ray:
            origin, heading = np.array(controls.ray)
            # The place on the ray that is nearest the middle.
            place = origin - (origin @ heading) / (heading @ heading) * heading
            # A pointer that has been left lying lets go, or it would wreck the galaxies unasked.
            wanted = _POINTER_MASS * bool(np.abs(place - intruder[:3]).max() > 1e-6)
            intruder[:3] = place
        if not controls.held.isdisjoint(("action", "press")):
            wanted = _PRESSED_MASS
        intruder[3] += (0.25 if wanted > intruder[3] else 0.03) * (wanted - intruder[3])
        intruder[3] *= intruder[3] > 1e-3
        masses = np.vstack([np.column_stack([state["cores"][:, :3], (1, 1)]), intruder])
        stars.move_stars(state["positions"], state["velocities"], masses, _TICK)
        stars.move_cores(state["cores"], _TICK)

    def view(self, state: State) -> Orbit:
        return Orbit((0, 0, 0), 1.35, yaw=0.25 + 0.0004 * self.tick, pitch=0.95, field_of_view=0.7)

    def draw(self, state: State, picture: Picture) -> None:
        settings, age = self.settings, self.tick % _LIFETIME
        fade = min(1, (_LIFETIME - age) / _FADING, age / _FADING if self.tick >= _LIFETIME else 1)
        positions, hues = state["positions"].T, state["hues"]
        bright = min(_BRIGHT_STARS, len(hues) // 2)
        # Stars stay points however near the eye comes, so they shrink and brighten as it does.
        size = min(0.007, 1.6 * picture.point) * max(1, (100_000 / len(hues)) ** 0.25)
        opacity = _LIGHT * settings.exposure / (len(hues) * math.pi / 12 * size**2)
        opacity = min(1, opacity * (1 + age / _LIFETIME))  # the stars spread as the pair ages
        picture.background("#04060d")
        for part, enlarged, strength in (
            (slice(bright, None), 1, opacity),
            (slice(bright), 2.6, 0.8),
        ):
            style: dict[str, Any] = {"opacity": fade * strength, "draw": settings.draw}
            picture.particles(
                positions[part], enlarged * size, _HUES, hues[part], look="glow", **style
            )
        if mass := float(state["intruder"][3]):
            colour = (0.9, 0.93, 1, min(2 * mass, 0.5))
            picture.discs(state["intruder"][:3], 0.04 + 0.1 * mass, colour, outline=1.2)


def _disc_axes(lean: float, bearing: float) -> Array:
    """Two axes in a disc and then its normal. Level, it turns the way that the cores orbit."""
    across = np.array([math.cos(bearing), 0, math.sin(bearing)])
    normal = math.cos(lean) * np.array([0, 1, 0]) + math.sin(lean) * np.cross(across, (0, 1, 0))
    return np.array([across, np.cross(normal, across), normal])
