"""The `drive` scene."""

from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.units import KM_H
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, setting
from viewer.scenes.vehicles import circuit, driver, guides, tracks
from viewer.scenes.vehicles.autopilot import fresh_autopilot, next_controls
from viewer.scenes.vehicles.yard import Yard, yard_for
from viewer.vehicles.control import classic
from viewer.vehicles.control.driving import TICK, Motion, drive
from viewer.vehicles.control.reversing import MOST_STEERED
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import MOST_TRAILERS, Pose, Rig
from viewer.vehicles.parking.directions import wheel_in_words

_BUCKET_SECONDS = 1.2


class Rolling:
    """The default rules: no tyre slips, and the yard is sized to suit the rig."""

    can_reverse = True  # when it plays itself

    def rig(self, chosen: Rig) -> Rig:
        return chosen

    def yard(self, rig: Rig) -> Yard:
        return yard_for(rig)

    def start(self, rig: Rig) -> Pose:
        return rig.start(position=self.yard(rig).start)

    def steer_step(self, rig: Rig) -> float:
        """The radians that a key turns the wheel in a tick."""
        return rig.steer_rate * TICK

    def move(
        self, state: State, rig: Rig, controls: Controls, settings: "Drive.Settings"
    ) -> tuple[Pose, Array]:
        """Drive for a tick. Returns the new pose, and how far it jumped if it wrapped."""
        assist = settings.assist or (controls.playing_itself and not state["backing_off"])
        motion, (pedal, wheel) = driver.motion_in(state), driver.pedal_and_wheel(controls)
        motion = drive(rig, motion, pedal, wheel, assist=assist, top_speed=settings.top_speed)
        jump = self.yard(rig).jump(motion.pose.axles[0])
        motion = replace(motion, pose=replace(motion.pose, axles=motion.pose.axles + jump))
        driver.store(state, motion, pedal, wheel, assist=assist)
        return motion.pose, jump

    def draw_ground(self, picture: Picture, yard: Yard) -> None:
        picture.background(circuit.LAWN)
        picture.include(circuit.ground_of(yard))

    def draw_overhead(self, picture: Picture, yard: Yard) -> None:
        picture.include(circuit.canopy_of(yard))

    def draw_tracks(self, picture: Picture, state: State, rig: Rig, tick: int) -> None:
        tracks.draw_tracks(picture, state, rig, tick, self.yard(rig).size)

    def shifts(self, state: State, rig: Rig) -> Array:
        """Where to draw the rig, as part of it may lie over an edge."""
        longest = float(np.abs(outline_of(rig).corners).max())
        return self.yard(rig).shifts(state["axles"], longest + 3 * rig.width)

    def report(
        self, picture: Picture, rig: Rig, motion: Motion, settings: "Drive.Settings"
    ) -> None:
        _note_motion(picture, settings.vehicle.name, motion)
        if settings.assist:
            guides.note_assist(picture, rig)
        guides.draw_gauges(picture, rig, motion.pose)
        guides.explain_halt(picture, motion.halt)


class TutorialCar(Rolling):
    """The classic rules."""

    can_reverse = False

    def rig(self, chosen: Rig) -> Rig:
        return classic.classic_rig(len(chosen.trailers))

    def yard(self, rig: Rig) -> Yard:
        return _classic_yard()

    def start(self, rig: Rig) -> Pose:
        return rig.start()

    def steer_step(self, rig: Rig) -> float:
        return classic.STEER_STEP

    def move(
        self, state: State, rig: Rig, controls: Controls, settings: "Drive.Settings"
    ) -> tuple[Pose, Array]:
        motion, (pedal, wheel) = driver.motion_in(state), classic.read_keys(controls.held)
        motion, jump = classic.drive(motion, pedal, wheel, down="down" in controls.held)
        driver.store(state, motion, pedal, wheel, assist=False)
        return motion.pose, jump

    def draw_ground(self, picture: Picture, yard: Yard) -> None:
        yard.draw_ground(picture)

    def draw_overhead(self, picture: Picture, yard: Yard) -> None:
        """It has only open sky."""

    def draw_tracks(self, picture: Picture, state: State, rig: Rig, tick: int) -> None:
        tracks.draw_tracks(picture, state, rig, tick)

    def shifts(self, state: State, rig: Rig) -> Array:
        """The train that was leaving goes on leaving."""
        return np.unique([np.zeros(2), -state["last_jump"]], axis=0)

    def report(
        self, picture: Picture, rig: Rig, motion: Motion, settings: "Drive.Settings"
    ) -> None:
        _note_motion(picture, "classic", motion)
        if settings.assist:
            picture.note("The classic rules have no assist", colour=palette.WARNING)


