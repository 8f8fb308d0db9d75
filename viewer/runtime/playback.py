"""Running a scene while recording it, so that any moment can be returned to exactly."""

import math
import time
from collections.abc import Callable, Mapping

from viewer.base import interrupts
from viewer.base.errors import InputError, KinetoscopeError, describe
from viewer.runtime.checks import FiniteCheck, ReplayCheck
from viewer.runtime.history import INPUT_SIZE, Archive, History
from viewer.runtime.recording import Recording
from viewer.runtime.tasks import Tasks
from viewer.scene.controls import Controls, Event, Work
from viewer.scene.scene import Scene, simulation_of
from viewer.scene.settings import declarations, needs_restart, parse_settings, with_values
from viewer.scene.simulation import PENDING, Checkpoint, answer_now


class Playback:
    """Plays the inputs that lie ahead of the present, and records new ones in their place."""

    def __init__(self, scene: Scene, archive: Archive, *, from_start: bool = False) -> None:
        """Take up `scene` where it stands. If that is its very start, it is not copied."""
        self.scene = scene
        self.simulation = simulation_of(scene)
        self.tasks: Tasks | None = None  # without them, a step waits for what it asks
        self._archive = archive
        self.controls: Controls | None = None  # in force now; None while the scene plays itself
        self._begin(pinned=not from_start)

    @classmethod
    def of(cls, recording: Recording, archive: Archive, *, revised: bool = False) -> "Playback":
        """Play `recording` from its start. If the scene is `revised`, it may refuse old changes."""
        playback = cls(recording.start(), archive, from_start=True)
        playback._revised = revised
        if recording.inputs or recording.ticks:
            playback._history.future.extend(recording.inputs)
            playback.end = recording.ticks or recording.inputs[-1].tick
            playback._endless = recording.ticks is None
            playback.first_hand = False
        return playback

    def begin_here(self) -> None:
        """Start a new timeline, for a scene that other code has stepped or changed."""
        self._begin(pinned=True)

    def _begin(self, *, pinned: bool) -> None:
        """Start a new timeline here. A pinned start is copied; any other is made again."""
        self.revision = object()  # replaced when the state changes by other means than a step
        self.start = self.end = self.scene.tick  # the first and last ticks of the timeline
        self.fault: KinetoscopeError | None = None  # why the scene has stopped
        self.warning = ""  # for whoever runs the scene to show, and clear
        self.first_hand = True  # never rewound or replayed, so fit for a best score
        self.seeking: int | None = None  # the tick that `catch_up` is working toward
        self.has_arrived = True  # false if a fault stopped it on the way there
        self._endless = False  # the last recorded input holds until the user takes over
        self._revised = False  # something has been changed ahead of inputs already recorded
        self._answers: dict[str, str] = {}  # recorded for the next step
        self._inputs_before = len(self.simulation.log)
        self._is_logged = self.simulation.is_logged
        self._finite_check = FiniteCheck(self.simulation.state)
        self._replay_check = None if self._is_built_in else ReplayCheck(self.start)
        self._replays_from_start = False  # as the scene's checkpoints have proved not to be whole
        self._history = History(self._archive, self.simulation)
        if pinned:
            self._history.pin()
        self._has_start = not pinned or self._history.origin is not None
        self._abandon_work()

    @property
    def _is_built_in(self) -> bool:
        """Such a scene's replays are tested, so they need no check as they run."""
        return type(self.scene).__module__.startswith("viewer.")

    @property
    def replaying(self) -> bool:
        """Whether the next step's controls come from the recording."""
        return self.scene.tick < self.end or self._endless

    @property
    def can_rewind(self) -> bool:
        """False for a scene that is too large for even one checkpoint."""
        return self._has_start and self._archive.could_hold(self.simulation.size)

    def recording(self, *, whole: bool = False) -> Recording:
        """The run up to the present, or the `whole` timeline."""
        if not self._is_logged:
            raise InputError("This run's start was not recorded. Press R, and save the new run.")
        recording = Recording.of(self.scene)
        if whole:
            recording.inputs.extend(self._history.future)
            recording.ticks = None if self._endless else self.end
        return recording

    def steer(self, controls: Controls | None) -> None:
        """Put `controls` in force, or hand the scene to itself. The old future is dropped."""
        if self.replaying or self._history.future:
            self._history.future.clear()
            self._forget_future_states()
            self.end, self._endless, self.seeking = self.scene.tick, False, None
        if controls != self.controls:
            if 2 * self._archive.input_bytes > self._archive.budget:
                self.simulation.forget_log()  # hours of input: let the past go, not the budget
                self._begin(pinned=True)
            self._archive.make_room(INPUT_SIZE)
            self.controls = controls

    def change(self, values: Mapping[str, object]) -> None:
        """Change settings. One that restarts the scene begins a new recording."""
        checked = parse_settings(self.scene.Settings, values)
        restarts, logged = needs_restart(self.scene.settings, checked), len(self.simulation.log)
        self._change(checked)
        self.revision = object()
        if restarts:
            self.controls = None
            self._begin(pinned=False)
        elif len(self.simulation.log) > logged:
            self._forget_future_states()
            self._revised |= bool(self._history.future)

    def _change(self, checked: Mapping[str, object]) -> None:
        before = self.simulation.state
        self.simulation.change(checked)
        after = self.simulation.state.items()
        self._finite_check.note_gaps(
            {name: new for name, new in after if new is not before.get(name)}
        )

    def _forget_future_states(self) -> None:
        self._history.forget_after(self.scene.tick)
        if self._replay_check:
            self._replay_check.forget_after(self.scene.tick)

    def restart(self) -> None:
        """Begin again at tick 0 with the present settings, and under today's rules."""
        declared = declarations(self.scene.Settings).values()
        todays = {each.name: False for each in declared if each.is_old_rule}
        self.simulation.restart(with_values(self.scene.settings, todays))
        self.controls, self.simulation.old_change = None, False
        self._begin(pinned=False)

    def step(self) -> list[Event]:
        """Run one tick and return its events. A scene that fails stops, and says why in `fault`."""
        if self.fault:
            return []
        try:
            self.apply_due_inputs()
            self.simulation.step(self.controls, self._answer)
            self._finite_check.check(self.simulation.state, self.scene.tick)
            self._check_replay()
        except Exception as error:
            self.fail(error)
            return []
        self._answers.clear()
        if self.tasks:
            self.tasks.keep_only(self.simulation.pending)
        self.end = max(self.end, self.scene.tick)
        self._history.offer()
        return self.simulation.events

    def run_to(self, tick: int, on_tick: Callable[[], object] = lambda: None) -> None:
        """Play on with nobody watching, so that a fault is raised."""
        while self.scene.tick < tick:
            interrupts.check()
            self.step()
            if self.fault:
                raise self.fault
            on_tick()
        self.apply_due_inputs()

    def _answer(self, name: str, work: Work) -> str:
        if name in self._answers:
            return self._answers[name]
        is_ours = self.tasks is not None and name in self.tasks
        if self.scene.tick < self.end and name in self.simulation.pending and not is_ours:
            return PENDING  # the recorded run was still waiting here
        return self.tasks.answer(name, work) if self.tasks else answer_now(name, work)

    def _abandon_work(self) -> None:
        if self.tasks:
            self.tasks.keep_only(())

    def apply_due_inputs(self) -> None:
        """Apply what was recorded at the present tick."""
        future = self._history.future
        while future and future[0].tick <= self.scene.tick:
            _, self.controls, changes, answers = future[0]
            self._answers |= answers or {}
            try:
                if changes:
                    self._change(changes)
            except (ValueError, KinetoscopeError):
                # If it clashes with what the user has since changed at an earlier tick, it loses.
                if not self._revised:
                    raise
            future.popleft()

    def fail(self, error: BaseException) -> None:
        """Stop the scene until it is restarted or rewound."""
        kind, cause = KinetoscopeError, describe(error)
        if isinstance(error, KinetoscopeError):
            kind = type(error)
        elif self._answers and self._is_built_in and not isinstance(error, MemoryError):
            doubt = "An answer that was saved there is damaged, unless the scene is at fault"
            kind, cause = InputError, f"{doubt}. Try another copy of the run. {cause}"
        self.fault = kind(f"{self.scene.name} stopped at tick {self.scene.tick}: {cause}")
        self.fault.__cause__ = error
        self.has_arrived, self.seeking = self.seeking is None, None

    def seek(self, tick: int) -> None:
        """Head for a tick of the timeline. `catch_up` does the replaying."""
        if tick < self.scene.tick and not self.can_rewind:
            raise InputError("This scene is too large to rewind. Lower its count.")
        tick = max(self.start, min(tick, self.end))
        # A tick before it at least, where there is a check to be made of the replay.
        checkpoint = self._history.latest_at(tick - 1 if self._replay_check else tick)
        checkpoint = None if self._replays_from_start else checkpoint
        if self.fault or not (checkpoint.tick if checkpoint else 0) <= self.scene.tick <= tick:
            self._go_to(checkpoint)
        self.fault, self.first_hand, self.seeking = None, False, tick

    def _go_to(self, checkpoint: Checkpoint | None) -> None:
        """None is tick 0, made again by the scene's `start`."""
        future = self._history.future
        while checkpoint and future and future[0].tick < checkpoint.tick:  # a leap passes these
            self.simulation.log.append(future.popleft())
        future.extendleft(reversed(self.simulation.rewind(checkpoint, self._inputs_before)))
        self.controls = checkpoint.controls if checkpoint else None
        self._answers.clear()
        self._abandon_work()
        self.revision = object()

    def _check_replay(self) -> None:
        """A scene that counts on `self` comes right if `start` resets it and all is played again.

        Of any other that does not repeat itself, the user is warned.
        """
        check, scene = self._replay_check, self.scene
        if not check or check.agrees(self.simulation.state, scene.tick) or self.first_hand:
            return
        if self._is_logged and not (self.start or self._inputs_before or self._replays_from_start):
            self._replays_from_start, self.seeking = True, self.seeking or scene.tick
            self._go_to(None)
        else:
            self._replay_check, self._replays_from_start = None, False
            self.warning = (
                f"{scene.name} cannot be rewound exactly: this is not the state that it had. "
                "Keep all that a step changes in the state, and take chance from self.random()."
            )

    def catch_up(self, seconds: float = math.inf) -> None:
        """Replay toward the tick that `seek` asked for, for about `seconds` at most."""
        deadline = time.perf_counter() + seconds
        while self.seeking is not None and self.scene.tick < self.seeking:
            self.step()
            if time.perf_counter() > deadline:
                return
        self.seeking = None
