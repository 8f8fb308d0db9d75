"""Running a scene while recording it, so that any moment can be returned to exactly."""

import math
import time
import traceback
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from viewer.base.errors import InputError, KinetoscopeError
from viewer.core.controls import Controls
from viewer.core.history import INPUT_SIZE, Archive, History, size_of
from viewer.core.recording import Input, Recording
from viewer.core.scene import Event, Scene
from viewer.core.settings import needs_restart, parse_settings, values_of, with_values

_CHECKED_AT_ONCE = 16_384  # numbers; a larger array is checked a stretch at a time


class Playback:
    """Plays the inputs that lie ahead of the present, and records new ones in their place."""

    def __init__(self, scene: Scene, archive: Archive) -> None:
        """Take up `scene` where it stands."""
        self.scene = scene
        self._archive = archive
        self.controls: Controls | None = None  # in force now; None while the scene plays itself
        self._begin(pinned=True)

    @classmethod
    def of(cls, recording: Recording, archive: Archive) -> "Playback":
        """Play `recording` from its start."""
        playback = cls(recording.start(), Archive(0))
        playback._archive = archive
        playback._begin(pinned=False)
        if recording.inputs or recording.ticks:
            playback._history.inputs.extend(recording.inputs)
            playback.end = recording.ticks or recording.inputs[-1].tick
            playback._endless = recording.ticks is None
            playback.first_hand = False
        return playback

    def _begin(self, *, pinned: bool) -> None:
        """Start a new recording here. A pinned start is copied; any other is made again."""
        self.start = self.end = self.scene.tick  # the first and last ticks of the timeline
        self.fault: KinetoscopeError | None = None  # why the scene has stopped
        self.first_hand = True  # never rewound or replayed, so fit for a best score
        self.seeking: int | None = None  # the tick that `catch_up` is working toward
        self._first_settings = values_of(self.scene.settings)
        self._applied = 0  # inputs
        self._endless = False  # the last recorded input holds until the user takes over
        self._revised = False  # a setting has been changed ahead of inputs already recorded
        self._history = History(self._archive, [])
        if pinned:
            self._history.pin(self.scene, self.controls)
        self._has_start = not pinned or self._history.origin is not None

    @property
    def replaying(self) -> bool:
        """Whether the next step's controls come from the recording."""
        return self.scene.tick < self.end or self._endless

    @property
    def can_rewind(self) -> bool:
        """False for a scene that is too large for even one checkpoint."""
        return self._has_start and self._archive.could_hold(size_of(self.scene))

    def recording(self) -> Recording:
        """The run up to the present."""
        if self.start:
            raise InputError("This run's start was not recorded. Press R, and save the new run.")
        inputs = self._history.inputs[: self._applied]
        scene = self.scene
        return Recording(type(scene), scene.seed, self._first_settings, inputs, scene.tick)

    def steer(self, controls: Controls | None) -> None:
        """Put `controls` in force, or hand the scene to itself. The old future is dropped."""
        if self.replaying or self._applied < len(self._history.inputs):
            del self._history.inputs[self._applied :]
            self._history.forget_after(self.scene.tick)
            self.end, self._endless, self.seeking = self.scene.tick, False, None
        if controls != self.controls:
            if 2 * self._archive.input_bytes > self._archive.budget:
                self._begin(pinned=True)  # hours of input: let the past go, not the budget
            self.controls = controls
            self._record(None)

    def change(self, values: Mapping[str, object]) -> None:
        """Change settings. One that restarts the scene begins a new recording."""
        checked = parse_settings(self.scene.Settings, values)
        restarts = needs_restart(self.scene.settings, checked)
        before = values_of(self.scene.settings)
        self.scene.change(**checked)
        if restarts:
            self.controls = None
            self._begin(pinned=False)
        elif changes := {name: value for name, value in checked.items() if value != before[name]}:
            self._history.forget_after(self.scene.tick)
            self._revised |= self._applied < len(self._history.inputs)
            self._record(changes)

    def restart(self) -> None:
        """Begin again at tick 0 with the present settings."""
        self.scene._restart(self.scene.settings)
        self.controls = None
        self._begin(pinned=False)

    def step(self) -> list[Event]:
        """Run one tick and return its events. A scene that fails stops, and says why in `fault`."""
        if self.fault:
            return []
        try:
            self.apply_due_inputs()
            self.scene.step(self.controls)
            _require_finite(self.scene)
        except Exception as error:
            self.fail(error)
            return []
        self.end = max(self.end, self.scene.tick)
        self._history.offer(self.scene, self.controls, self._applied)
        return self.scene._events

    def apply_due_inputs(self) -> None:
        """Apply what was recorded at the present tick."""
        inputs = self._history.inputs
        while self._applied < len(inputs) and inputs[self._applied].tick <= self.scene.tick:
            _, self.controls, changes = inputs[self._applied]
            try:
                if changes:
                    self.scene.change(**changes)
            except (ValueError, KinetoscopeError):
                if not self._revised:
                    raise
                # It clashes with what the user has since changed at an earlier tick, and loses.
                inputs[self._applied] = inputs[self._applied]._replace(changes=None)
            self._applied += 1

    def fail(self, error: Exception) -> None:
        """Stop the scene until it is restarted or rewound."""
        kind = type(error) if isinstance(error, KinetoscopeError) else KinetoscopeError
        self.fault = kind(f"{self.scene.name} stopped at tick {self.scene.tick}: {describe(error)}")
        self.seeking = None

    def seek(self, tick: int) -> None:
        """Head for a tick of the timeline. `catch_up` does the replaying."""
        if not self.can_rewind:
            raise InputError("This scene is too large to rewind. Lower its count.")
        tick = max(self.start, min(tick, self.end))
        checkpoint = self._history.latest_at(tick)
        nearest = checkpoint.tick if checkpoint else 0
        if self.fault or not nearest <= self.scene.tick <= tick:
            if checkpoint:
                self.scene.settings, self.scene.tick = checkpoint.settings, checkpoint.tick
                self.scene._state = {name: each.copy() for name, each in checkpoint.state.items()}
                self.controls, self._applied = checkpoint.controls, checkpoint.inputs_applied
            else:
                self.scene._restart(with_values(self.scene.settings, self._first_settings))
                self.controls, self._applied = None, 0
        self.fault, self.first_hand, self.seeking = None, False, tick

    def catch_up(self, seconds: float = math.inf) -> None:
        """Replay toward the tick that `seek` asked for, for about `seconds` at most."""
        deadline = time.perf_counter() + seconds
        while self.seeking is not None and self.scene.tick < self.seeking:
            self.step()
            if time.perf_counter() > deadline:
                return
        self.seeking = None

    def _record(self, changes: dict[str, object] | None) -> None:
        self._archive.make_room(INPUT_SIZE)
        self._history.inputs.insert(self._applied, Input(self.scene.tick, self.controls, changes))
        self._applied += 1


def describe(error: Exception) -> str:
    """A failure in one line. One from a scene's own code says where it was raised."""
    if isinstance(error, KinetoscopeError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Memory ran out. Lower the count."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})."


def _require_finite(scene: Scene) -> None:
    for name, array in scene._state.items():
        if array.dtype.kind in "fc":
            numbers = array.reshape(-1)
            stretch = scene.tick % (numbers.size // _CHECKED_AT_ONCE + 1) * _CHECKED_AT_ONCE
            if not np.isfinite(numbers[stretch : stretch + _CHECKED_AT_ONCE]).all():
                raise KinetoscopeError(f"{name!r} is no longer finite.")
