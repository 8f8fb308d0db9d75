"""The `park` scene."""

import hashlib
import json
from dataclasses import asdict
from types import MappingProxyType

import numpy as np

from viewer.base.documents import Document
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, setting
from viewer.scenes.vehicles import driver, guides, navigator, park_display, route_marks, tracks
from viewer.scenes.vehicles.navigator import Help
from viewer.scenes.vehicles.park_display import tally_in
from viewer.scenes.vehicles.scenery import scenery_of
from viewer.vehicles.control.driving import TICK, drive
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import MOST_TRAILERS, Rig
from viewer.vehicles.model.sites import Site
from viewer.vehicles.parking import rules
from viewer.vehicles.parking.levels import Level, Run
from viewer.vehicles.parking.rules import Tally

_LEAD_IN, _LEAD_OUT = 30, 240  # ticks that a demonstration waits before and after its run
_PREVIEW_TICKS = 90  # ticks for which it shows a planned route before it drives
_COASTING = 60  # ticks after a run's last key, in which it may still come to rest in the bay
_ASPECT = 16 / 9  # of the usual window
_NOTES_WIDTH, _NOTES_HEIGHT = 0.27, 0.26  # shares of it, at the top left


class Park(Scene):
    """Park in the bay without touching anything, from a car alone to a double in a dock."""

    class Settings:
        level: Document[Level] = document_setting(
            "first-bay", LEVELS, help="A built-in level, or a level file.", key="L"
        )
        vehicle: Document[Rig] | None = document_setting(
            None, VEHICLES, help="A built-in rig or a vehicle file; auto is the level's.", key="V"
        )
        trailers: int | None = setting(
            None, low=0, high=MOST_TRAILERS, help=driver.TRAILERS_HELP, restart=True
        )
        assist: bool = setting(False, help=driver.ASSIST_HELP)
        guides: bool = setting(True, help=driver.GUIDES_HELP)
        auto_plan: bool = setting(
            True, help="Plan the demonstration if the level's own does not park."
        )

    settings: Settings
    count_setting = "trailers"
    uses_pointer = False
    keys = MappingProxyType({"F": "plan", "Enter": "follow"})
    hints = (
        ("Arrows", "drive"),
        ("F", "find a way"),
        ("Enter", "drive it"),
        ("Space", "try again"),
        ("L", "next level"),
        ("T", "assist"),
    )

    @property
    def _level(self) -> Level:
        return self.settings.level.value

    @property
    def _vehicle(self) -> Document[Rig]:
        return self.settings.vehicle or self._level.vehicle

    @property
    def _rig(self) -> Rig:
        return driver.lengthened(self._vehicle.value, self.settings.trailers)

    @property
    def _site(self) -> Site:
        return rules.line_up(self._level, self._rig)[1]

    @property
    def _contest(self) -> str:
        """What a best score belongs to: this level and this rig, wherever their files are."""
        contents = [self._level.fingerprint, self._vehicle.table, self._count()]
        return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()[:16]

    def _run_to_show(self, state: State) -> Run | None:
        """The level's own run, unless it is for another rig or has been seen to miss."""
        is_for_us = self._rig == self._level.vehicle.value and not state["run_missed"]
        return self._level.run if is_for_us else None

    def _count(self) -> int:
        return len(self._rig.trailers)

    def start(self) -> State:
        return self._attempt(demonstration=False) | {"run_missed": np.array(False)}

    def _attempt(self, *, demonstration: bool) -> State:
        """The rig on its mark, and a clean sheet."""
        pose, site = rules.line_up(self._level, self._rig)
        gap = rules.gap_at(site, self._rig, pose)
        state = {
            **asdict(Tally()),
            "clearance": gap.width,
            "clearance_ends": gap.ends,
            "demonstration": demonstration,
            "attempt_began": self.tick,
            "helped": False,
            "paused": 0,
        }
        arrays = {name: np.array(value) for name, value in state.items()}
        return driver.at_rest(self._rig, pose) | navigator.unhelped(self._rig) | arrays

    def autopilot(self, state: State) -> Controls:
        """The level's own run, or else a planned one, over and over."""
        run, tally = self._run_to_show(state), tally_in(state)
        if not (run or self.settings.auto_plan):
            return Controls()
        if not state["demonstration"]:
            state.update(self._attempt(demonstration=True))
            return Controls()
        if not run:
            return self._planned_demonstration(state)
        elapsed = self.tick - int(state["attempt_began"]) - _LEAD_IN
        if elapsed > run.ends[-1] + _LEAD_OUT:
            state["run_missed"] = np.array(self.settings.auto_plan and not tally.is_clean_win)
            state.update(self._attempt(demonstration=True))
            return Controls()
        return Controls(held=run.keys_at(elapsed))

    def _planned_demonstration(self, state: State) -> Controls:
        """It presses a player's keys, with a pause before the drive and after it."""
        helping, is_over = navigator.help_in(state), state["route_progress"].any()
        if helping == Help.NONE:
            return Controls(held="plan")
        state["paused"] = (state["paused"] + 1) * (helping == Help.SHOWING)
        if is_over and state["paused"] > _LEAD_OUT:
            state.update(self._attempt(demonstration=True) | navigator.from_the_top(state))
        goes = not is_over and state["paused"] == _PREVIEW_TICKS and len(state["route_moves"])
        return Controls(held="follow" if goes else ())

    def advance(self, state: State, controls: Controls) -> None:
        # A player's first key ends a demonstration, so no attempt is ever partly the scene's own.
        takes_over = state["demonstration"] and controls.held and not controls.playing_itself
        if takes_over or "action" in controls.held:
            state.update(self._attempt(demonstration=False))
        if (tally := tally_in(state)).parked:
            return
        level, rig = self._level, self._rig
        if "action" not in controls.held:
            navigator.listen(state, controls, rig, self._site, level)
        before = driver.motion_in(state)
        pedal, wheel = driver.pedal_and_wheel(controls)
        assist = self._is_assisted(state)
        motion = navigator.driven(state, rig, before) or drive(
            rig, before, pedal, wheel, assist=assist, top_speed=rules.TOP_SPEED
        )
        clearance = float(state["clearance"])
        if motion.speed:
            motion, gap = rules.stop_at_contact(self._site, rig, before.pose, clearance, motion)
            clearance = gap.width
            state.update(clearance=np.array(clearance), clearance_ends=gap.ends)
        driver.store(state, motion, pedal, wheel, assist=assist)
        navigator.keep_track(state, rig, motion)
        tracks.lay_tracks(state, rig, motion.pose, self.tick)
        is_resting = not (pedal or motion.speed or navigator.help_in(state) == Help.DRIVING)
        in_bay = is_resting and level.bay.holds(rig, motion.pose)
        tally = tally.after(motion, clearance, resting_in_bay=in_bay)
        state.update({name: np.array(value) for name, value in vars(tally).items()})
        if tally.parked and not (state["demonstration"] or state["helped"]):
            controls.emit("parked", **self._result(tally))

    def _is_assisted(self, state: State) -> bool:
        if not state["demonstration"]:
            return self.settings.assist
        run = self._run_to_show(state)
        return bool(run and run.assist)

    def _result(self, tally: Tally) -> dict[str, object]:
        return {
            "contest": self._contest,
            "level": self.settings.level.name,
            "vehicle": self._vehicle.name,
            "score": tally.score,
            "seconds": round(tally.ticks * TICK, 2),
            "direction_changes": tally.direction_changes,
            "bumps": tally.bumps,
        }

    def view(self, state: State) -> Rectangle:
        """The level's own, which grows to hold the rig and its route, clear of the notes."""
        corners = outline_of(self._rig).at(driver.pose_in(state)).reshape(-1, 2)
        if course := navigator.course_in(state, self._rig):
            corners = np.concatenate([corners, route_marks.bounds_of(self._rig, course)])
        points = np.concatenate([self._level.view, corners - 0.5, corners + 0.5])
        (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
        # The start and the bay count too, so that it holds still for most of an attempt.
        start = outline_of(self._rig).at(rules.line_up(self._level, self._rig)[0]).reshape(-1, 2)
        xs, ys = np.concatenate([corners, start, self._level.bay.corners]).T
        half = max(right - left, _ASPECT * (top - bottom)) / 2
        across = (xs - (left + right) / 2 + half) / (2 * half)
        taken = np.interp(across, (_NOTES_WIDTH, _NOTES_WIDTH + 0.15), (_NOTES_HEIGHT, 0))
        return left, bottom, right, max(top, bottom + ((ys - bottom) / (1 - taken)).max())

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(trailers=self._count())
        rig, tally, motion = self._rig, tally_in(state), driver.motion_in(state)
        picture.contest(self._contest)
        picture.background(palette.ASPHALT)
        course, progress = park_display.course_to_show(state, rig), navigator.progress_in(state)
        if course:
            route_marks.draw_lane(picture, rig, course, progress)
        tracks.draw_tracks(picture, state, rig, self.tick)
        picture.include(scenery_of(self._site))
        park_display.draw_bay(picture, self._level.bay, self._level.bay.holds(rig, motion.pose))
        if course:
            route_marks.draw_route(picture, rig, course, progress)
        is_by_hand = not course or (navigator.help_in(state) == Help.SHOWING and progress.along > 0)
        with_guides = self.settings.guides and is_by_hand and not tally.parked
        driver.draw_driven(picture, rig, state, with_guides=with_guides)
        park_display.draw_clearance(picture, state, tally)
        guides.draw_gauges(picture, rig, motion.pose)
        self._draw_notes(picture, state, tally)
        if state["demonstration"]:
            run, elapsed = self._run_to_show(state), self.tick - state["attempt_began"] - _LEAD_IN
            has_ended = bool(run and elapsed > run.ends[-1] + _COASTING)
            park_display.introduce(picture, state, tally, has_ended=has_ended)
        else:
            park_display.advise(picture, state, tally, self._level, rig)

    def _draw_notes(self, picture: Picture, state: State, tally: Tally) -> None:
        picture.note(self._level.name or self.settings.level.name, colour=palette.TEXT)
        park_display.note_attempt(picture, state, tally)
        if not self._level.bay.has_room_for(self._rig):
            picture.note("This rig is too large for the bay", colour=palette.WARNING)
        if self._site is not self._level.site:
            picture.note("Obstacles under the rig's start are left out", colour=palette.WARNING)
        if course := navigator.course_in(state, self._rig):
            park_display.note_doubts(picture, self._level, self._rig, course)
        if self._is_assisted(state):
            guides.note_assist(picture, self._rig)
