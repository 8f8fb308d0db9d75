"""The snow globe."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.memory import require_memory
from viewer.draw import palette
from viewer.draw.clouds import MOST_FOR_EACH
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.snow.look import Style
from viewer.scenes.snow.rules import RULES, Rules
from viewer.snow import scatter
from viewer.snow.chance import scramble

_SHAKE_DECAY = 0.955  # what a tick leaves of a shake
_WEAKEST_SHAKE = 0.02  # a shake weaker than this is over
_SHAKE_OFFSET = 0.025  # globe radii that a shake moves the view
_MOST_PLACED = 1_000_000  # flakes; more are copies, which are ten times as quick to make


class Snow(Scene):
    """A globe of snow that streams from a glowing core, and spins with the pointer."""

    class Settings:
        flakes: int = setting(
            4000, low=1, high=2_000_000_000, help="How many flakes there are, if memory allows."
        )
        rules: Literal["default", "classic", "rigid", "toy"] = setting(
            "default",
            restart=True,
            help="Flakes move in eddies, as in the first tutorial, as one body, or as in a toy.",
        )
        draw: Literal["auto", "sprites", "compute", "haze", "each"] = setting(
            "auto",
            key="M",
            stress=("sprites", "compute", "haze"),
            help="Point sprites, a compute shader, haze on the processor, or a call for each.",
        )
        flake_size: float | None = setting(
            None,
            low=0.5,
            high=100,
            unit="px",
            stress=(4.0,),  # at every count: shrinking flakes would flatter large counts
            help="Diameter of an average sharp flake at 720p. Auto follows the count.",
        )
        focus: float = setting(
            1.0, low=-1, high=1, unit="radii", help="The depth that is sharp: 1 is the near side."
        )
        blur: float = setting(1.0, low=0, high=4, unit="×", help="How soft unfocused flakes are.")
        tint: str = setting(
            palette.to_hex(palette.SNOW), unit="colour", help="The colour of thin snow and glass."
        )

    settings: Settings
    count_setting = "flakes"
    count_doubles = True
    hints = (("Pointer", "spin"), ("Drag", "orbit"), ("Space", "shake"))

    @property
    def _rules(self) -> Rules:
        return RULES[self.settings.rules]

    def start(self) -> State:
        age = self.random().uniform(0, 100)
        return {
            "positions": self._with_count(np.empty((3, 0), np.float32), age),
            "spin": np.array(self._rules.idle_spin),  # u + iv
            "eddy": np.array(0j),
            "age": np.array(age),  # lifetimes of a flake
            "shake": np.array(0.0),
            "shake_key": np.array(0, np.uint64),
        }

    def adapt(self, state: State, previous: Settings) -> None:
        state["positions"] = self._with_count(state["positions"], float(state["age"]))

    def autopilot(self, state: State) -> Controls:
        return self._rules.autopilot(self.tick, self.rate)

    def advance(self, state: State, controls: Controls) -> None:
        key = self._key()
        if "action" in controls.held:
            if state["shake"] < 0.5:
                state["shake_key"][...] = key
            state["shake"][...] = 1
        if state["shake"]:
            self._rules.shake(state)
            state["shake"] *= _SHAKE_DECAY * (state["shake"] > _WEAKEST_SHAKE)
        self._rules.move(state, complex(*controls.pointer or ()), self.tick, key)

    def view(self, state: State) -> Orbit:
        orbit, jolt = self._rules.orbit, _SHAKE_OFFSET * float(state["shake"])
        centre = np.add(orbit.centre, [jolt * math.sin(pace * self.tick) for pace in (0.9, 0.7, 0)])
        return replace(orbit, centre=centre, focus=self.settings.focus, blur=self.settings.blur)

    def draw(self, state: State, picture: Picture) -> None:
        settings = self.settings
        style = Style(settings.flake_size, palette.from_text(settings.tint), settings.draw)
        self._rules.draw(picture, state, style)

    def _with_count(self, positions: Array, age: float) -> Array:
        """As many flakes as the settings ask for, the first of them those in `positions`."""
        count, kept = self.settings.flakes, min(self.settings.flakes, positions.shape[1])
        if self.settings.draw == "each" and count > MOST_FOR_EACH:
            raise InputError(
                f"draw=each takes {MOST_FOR_EACH:,} flakes at most, not {count:,}. "
                "Use fewer flakes, or draw=sprites."
            )
        if count == positions.shape[1]:
            return positions
        require_memory(24 * count, f"{count:,} flakes")  # and a copy, to draw or to rewind to
        placed = min(count, _MOST_PLACED) if self._rules.can_copy_flakes else count
        if kept < placed:
            positions = np.pad(positions, ((0, 0), (0, placed - kept)))
            self._rules.fill(positions, kept, age, self._key())
        if count == positions.shape[1]:
            return positions
        return scatter.multiply(positions, count, self._key())

    def _key(self) -> np.uint64:
        return np.uint64(scramble(np.uint64(self.seed), self.tick))
