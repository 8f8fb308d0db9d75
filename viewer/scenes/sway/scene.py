"""The `sway` scene."""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.units import KM_H
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, old_rule, setting
from viewer.scenes.sway import air, driver, guides, lesson, motorway
from viewer.scenes.sway.cargo import Cargo, cargo_of
from viewer.scenes.vehicles.driver import VEHICLE_HELP, pedal_and_wheel
from viewer.scenes.vehicles.painting import Working, paint_rig
from viewer.vehicles.control.driving import TICK
from viewer.vehicles.dynamics.chassis import Chassis
from viewer.vehicles.dynamics.sliding import (
    HEADINGS,
    Driving,
    pose_of,
    slide,
    step_for,
    straight,
)
from viewer.vehicles.dynamics.warnings import warnings_about
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.outlines import outline_of, to_world
from viewer.vehicles.model.rig import Pose, Rig, hitch_limits_of

_PLOT_TICKS, _TRAIL_TICKS, _CRASH_TICKS = 720, 60, 240  # ticks
_VIEW_SLACK = 2.5  # metres that the rig may stray from the middle of the view
_RESTART_YAW = math.radians(1)  # of the last unit after a crash, so that any sway shows again
_SPUN = math.radians(75)  # from the way of the road


class Sway(Scene):
    """Tow at motorway speed, move the load, and find where the trailer starts to sway."""

    class Settings:
        vehicle: Document[Rig] = document_setting("caravan", VEHICLES, help=VEHICLE_HELP, key="V")
        speed: float | None = setting(
            None,
            low=0,
            high=driver.TOP_SPEED,
            unit="km/h",
            help="Auto is fast enough for a bad load to sway.",
        )
        load: float | None = setting(
            None,
            low=-100,
            high=100,
            unit="%",
            help="Puts the load from the back (−100) to the front; auto tries both.",
        )
        load_share: float = setting(
            20.0, low=5, high=50, unit="%", help="How much of the last unit's mass is the load."
        )
        gust: float = setting(20.0, low=0, high=35, unit="m/s", help="A gust's top speed.")
        grip: float = setting(
            0.8, low=0.1, high=1.2, help="The road's: 0.8 is dry, 0.5 wet and 0.1 ice."
        )
        rescue: bool = setting(True, help="Left alone, it brakes the trailer when sway builds.")
        assist: bool = setting(True, help="Keep to a lane; off, the wheel returns to straight.")
        guides: bool = setting(True, help="Show the tyres' forces, and where the rig has been.")
        old_calm: bool = old_rule("There is no breeze, and a rig sets off again dead straight.")

    settings: Settings
    keys = {"B": "trailer_brake", "L": "lorry"}  # noqa: RUF012 - Scene declares it a ClassVar
    hints = (
        ("Drag", "load"),
        ("Arrows", "drive"),
        ("Space", "gust"),
        ("L", "lorry"),
        ("B", "trailer brake"),
        ("V", "vehicle"),
    )

    @property
    def _cargo(self) -> Cargo:
        return cargo_of(self.settings.vehicle.value, self.settings.load_share / 100)

    def _chassis(self, state: State) -> Chassis:
        return self._cargo.chassis(float(state["load"]))

    def start(self) -> State:
        step_for(self._cargo.usual)  # which refuses a rig that cannot be simulated
        state = {"teaching": np.array(True), "dragging": np.array(False)}
        state |= self._set_speed() | self._set_load() | air.still_air()
        return state | self._set_off(state, 0.0)

    def _set_speed(self) -> State:
        speed = self.settings.speed
        km_h = lesson.speed_for(self._cargo) if speed is None else speed
        return {"cruise": np.array(km_h / KM_H)}

    def _set_load(self) -> State:
        load = self.settings.load
        position = lesson.FORWARD if load is None else load / 100
        return {"load": np.array(position), "placed": np.array(load is not None)}

    def _set_off(self, state: State, travelled: float) -> State:
        """The rig running straight in the middle lane, as it has been for a while."""
        chassis, speed = self._chassis(state), float(state["cruise"])
        past = np.tile(straight(chassis, speed), (_TRAIL_TICKS, 1, 1))
        past[:, 0, 0] = travelled + speed * TICK * np.arange(1 - _TRAIL_TICKS, 1)
        running = {
            "motion": past[-1].copy(),
            "past": past,
            "angles": np.zeros(_PLOT_TICKS),
            "forces": np.zeros((len(chassis.axle_loads), 2)),
            "wrecked": np.array(0),  # ticks since control was lost
        }
        return running | driver.fresh_driver() | lesson.fresh_lesson()

    def adapt(self, state: State, previous: Settings) -> None:
        if self.settings.speed != previous.speed:
            state.update(self._set_speed())
        if self.settings.load != previous.load:
            state.update(self._set_load())

    def advance(self, state: State, controls: Controls) -> None:
        if controls.playing_itself and not state["teaching"]:
            state.update(self._set_speed() | self._set_load() | lesson.fresh_lesson())
        # Only a key or a click ends the lesson: the pointer may be on its way to the panel.
        is_watching = state["teaching"] and controls.pointer is not None and not controls.held
        state["teaching"] = np.array(controls.playing_itself or bool(is_watching))
        inputs = controls
        if state["teaching"] and not state["wrecked"]:
            rescues = self.settings.rescue and bool(self.settings.vehicle.value.trailers)
            inputs = Controls(held=lesson.teach(state, rescues=rescues))
        self._drag(state, inputs)

        chassis, motion = self._chassis(state), state["motion"]
        forces = slide(chassis, motion, self._driving(state, inputs), TICK)
        state["forces"] = np.column_stack([forces.real, forces.imag])
        headings = motion[0, HEADINGS:]
        angle = headings[-2] - headings[-1] if chassis.rig.trailers else headings[0]
        state["angles"] = np.append(state["angles"][1:], angle)
        state["past"] = np.concatenate([state["past"][1:], [motion]])

        if state["wrecked"] or _crash_cause(chassis, motion):
            if not state["wrecked"]:
                controls.emit("lost_control")
            state["wrecked"] += 1
        if state["wrecked"] > _CRASH_TICKS:
            state.update(self._set_off(state, float(motion[0, 0])))
            if not self.settings.old_calm:
                state["motion"][0, -1] += _RESTART_YAW

    def _drag(self, state: State, controls: Controls) -> None:
        """A press anywhere on the last unit takes hold of the load."""
        if "press" not in controls.held or controls.pointer is None:
            state["dragging"] = np.array(False)
            return
        chassis = self._chassis(state)
        pose = _in_view(chassis, state["motion"])
        along, aside = to_world(controls.pointer - pose.axles[-1], (0, 0), -pose.headings[-1])
        (rear, front), width = chassis.bodies[-1], outline_of(chassis.rig).widths[-1]
        is_over = rear - width / 2 < along < front + width / 2 and abs(aside) < width
        if state["dragging"] or is_over:
            position = round(self._cargo.position(along), 2)
            state.update(load=np.array(position), placed=np.array(True), dragging=np.array(True))

    def _driving(self, state: State, controls: Controls) -> Driving:
        chassis, settings = self._chassis(state), self.settings
        if state["wrecked"]:
            driver.turn_wheel(state, chassis, 0, assist=False)
            drive, brakes = driver.stop(state, chassis)
        else:
            pedal, wheel = pedal_and_wheel(controls)
            driver.turn_wheel(state, chassis, wheel, assist=settings.assist)
            by_hand = "trailer_brake" in controls.held
            drive, brakes = driver.work_pedals(state, chassis, pedal, settings.grip, by_hand)
        left, _, right, _ = self.view(state)
        air.move_gust(state, is_sent="action" in controls.held)
        air.move_lorry(state, chassis, (left, right), is_sent="lorry" in controls.held)
        breeze = 0.0 if settings.old_calm else air.breeze_at(self.tick * TICK, settings.gust)
        wind = air.forces_on(chassis, state, settings.gust, breeze)
        return Driving(float(state["steer"]), drive, brakes, wind, settings.grip)

    def view(self, state: State) -> Rectangle:
        """It travels with the rig's centre of mass, and follows it off the road."""
        half = max(15.0, 0.85 * outline_of(self.settings.vehicle.value).length)
        y = float(state["motion"][0, 1])
        y -= _VIEW_SLACK * math.tanh(y / _VIEW_SLACK) - 0.4
        return -0.97 * half, y - 9 / 16 * half, 1.03 * half, y + 9 / 16 * half

    def draw(self, state: State, picture: Picture) -> None:
        chassis, motion, load = self._chassis(state), state["motion"], float(state["load"])
        travelled, speed = float(motion[0, 0]), driver.speed_of(motion)
        pose = _in_view(chassis, motion)
        picture.in_use(speed=round(KM_H * float(state["cruise"])), load=round(100 * load))

        motorway.draw_road(picture, travelled, speed)
        if self.settings.guides:
            past = state["past"]
            guides.draw_wake(picture, chassis, _in_view(chassis, past), past[:, 0, 0])
        motorway.draw_lorry(picture, float(state["lorry"]), float(state["lorry_y"]))
        lamps, trailer_brakes = state["braking"]
        guides.draw_brakes(picture, chassis, pose, trailer_brakes)
        working = Working(float(state["steer"]), lamps)
        paint_rig(picture, self.settings.vehicle.value, pose, working)
        guides.draw_load(picture, self._cargo, load, pose, held=bool(state["dragging"]))
        if self.settings.guides:
            guides.draw_forces(picture, chassis, pose, state["forces"], self.settings.grip)
        motorway.draw_overhead(picture, travelled)
        guides.draw_weights(picture, self._cargo, load, pose)
        motorway.draw_gust(picture, float(state["gust_age"]) / air.GUST_SECONDS, self.settings.gust)
        guides.draw_plots(picture, chassis, state["angles"], speed)
        self._report(picture, state)

    def _report(self, picture: Picture, state: State) -> None:
        chassis, speed = self._chassis(state), driver.speed_of(state["motion"])
        onset, _ = guides.outlook_of(chassis)
        guides.note_speeds(picture, self.settings.vehicle.name, speed, onset)
        for warning in warnings_about(self._cargo.usual):
            picture.note(warning, colour=palette.WARNING)
        guides.draw_caution(picture)
        if state["wrecked"]:
            crash_cause = _crash_cause(chassis, state["motion"]) or "Out of control."
            picture.banner(f"{crash_cause} Setting off again.", colour=palette.DANGER)
        elif state["teaching"]:
            picture.banner(lesson.caption(state, is_stable=onset is None or speed < onset.speed))


def _in_view(chassis: Chassis, motion: Array) -> Pose:
    """The pose, with x measured from the rig's centre of mass."""
    centred = motion.copy()
    centred[..., 0, 0] = 0
    return pose_of(chassis, centred)


def _crash_cause(chassis: Chassis, motion: Array) -> str:
    """Why the drive is over, or nothing."""
    headings = motion[0, HEADINGS:]
    if (np.abs(np.diff(headings)) > 0.98 * hitch_limits_of(chassis.rig)).any():
        return "Jackknifed."
    if abs(headings[0]) > _SPUN:
        return "Spun."
    return "" if motorway.RIGHT_EDGE < motion[0, 1] < motorway.LEFT_EDGE + 1 else "Off the road."
