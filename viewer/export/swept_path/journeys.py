"""Where the rig went in a saved run, so that it can be swept."""

import json
import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document, Table
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.scene.scene import State
from viewer.scenes.sway.cargo import cargo_of
from viewer.scenes.sway.scene import Sway
from viewer.scenes.vehicles import driver, navigator
from viewer.scenes.vehicles.drive import Drive
from viewer.scenes.vehicles.park import Park
from viewer.scenes.vehicles.turn import TurnScene
from viewer.vehicles.control.classic import classic_rig
from viewer.vehicles.dynamics.sliding import pose_of
from viewer.vehicles.formats.level_files import up_to_date
from viewer.vehicles.formats.sweep_inputs import moved, moved_rig
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.model.rig import Pose, Rig, configuration_of
from viewer.vehicles.model.sites import Site, Source, one_line
from viewer.vehicles.model.verdicts import Doubt
from viewer.vehicles.parking.goals import known_ground
from viewer.vehicles.parking.levels import Level
from viewer.vehicles.parking.rules import SKIN
from viewer.vehicles.swept_path.studies import FAR, FAR_FROM_SITE, Study, study_of
from viewer.vehicles.swept_path.sweep import sweep_poses

_MOST_TICKS = 216_000  # an hour
_BUMP = Doubt(
    "The rig bumps in this run, and the game stops it a hair short. Drive it without a bump.",
    2 * SKIN,
)


@dataclass(eq=False)
class Journey:
    """A stretch in which one rig is never put back to its start."""

    vehicle: Document[Rig]  # with as many trailers as it had
    level: Document[Level] | None
    configurations: list[Array] = field(default_factory=list)
    steers: list[float] = field(default_factory=list)
    parked: bool = False
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    failure: str = ""  # why the plan that it drives does not fit, though the run itself may

    @property
    def moves(self) -> bool:
        return bool(np.ptp(self.configurations, axis=0).any())


def journey_in(recording: Recording) -> Journey:
    """Plays the run. Of several journeys it takes the last that parks, or else the longest."""
    if not issubclass(recording.scene_class, Drive | Park | Sway | TurnScene):
        raise InputError(
            f"A run of {quoted(recording.source.name)} cannot be swept. Give one of drive, "
            "park, sway or turn."
        )
    if recording.length > _MOST_TICKS:
        raise InputError(f"The run is over the limit of {_MOST_TICKS:,} ticks. Shorten it.")
    playback, log = Playback.of(recording, Archive(0)), _Log()

    def note() -> None:
        log.add(playback.scene.settings, playback.simulation.state)

    note()
    playback.run_to(recording.length, note)
    if not (journeys := [each for each in log.journeys if each.moves]):
        raise InputError("The rig never moves in this run. Drive it, and save the run again.")
    parked = [each for each in journeys if each.parked]
    chosen = parked[-1] if parked else max(journeys, key=_length_of)
    if len(journeys) > 1:
        which = "last that parks" if parked else "longest"
        chosen.notes += (f"The run has {len(journeys)} attempts, and this is the {which}.",)
    for entry in recording.inputs:
        route = json.loads((entry.answers or {}).get(navigator.QUESTION) or "{}")
        if isinstance(route, dict) and isinstance(route.get("doubts", []), list):
            chosen.doubts += tuple(Doubt(one_line(str(each))) for each in route.get("doubts", []))
            chosen.failure = chosen.failure or one_line(str(route.get("failure", "")))
    return chosen


