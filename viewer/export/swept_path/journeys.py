"""Where the rig went in a saved run, so that it can be swept."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.errors import InputError, quoted
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.scene.scene import State
from viewer.scenes.sway.cargo import cargo_of
from viewer.scenes.sway.scene import Sway
from viewer.scenes.vehicles import driver
from viewer.scenes.vehicles.drive import Drive
from viewer.scenes.vehicles.park import Park
from viewer.scenes.vehicles.turn import TurnScene
from viewer.vehicles.control.classic import classic_rig
from viewer.vehicles.dynamics.sliding import pose_of
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.model.rig import Pose, Rig, configuration_of
from viewer.vehicles.parking.levels import Level

_MOST_TICKS = 216_000  # an hour


@dataclass(eq=False)
class Journey:
    """A stretch in which one rig is never put back to its start."""

    vehicle: Document[Rig]  # with as many trailers as it had
    level: Document[Level] | None
    configurations: list[Array] = field(default_factory=list)
    steers: list[float] = field(default_factory=list)
    parked: bool = False
    notes: tuple[str, ...] = ()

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
    return chosen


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
            self.journeys.append(last := Journey(vehicle, level))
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
            last.notes = ("The rig bumps in this run, and the scene stops it a hair short.",)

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