@cache
def _classic_yard() -> Yard:
    return Yard(classic.FIELD, classic.classic_rig(0).width)


def _note_motion(picture: Picture, name: str, motion: Motion) -> None:
    speed, wheel = KM_H * abs(motion.speed), wheel_in_words(motion.steer)
    picture.note(f"{name} · {speed:.0f} km/h · wheel {wheel}")


class Drive(Scene):
    """Tow up to a hundred trailers round a track, and learn to reverse them."""

    class Settings:
        vehicle: Document[Rig] = document_setting(
            "bucket-car", VEHICLES, help=driver.VEHICLE_HELP, key="V"
        )
        trailers: int | None = setting(None, low=0, high=MOST_TRAILERS, help=driver.TRAILERS_HELP)
        top_speed: float = setting(
            8.0,
            low=1,
            high=30,
            unit="m/s",
            help="The forward limit. Reverse has half, up to 2.5 m/s.",
        )
        assist: bool = setting(False, help=driver.ASSIST_HELP)
        guides: bool = setting(False, help=driver.GUIDES_HELP)
        rules: Literal["default", "classic"] = setting(
            "default", help="Classic is an old Flash tutorial's car, with its faults.", restart=True
        )

    settings: Settings
    count_setting = "trailers"
    uses_pointer = False
    hints = (("Arrows", "drive"), ("Space", "dig"), ("T", "reversing assist"), ("V", "vehicle"))

    @property
    def _rig(self) -> Rig:
        chosen = driver.lengthened(self.settings.vehicle.value, self.settings.trailers)
        return self._rules.rig(chosen)

    @property
    def _yard(self) -> Yard:
        return self._rules.yard(self._rig)

    def _count(self) -> int:
        return len(self._rig.trailers)

    def start(self) -> State:
        self._rules = {"default": Rolling, "classic": TutorialCar}[self.settings.rules]()
        rig = self._rig
        state = driver.at_rest(rig, self._rules.start(rig)) | fresh_autopilot(self._yard)
        return state | {"bucket": np.array(0.0), "last_jump": np.zeros(2)}

    def adapt(self, state: State, previous: Settings) -> None:
        """Trailers are taken off the end, or hitched on in line with it."""
        rig, pose = self._rig, driver.pose_in(state)
        count = len(rig.trailers)
        if count != len(pose.hitch_angles):
            angles = np.concatenate([pose.hitch_angles, np.zeros(count)])[:count]
            pose = rig.start(hitch_angles=angles, position=pose.axles[0], heading=pose.headings[0])
            state.update(driver.pose_state(pose) | tracks.fresh_tracks(rig, pose))
            state["aim"] = np.array(0.0)

    def autopilot(self, state: State) -> Controls:
        rig = self._rig
        return next_controls(
            state,
            rig,
            self._yard,
            self.tick / self.rate,
            steer_step=self._rules.steer_step(rig),
            reverses=self._rules.can_reverse and len(rig.trailers) < MOST_STEERED,
        )

    def advance(self, state: State, controls: Controls) -> None:
        rig = self._rig
        pose, jump = self._rules.move(state, rig, controls, self.settings)
        if jump.any():
            state["tracks"] += jump
            state["last_jump"] = jump
        tracks.lay_tracks(state, rig, pose, self.tick)
        if state["bucket"] or "action" in controls.held:
            cycle = state["bucket"] + 1 / (_BUCKET_SECONDS * self.rate)
            state["bucket"] = np.where(cycle < 1, cycle, 0.0)

    def view(self, state: State) -> Rectangle:
        return self._yard.rectangle

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(trailers=self._count())
        rig, yard = self._rig, self._yard
        self._rules.draw_ground(picture, yard)
        self._rules.draw_tracks(picture, state, rig, self.tick)
        shifts, bucket = self._rules.shifts(state, rig), float(state["bucket"])
        driver.draw_driven(
            picture, rig, state, with_guides=self.settings.guides, shifts=shifts, bucket=bucket
        )
        self._rules.draw_overhead(picture, yard)
        yard.draw_surround(picture)
        self._rules.report(picture, rig, driver.motion_in(state), self.settings)
