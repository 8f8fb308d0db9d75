"""The creature follows a firefly, and the scene keeps count of how far its feet slide."""

from typing import Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import forward, solve
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import stage
from viewer.scenes.chains.walk import drawing, gait, landscape
from viewer.scenes.chains.walk.build import Build, build_of
from viewer.scenes.chains.walk.ground import Ground

_FOOT_TOLERANCE = 1e-6  # px from its place that a foot may be
_STOP_DISTANCE = 75.0  # px from the firefly at which it stops
_SWITCH = 20  # ticks to go from one kind of kinematics to the other
_MARKS = 64  # that the feet leave, before the oldest fades
_CAMERA = np.array([0.035, 0.03])  # of the way to the creature that the view goes in a tick
_WARM_UP = 70  # ticks walked before the first, so that it is seen in its stride


class Walk(Scene):
    """A creature that follows the pointer over hills, on feet that never slide."""

    class Settings:
        legs: int = setting(6, low=2, high=8, help="How many legs it has.")
        kinematics: Literal["inverse", "forward"] = setting(
            "inverse",
            key="F",
            help="The joints follow the placed feet, or the joints swing and the feet slide.",
        )
        speed: float = setting(130.0, low=20, high=300, unit="px/s", help="Its top speed.")
        roughness: float = setting(0.85, low=0, high=1, help="How uneven the ground is.")
        guides: bool = setting(False, help="Show each joint's range, and where the feet should be.")

    settings: Settings
    count_setting = "legs"
    hints = (("Pointer", "lead it"), ("F", "forward kinematics"), ("+ −", "legs"), ("G", "guides"))

    def start(self) -> State:
        state = self._standing_at(-100.0) | {"gaze": np.array([0.8, 0.2])}
        for _ in range(_WARM_UP):
            state["firefly"] = np.array([230.0, self._ground.height(230) + 150])
            self._walk(state)
        return state | {"camera": self._framing(state), "pointer": state["firefly"].copy()}

    def adapt(self, state: State, previous: Settings) -> None:
        if (previous.legs, previous.roughness) != (self.settings.legs, self.settings.roughness):
            state.update(self._standing_at(state["body"][0]))
        elif previous.kinematics != self.settings.kinematics:
            state.update(slid=np.array(0.0))

    def autopilot(self, state: State) -> Controls:
        """The firefly leads on for a while, waits, and then doubles back a little."""
        seconds = self.tick / self.rate
        lead = np.interp(seconds % 24, (0, 12, 14, 16, 17.5, 21, 22.5), (1, 1, 0.3, 0.3, -1, -1, 1))
        x = state["body"][0] + 215 * lead + 22 * np.sin(1.3 * seconds)
        place = np.array([x, state["body"][1] + 160 - 85 * abs(lead) + 34 * np.sin(0.9 * seconds)])
        return Controls(pointer=state["firefly"] + 0.08 * (place - state["firefly"]))

    def advance(self, state: State, controls: Controls) -> None:
        if controls.pointer and controls.pointer != tuple(state["pointer"]):
            state["firefly"] = state["pointer"] = np.array(controls.pointer)
        if way := ("right" in controls.held) - ("left" in controls.held):
            state["firefly"] = state["body"] + (220 * way, 70)
        self._walk(state)
        state["camera"] += _CAMERA * (self._framing(state) - state["camera"])

    def view(self, state: State) -> Rectangle:
        x, y = state["camera"].tolist()
        return x - stage.WIDTH / 2, y - stage.HEIGHT / 2, x + stage.WIDTH / 2, y + stage.HEIGHT / 2

    def draw(self, state: State, picture: Picture) -> None:
        build, seconds = self._build, self.tick / self.rate
        landscape.draw_distance(picture, self._ground, state["camera"], seconds)
        landscape.draw_ground(picture, self._ground, seconds)
        drawing.draw_marks(picture, state["marks"])
        drawing.draw_creature(picture, state, build, seconds)
        landscape.draw_firefly(picture, state["firefly"], seconds)
        if self.settings.guides:
            drawing.draw_guides(picture, state, build)
        if self.settings.kinematics == "inverse":
            picture.note("Inverse kinematics: the feet are placed, and the joints follow")
        else:
            picture.note("Forward kinematics: the joints swing, and the feet go where they may")
        colour = palette.DANGER if state["slid"] >= 0.05 else palette.GOOD
        picture.note(f"Planted feet have slid {state['slid']:,.1f} px", colour=colour)

    @property
    def _build(self) -> Build:
        return build_of(self.settings.legs)

    @property
    def _ground(self) -> Ground:
        return Ground(self.seed, self.settings.roughness)

    def _framing(self, state: State) -> Array:
        return state["body"] + (90 * state["pace"], 104 - self._build.height)

    def _standing_at(self, x: float) -> State:
        build = self._build
        state = gait.start_gait(build, self._ground, x) | {
            "keyed": np.array(float(self.settings.kinematics == "forward")),  # from 0 to 1
            "slid": np.array(0.0),
            "marks": np.zeros((0, 2, 2)),  # where each stance began and ended
            "mark_of": np.full(self.settings.legs, -1),  # the row that each foot is drawing
        }
        return state | self._legs(state, build.stand)

    def _walk(self, state: State) -> None:
        build, was_planted, toes = self._build, state["planted"], state["joints"][:, -1]
        across, up = way = state["firefly"] - state["body"]
        goal = state["body"][0] + across - np.clip(across, -_STOP_DISTANCE, _STOP_DISTANCE)
        top_speed = self.settings.speed / self.rate
        gait.step(state, build, self._ground, goal, top_speed)
        gait.ride(state, build, self._ground, 15 * np.tanh((up - 40) / 120), 0.1 + top_speed / 16)
        state["gaze"] += 0.09 * (way / max(np.hypot(*way), 60) - state["gaze"])

        was_keyed, is_keyed = state["keyed"], self.settings.kinematics == "forward"
        state["keyed"] = np.clip(was_keyed + (2 * is_keyed - 1) / _SWITCH, 0, 1)
        state.update(self._legs(state, state["angles"]))
        standing = was_planted & state["planted"] & (was_keyed == is_keyed)
        state["slid"] = state["slid"] + np.abs(state["joints"][:, -1] - toes)[standing, 0].sum()
        self._leave_marks(state, state["planted"] & ~was_planted)

    def _legs(self, state: State, angles: Array) -> State:
        build, hips, keyed = self._build, gait.hips_of(state, self._build), state["keyed"]
        if keyed < 1:
            angles = solve(
                forward(build.lengths, angles, base=hips),
                state["feet"],
                limits=build.limits,
                rest=build.stand,
                tolerance=_FOOT_TOLERANCE,
            ).angles
        if keyed > 0:
            angles = angles + keyed * (gait.keyed_angles(state, build) - angles)
        return {"angles": angles, "joints": forward(build.lengths, angles, base=hips)}

    def _leave_marks(self, state: State, landed: Array) -> None:
        """A foot that stays put leaves a dot, and one that slides leaves a streak."""
        places, rows = self._ground.at(state["joints"][:, -1, 0]), state["mark_of"]
        marks = np.concatenate([np.stack([places[landed]] * 2, axis=1), state["marks"]])[:_MARKS]
        rows[rows >= 0] += landed.sum()
        rows[landed] = np.arange(landed.sum())
        rows[~state["planted"] | (rows >= _MARKS)] = -1
        xs, drawing = marks[rows[rows >= 0], :, 0], places[rows >= 0, 0]
        ends = np.column_stack([np.minimum(xs[:, 0], drawing), np.maximum(xs[:, 1], drawing)])
        marks[rows[rows >= 0]] = self._ground.at(ends)
        state["marks"] = marks
