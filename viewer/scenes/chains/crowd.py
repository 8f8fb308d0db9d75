"""A field of tentacles."""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.memory import require_memory
from viewer.base.threads import run_in_parts
from viewer.chains.planar.checks import MOST_SEGMENTS
from viewer.chains.planar.tentacles import stir_tentacles
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import look, stage

MOST_IN_ALL = 5_000_000  # segments

_USUAL_CHAINS, _USUAL_SEGMENTS = 2000, 5
_SPARSE = 1000  # tentacles; any fewer are given more segments
_BED = np.array([325.0, 172.0])  # half the width and the height of the oval that they grow in
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_LURE_RANGE = 95.0  # px
_BYTES_A_JOINT = 64  # the state, and the copies that drawing and its upload make
_GRAIN = 4000  # segments that repay waking a thread
_DEEP = (0.03, 0.17, 0.36, 0.45)  # faint, so that no root hides a tip that lies under it
_BRIGHT = tuple(palette.mix(palette.CHAINS, (0.55, 1.0, 0.88, 1.0), 0.6))


class Crowd(Scene):
    """Thousands of tentacles that reach for the pointer."""

    class Settings:
        chains: int | None = setting(
            None,
            low=1,
            high=MOST_IN_ALL,
            help=f"Tentacles. Auto is {_USUAL_CHAINS:,}, or as many as there is room for.",
        )
        segments: int | None = setting(
            None,
            low=1,
            high=MOST_SEGMENTS,
            help=f"Segments in each, and {MOST_IN_ALL:,} in all at most. Auto goes by count.",
        )
        guides: bool = setting(False, help="Show the ring within which they notice the pointer.")

    settings: Settings
    count_setting = "chains"
    count_doubles = True
    hints = (("Pointer", "lure"), ("Click, Space", "scare"))

    def start(self) -> State:
        return self._planted(self._wandering_lure())

    def adapt(self, state: State, previous: Settings) -> None:
        if state["joints"].shape[:2] != (self._count(), self._segments() + 1):
            state.update(self._planted(state["lure"]))

    def autopilot(self, state: State) -> Controls:
        return Controls(pointer=self._wandering_lure())

    def advance(self, state: State, controls: Controls) -> None:
        if controls.pointer:
            state["lure"] = np.array(controls.pointer)
        self._stir(state, shy=not controls.held.isdisjoint(("press", "action")))

    def view(self, state: State) -> Rectangle:
        return -65.0, -22.0, stage.WIDTH + 65, stage.HEIGHT + 12

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(chains=self._count(), segments=self._segments())
        joints, lure = state["joints"], state["lure"]
        along = np.linspace(0, 1, joints.shape[1], dtype="f4")
        along = ((along + along[1]) / (1 + along[1] / 2)).clip(0, 1) ** 1.5
        # A sparse field has no depth to see into, so its tentacles are solid and all well lit.
        sparseness = float(np.clip(np.log10(_USUAL_CHAINS / len(joints)), 0, 1))
        rest = 0.45 + 0.25 * sparseness
        glow = (state["tints"] * (rest + 0.85 * state["eagerness"])).clip(0, 1).astype("f4")
        radius = min(1.35 * (len(joints) / _USUAL_CHAINS) ** -0.4, 9)
        deep = (*_DEEP[:3], _DEEP[3] + sparseness * (1 - _DEEP[3]))
        tip, shades = (0.45 - 0.2 * sparseness) * radius, np.outer(glow, along)
        picture.chains(joints, radius, [deep, _BRIGHT], end_radius=tip, values=shades)
        if self.settings.guides:
            look.draw_ring(picture, lure, _LURE_RANGE, palette.faded(palette.TEXT, 0.5))
        picture.discs(lure, 16, palette.faded(palette.WARNING, 0.35), softness=16)
        picture.discs(lure, 4.5, palette.mix(palette.WARNING, palette.TEXT, 0.5), softness=1.5)

    def _count(self) -> int:
        room = MOST_IN_ALL // (self.settings.segments or 1)
        return self.settings.chains or min(_USUAL_CHAINS, room)

    def _segments(self) -> int:
        """Fewer tentacles are larger, and need more segments to look smooth."""
        smooth = round(_USUAL_SEGMENTS * np.clip((self._count() / _SPARSE) ** -0.6, 1, 8))
        return self.settings.segments or min(smooth, MOST_IN_ALL // self._count())

    def _wandering_lure(self) -> Array:
        return stage.wander(0.55 * self.tick / self.rate, self.seed, stage.CENTRE, 0.65 * _BED)

    def _planted(self, lure: Array) -> State:
        """Tentacles spaced like a sunflower's seeds, already leaning toward the lure."""
        chains, segments = self._count(), self._segments()
        if chains * segments > MOST_IN_ALL:
            raise InputError(
                f"A crowd has at most {MOST_IN_ALL:,} segments, not {chains:,} chains of "
                f"{segments:,}. Lower chains or segments."
            )
        require_memory(_BYTES_A_JOINT * chains * (segments + 2), f"{chains:,} chains")
        numbers = np.arange(chains)
        spread = np.sqrt(numbers / chains)
        seeds = spread * np.exp(1j * _GOLDEN_ANGLE * numbers)
        order = np.argsort(-seeds.imag)  # those in front are drawn last
        seeds, spread = seeds[order], spread[order]
        bases = stage.CENTRE + _BED * np.column_stack([seeds.real, seeds.imag])

        random = self.random()
        usual = np.clip(30 * (chains / _USUAL_CHAINS) ** -0.25, 8, 150)
        lengths = usual * random.uniform(0.75, 1.25, chains)
        offsets = lure - bases
        headings = np.arctan2(offsets[:, 1], offsets[:, 0])
        spans = (lengths * [np.cos(headings), np.sin(headings)]).T[:, np.newaxis]
        joints = spans * np.linspace(0, 1, segments + 1)[:, np.newaxis]
        joints += bases[:, np.newaxis]
        state = {
            "joints": np.ascontiguousarray(joints),
            "eagerness": 1 / (1 + (offsets**2).sum(axis=1) / _LURE_RANGE**2),
            "tints": random.uniform(0.75, 1.1, chains) * (1 - 0.7 * spread**6),
            "lure": lure.copy(),
        }
        for _ in range(min(12, 500_000 // (chains * segments))):  # the first frame has its curves
            self._stir(state, shy=False)
        return state

    def _stir(self, state: State, *, shy: bool) -> None:
        joints, eagerness, lure = state["joints"], state["eagerness"], complex(*state["lure"])
        seconds = self.tick / self.rate

        def stir(part: int, first: int, stop: int) -> None:
            stir_tentacles(
                joints[first:stop], eagerness[first:stop], lure, _LURE_RANGE, shy, seconds
            )

        run_in_parts(stir, len(joints), grain=max(1, _GRAIN // joints.shape[1]))
