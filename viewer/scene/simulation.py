"""The running of a scene: its state, its steps and the log of what has been done to it."""

import bisect
import copy
import inspect
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.draw.camera import Camera, Ray, Viewport
from viewer.draw.frame import Frame, freeze
from viewer.draw.picture import Picture, contents_of
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.questions import PENDING, Answerer, answer_now
from viewer.runtime.recording import Input, Recording
from viewer.scene.controls import Controls, Event, Work, for_step
from viewer.scene.declared import check_held, count_declaration
from viewer.scene.settings import needs_restart, parse_settings, values_of, with_values

if TYPE_CHECKING:
    from viewer.scene.scene import Scene

State = dict[str, Array]

# A scene holds its run under a key that is not an identifier, so no author's attribute can clash.
_RUN = "viewer.run"
_MOST_LOGGED = 300_000  # inputs; a program that steps for ever must not fill the memory


@dataclass(frozen=True)
class Checkpoint:
    """A scene just after a step, before any input of the next one."""

    tick: int
    settings: Any
    state: State
    controls: Controls | None
    pending: frozenset[str]
    size: int  # bytes


@dataclass
class _Run:
    """It does not refer to its scene, so that a dropped scene's arrays are freed at once."""

    state: State
    first_settings: dict[str, Any]
    seed: int
    viewpoint: Viewpoint
    log: list[Input] = field(default_factory=list)
    logged_to: int | None = 0  # the tick that the log leads to, or None if part of it is lost
    controls: Controls | None = None  # of the last step
    events: list[Event] = field(default_factory=list)  # of the last step
    pending: frozenset[str] = frozenset()  # what the last step asked, and got no answer to
    answerer: Answerer | None = None  # for the length of a step that a playback directs
    stepping: bool = False