def study_of_journey(journey: Journey, given: Site | None, margin: float) -> Study:
    """On its level's site as that is now, unless another is `given`."""
    rig, site, doubts = journey.vehicle.value, given, journey.doubts
    configurations = np.array(journey.configurations)
    if journey.level:
        level = up_to_date(journey.level).value
        source = level.site.source or Source(journey.level.name)
        site = replace(level.site, area=known_ground(level, rig), source=source)
        if given is not None:
            own = _coordinates_on(given, journey.level.table.get("source")) or site.coordinates
            configurations, shifts = moved_rig(configurations, own, given.coordinates)
            site, doubts = _with_ground(given, site.area, own, level.has_area), doubts + shifts
    track = np.array([shapely.linestrings(configurations[:, :HEADING])])
    if given and given.gap(track).width > FAR:
        doubts += (FAR_FROM_SITE,)
    coordinates, steers = None if site is None else site.coordinates, np.array(journey.steers)
    swept = sweep_poses(rig, configurations, steers, "run", coordinates, journey.notes, doubts)
    return replace(study_of(journey.vehicle.name, swept, site, margin), failure=journey.failure)


def _coordinates_on(given: Site, link: Table | None) -> Coordinates | None:
    """A level's, if `given` stands for the drawing on which it keeps only its (0, 0)."""
    if not link:
        return None
    file = Path(link["file"])
    if file.is_file() and not (given.source and given.source.name == file.name):
        return None
    x, y = given.to_metres(link["zero"])
    return replace(given.coordinates, origin=(x, y))


def _with_ground(
    given: Site, known: "shapely.Geometry | None", own: Coordinates, is_drawn: bool
) -> Site:
    """With a level's known ground, unless it has its own. A mere rectangle grows to take it in."""
    if given.area is not None or known is None:
        return given
    area = shapely.transform(known, lambda points: moved(points, own, given.coordinates)[0])
    box = shapely.box(*shapely.total_bounds([area, *given.shapes]))
    return replace(given, area=area if is_drawn else box)


class _Log:
    def __init__(self) -> None:
        self.journeys: list[Journey] = []
        self._marks = (0.0, 0.0)
        self._wrapped = np.zeros(2)  # how far the yard of `drive` has moved the rig, in all

    def add(self, settings: Any, state: State) -> None:
        level = getattr(settings, "level", None)
        vehicle, pose = _rig_in(settings, state)
        configuration, last = configuration_of(pose), self.journeys[-1] if self.journeys else None
        if self._restarts(state) or not last or last.vehicle.value != vehicle.value:
            last = Journey(vehicle, level)
            self.journeys.append(last)
            self._wrapped = np.zeros(2)
        elif "last_jump" in state:
            step = configuration[:HEADING] - self._wrapped - last.configurations[-1][:HEADING]
            if math.hypot(*step) > math.hypot(*step - state["last_jump"]):
                self._wrapped += state["last_jump"]
                last.notes = ("The rig leaves by the yard's edge, and is swept as if it drove on.",)
        configuration[:HEADING] -= self._wrapped
        last.configurations.append(configuration)
        last.steers.append(float(state["steer"]))
        if level and not state["speed"]:
            last.parked = level.value.bay.holds(vehicle.value, pose)
        if state.get("bumps"):
            last.doubts = (_BUMP,)

    def _restarts(self, state: State) -> bool:
        """`park` begins another attempt, or `turn` or `sway` ends its pause after the last."""
        attempt, paused = self._marks
        pause = state.get("wrecked", state.get("waited", 0))
        self._marks = float(state.get("attempt_began", 0)), float(pause)
        return self._marks[0] != attempt or self._marks[1] < paused


def _rig_in(settings: Any, state: State) -> tuple[Document[Rig], Pose]:
    vehicle = settings.vehicle or settings.level.value.vehicle
    if "motion" in state:
        cargo = cargo_of(vehicle.value, settings.load_share / 100)
        return vehicle, pose_of(cargo.chassis(float(state["load"])), state["motion"])
    rig = driver.lengthened(vehicle.value, settings.trailers)
    if getattr(settings, "rules", None) == "classic":
        return Document("classic", {}, classic_rig(len(rig.trailers))), driver.pose_in(state)
    return replace(vehicle, value=rig), driver.pose_in(state)


def _length_of(journey: Journey) -> float:
    return np.abs(np.diff(np.array(journey.configurations)[:, :HEADING] @ (1, 1j))).sum()