class Simulation:
    """The engine's handle on a scene. All that are made for one scene share its run."""

    def __init__(self, scene: "Scene") -> None:
        self.scene = scene

    @property
    def _run(self) -> _Run:
        try:
            return vars(self.scene)[_RUN]
        except KeyError:
            name = type(self.scene).__name__
            raise InputError(f"{name}.__init__ must call super().__init__() first.") from None

    @property
    def state(self) -> State:
        """The arrays themselves, not copies."""
        return self._run.state

    @property
    def viewpoint(self) -> Viewpoint:
        return self._run.viewpoint

    @viewpoint.setter
    def viewpoint(self, viewpoint: Viewpoint) -> None:
        self._run.viewpoint = viewpoint

    @property
    def events(self) -> list[Event]:
        return self._run.events

    @property
    def pending(self) -> frozenset[str]:
        return self._run.pending

    @property
    def log(self) -> list[Input]:
        """The inputs that led to the present."""
        return self._run.log

    @property
    def size(self) -> int:
        """Bytes in a copy of the state, with the arrays' own headers."""
        return sum(array.nbytes + 200 for array in self.state.values())

    def copy_of_state(self) -> State:
        return _copied(self.state)

    # Moving on.

    def restart(self, settings: Any) -> None:
        """Go to tick 0 with `settings`. A failure changes nothing."""
        scene = self.scene
        with self._trying(settings, 0):
            state = scene.start()
            if not isinstance(state, Mapping):
                raise InputError(
                    f"{type(scene).__name__}.start returned {quoted(state)}. "
                    'End it with a dict of arrays, such as: return {"positions": positions}'
                )
            viewpoint = self.viewpoint if _RUN in vars(scene) else Viewpoint()
            vars(scene)[_RUN] = _Run(_as_arrays(state), values_of(settings), scene.seed, viewpoint)

    def step(self, controls: Controls | None) -> list[Event]:
        scene, run = self.scene, self._run
        if controls is not None:
            check_held(scene, controls.held)
        if run.answerer is None:
            if len(run.log) >= _MOST_LOGGED:
                self.forget_log()
            self._log_controls(controls)
        is_logged, run.logged_to = run.logged_to == scene.tick, None  # until the step ends well
        step, run.stepping = _Step(scene, run), True
        try:
            chosen = scene.autopilot(run.state) if controls is None else controls
            scene.advance(run.state, for_step(chosen, step, playing_itself=controls is None))
        finally:
            run.stepping = False
        run = self._run  # a scene may restart itself
        run.state = _as_arrays(run.state)
        run.events, run.pending = step.events, frozenset(step.pending)
        scene.tick += 1
        run.logged_to = scene.tick if is_logged else None
        return step.events

    def direct(self, controls: Controls | None, answerer: Answerer) -> None:
        """Step by way of the scene's own `step`, which its author may have extended."""
        self._log_controls(controls)
        run = self._run
        run.answerer = answerer
        try:
            self.scene.step(controls)
        finally:
            run.answerer = None

    def change(self, values: Mapping[str, object]) -> None:
        scene, run = self.scene, self._run
        checked = parse_settings(scene.Settings, values)
        previous, changed = scene.settings, with_values(scene.settings, checked)
        if needs_restart(previous, checked):
            self.restart(changed)
            return
        with self._trying(changed, scene.tick):
            scene.adapt(state := dict(run.state), previous)
            run.state = _as_arrays(state)
        before = values_of(previous)
        changes = {name: value for name, value in checked.items() if value != before[name]}
        if changes and not run.stepping:  # a step's own changes come again with the step
            run.log.append(Input(scene.tick, run.controls, changes))

    def _log_controls(self, controls: Controls | None) -> None:
        run = self._run
        if controls != run.controls:
            run.log.append(Input(self.scene.tick, controls))
            run.controls = controls

    @contextmanager
    def _trying(self, settings: Any, tick: int) -> Iterator[None]:
        """Take on new settings and a tick, and go back to the old ones if the block fails."""
        scene = self.scene
        previous = scene.settings, scene.tick
        scene.settings, scene.tick = settings, tick
        try:
            yield
        except BaseException:
            scene.settings, scene.tick = previous
            raise

    # Going back.

    def checkpoint(self) -> Checkpoint:
        scene, run = self.scene, self._run
        state = self.copy_of_state()
        return Checkpoint(scene.tick, scene.settings, state, run.controls, run.pending, self.size)

    def rewind(self, checkpoint: Checkpoint | None, kept: int) -> list[Input]:
        """Go back to a checkpoint, or to tick 0, and return the inputs that are undone.

        The first `kept` inputs of the log stay, as they came before the earliest checkpoint.
        """
        scene, run = self.scene, self._run
        if checkpoint is None:
            self.restart(with_values(scene.settings, run.first_settings))
            return run.log
        cut = bisect.bisect_left(run.log, checkpoint.tick, kept, key=lambda entry: entry.tick)
        undone, run.log[cut:] = run.log[cut:], []
        scene.settings, scene.tick = checkpoint.settings, checkpoint.tick
        run.state, run.controls = _copied(checkpoint.state), checkpoint.controls
        run.pending, run.logged_to = checkpoint.pending, checkpoint.tick
        return undone

    def forget_log(self) -> None:
        self._run.log.clear()
        self._run.logged_to = None

    @property
    def is_logged(self) -> bool:
        """Whether the log leads from tick 0 to the present."""
        return (self._run.logged_to, self._run.seed) == (self.scene.tick, self.scene.seed)

    def recording(self) -> Recording:
        """The run so far."""
        scene, run = self.scene, self._run
        inputs = list(run.log)
        return Recording(
            type(scene), run.seed, run.first_settings, inputs, scene.tick, run.viewpoint
        )

    def check_replayable(self) -> None:
        """Refuse a scene that a file could not make again from its seed and its settings."""
        try:
            inspect.signature(type(self.scene)).bind(seed=0, **self._run.first_settings)
        except TypeError:
            raise InputError(
                f"A file cannot hold the arguments of {type(self.scene).__name__}.__init__. "
                "Make them settings."
            ) from None

    # Showing it.

    def camera(self, viewport: Viewport, scale: float) -> Camera:
        return Camera(self.scene.view(self.state), viewport, scale, self.viewpoint)

    def frame(self, camera: Camera, headroom: float = 0.0) -> Frame:
        """What the scene shows. The window's title takes `headroom` points at the top left."""
        self.scene.draw(self.state, picture := camera.blank_picture())
        return freeze(picture, camera, headroom)

    def count(self) -> int | None:
        """The count setting's value, or where that is auto, what the scene says is in use."""
        if (declared := count_declaration(self.scene)) is None:
            return None
        if (count := getattr(self.scene.settings, declared.name)) is None:
            self.scene.draw(self.state, picture := Picture((0.0, 0.0, 1.0, 1.0), 1.0))
            count = contents_of(picture).in_use.get(declared.name)
        return count


class _Step:
    """Takes what one step sends out."""

    def __init__(self, scene: "Scene", run: _Run) -> None:
        self._scene, self._run = scene, run
        self.events: list[Event] = []
        self.pending: set[str] = set()

    def emit(self, event: Event) -> None:
        self.events.append(event)

    def ray_through(self, pointer: tuple[float, float]) -> Ray:
        return Camera(self._scene.view(self._run.state), (0, 0, 1, 1)).ray_through(pointer)

    def ask(self, name: str, work: Work) -> Any:
        run = self._run
        answer = (run.answerer or answer_now)(name, work)
        if answer != PENDING or name not in run.pending:
            run.log.append(Input(self._scene.tick, run.controls, answers={name: answer}))
        if answer == PENDING:
            self.pending.add(name)
            return None
        return json.loads(answer)


def _as_arrays(state: Mapping[str, Any]) -> State:
    """Plain numbers and lists become arrays at once, so a replay sees the types that we did."""
    arrays = {}
    for name, value in state.items():
        try:
            arrays[name] = np.asarray(value)
        except ValueError:
            raise InputError(
                f"state[{name!r}] has rows of different lengths. Give each an entry of its own."
            ) from None
    return arrays


def _copied(state: State) -> State:
    return {
        name: copy.deepcopy(array) if array.dtype.hasobject else array.copy()
        for name, array in state.items()
    }
