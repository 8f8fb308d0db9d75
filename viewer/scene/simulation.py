"""One run of a scene: its state, its steps, and the log of inputs that led to the present."""

import bisect
import json
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.draw.camera import Camera, Ray, Viewport
from viewer.draw.frame import Frame, freeze
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture, Rectangle, contents_of
from viewer.draw.viewpoint import Viewpoint
from viewer.scene.controls import Controls, Event, Work, for_step, within
from viewer.scene.declared import Declarer, check_held, count_declaration
from viewer.scene.requests import Request
from viewer.scene.settings import (
    declarations,
    needs_restart,
    parse_settings,
    values_of,
    with_values,
)

State = dict[str, Array]
Answerer = Callable[[str, Work], str]  # from a question's name and its work, to JSON or PENDING

PENDING = ""  # in place of an answer that is still being worked out

_MOST_LOGGED = 300_000  # inputs; a program that steps for ever must not fill the memory
_FAR = 1e9  # world units: outside most views, yet its square fits a float32


class Model(Declarer, Protocol):
    """What a Simulation needs of a scene."""

    settings: Any
    seed: int
    tick: int

    def start(self) -> State: ...
    def advance(self, state: State, controls: Controls) -> None: ...
    def autopilot(self, state: State) -> Controls: ...
    def adapt(self, state: State, previous: Any) -> None: ...
    def view(self, state: State) -> Rectangle | Orbit: ...
    def draw(self, state: State, picture: Picture) -> None: ...


class Input(NamedTuple):
    """What changes just before the step that leaves `tick`."""

    tick: int
    controls: Controls | None  # in force from here on; None lets the scene play itself
    changes: dict[str, Any] | None = None  # checked values of settings that need no restart
    answers: dict[str, str] | None = None  # to what that step asks, as JSON


@dataclass(frozen=True)
class Checkpoint:
    """A scene just after a step, before any input of the next one."""

    tick: int
    settings: Any
    state: State
    controls: Controls | None
    pending: frozenset[str]
    size: int  # bytes


def answer_now(name: str, work: Work) -> str:
    """The Answerer that does the work on the spot."""
    if isinstance(work, Request):  # which only a window can answer
        return PENDING
    if (result := work()) is None:
        raise ValueError(f"The work for {name!r} returned None, which means not ready yet")
    return json.dumps(result, default=lambda array: array.tolist(), separators=(",", ":"))


class Simulation:
    """Each scene has one, which `simulation_of` gives.

    It refers to its scene weakly, so that a dropped scene's arrays are freed at once, and not
    whenever Python next looks for cycles.
    """

    state: State  # the arrays themselves, not copies
    log: list[Input]  # the inputs that led to the present
    first_settings: dict[str, Any]  # checked values, at tick 0
    events: list[Event]  # of the last step
    pending: frozenset[str]  # what the last step asked, and got no answer to
    old_change = False  # a run from before format 3 drops what `advance` stores after `change`

    def __init__(self, scene: Model) -> None:
        self._scene = weakref.ref(scene)
        self.viewpoint = Viewpoint()
        self._is_stepping = False

    def __getstate__(self) -> dict[str, Any]:
        """A copied or pickled scene gets a run of its own."""
        return vars(self) | {"_scene": self.scene}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _scene=weakref.ref(attributes["_scene"]))

    @property
    def scene(self) -> Model:
        if (scene := self._scene()) is None:
            raise ReferenceError("Hold on to a scene for as long as you use its simulation.")
        return scene

    @property
    def size(self) -> int:
        """Bytes in a copy of the state, with the arrays' own headers."""
        return sum(array.nbytes + 200 for array in self.state.values())

    def copy_of_state(self) -> State:
        return {name: array.copy("K") for name, array in self.state.items()}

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
            self.state = _as_arrays(state)
        self.log, self.first_settings = [], values_of(settings)
        self.events, self.pending = [], frozenset()
        self._controls: Controls | None = None  # of the last step
        self._first_seed = scene.seed
        self._logged_to: int | None = 0  # the tick that the log leads to, unless part is lost

    def step(self, controls: Controls | None, answerer: Answerer | None = None) -> list[Event]:
        """The one way that a tick is run. A caller that gives an `answerer` bounds the log."""
        scene = self.scene
        if controls is not None:
            check_held(scene, _as_controls(controls, "step was given").held)
        if answerer is None and len(self.log) >= _MOST_LOGGED:
            self.forget_log()
        if controls != self._controls:
            self.log.append(Input(scene.tick, controls))
            self._controls = controls
        is_logged, self._logged_to = self._logged_to == scene.tick, None  # until it ends well
        step, self._is_stepping = _Step(self, controls, answerer or answer_now), True
        try:
            chosen = controls or _as_controls(scene.autopilot(self.state), "autopilot returned")
            if chosen.pointer and max(map(abs, chosen.pointer)) > _FAR and not self._is_vast():
                chosen = within(chosen, _FAR)
            scene.advance(self.state, for_step(chosen, step, playing_itself=controls is None))
        finally:
            self._is_stepping = False
        self.state = _as_arrays(self.state)
        self.events, self.pending = step.events, frozenset(step.pending)
        scene.tick += 1
        self._logged_to = scene.tick if is_logged else None
        return step.events

    def _is_vast(self) -> bool:
        """Whether its view has a use for a far pointer, as a solar system in metres does."""
        visible = Camera(self.scene.view(self.state), (0, 0, 1, 1)).visible
        return max(map(abs, visible)) > _FAR / 10

    def change(self, values: Mapping[str, object]) -> None:
        scene = self.scene
        checked = parse_settings(scene.Settings, values)
        previous, changed = scene.settings, with_values(scene.settings, checked)
        if needs_restart(previous, checked):
            self.restart(changed)
            return
        before, declared = values_of(previous), declarations(scene.Settings)
        changes = {name: value for name, value in checked.items() if value != before[name]}
        # Even for a value that it already had, `adapt` may do something that a replay must repeat.
        changes = changes or {name: checked[name] for name in checked if not declared[name].restart}
        if not changes:
            return
        with self._trying(changed, scene.tick):
            state = dict(self.state)
            scene.adapt(state, previous)
            state = _as_arrays(state)
        if self._is_stepping and not self.old_change:  # `advance` still holds the mapping
            self.state.clear()
            self.state.update(state)
        else:
            self.state = state
        if not self._is_stepping:  # a step's own changes come again with the step
            self.log.append(Input(scene.tick, self._controls, changes))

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
        tick, settings, state = self.scene.tick, self.scene.settings, _copied(self.state)
        return Checkpoint(tick, settings, state, self._controls, self.pending, self.size)

    def rewind(self, checkpoint: Checkpoint | None, kept: int) -> list[Input]:
        """Go back to a checkpoint, or to tick 0, and return the inputs that are undone.

        The first `kept` inputs of the log stay, as they came before the earliest checkpoint.
        """
        scene, log = self.scene, self.log
        if checkpoint is None:
            self.restart(with_values(scene.settings, self.first_settings))
            return log
        cut = bisect.bisect_left(log, checkpoint.tick, kept, key=lambda entry: entry.tick)
        undone, log[cut:] = log[cut:], []
        scene.settings, scene.tick = checkpoint.settings, checkpoint.tick
        self.state, self._controls = _copied(checkpoint.state), checkpoint.controls
        self.pending, self._logged_to = checkpoint.pending, checkpoint.tick
        return undone

    def forget_log(self) -> None:
        self.log.clear()
        self._logged_to = None

    @property
    def is_logged(self) -> bool:
        """Whether the log leads from tick 0 to the present."""
        return (self._logged_to, self._first_seed) == (self.scene.tick, self.scene.seed)

    # Showing it.

    def camera(self, viewport: Viewport, scale: float) -> Camera:
        return Camera(self.scene.view(self.state), viewport, scale, self.viewpoint)

    def frame(self, camera: Camera, headroom: float = 0.0) -> Frame:
        """What the scene shows. The window's title takes `headroom` points at the top left."""
        picture = camera.blank_picture()
        self.scene.draw(self.state, picture)
        return freeze(picture, camera, headroom)

    def count(self) -> int | None:
        """The count setting's value, or where that is auto, what the scene says is in use."""
        if (declared := count_declaration(self.scene)) is None:
            return None
        if (count := getattr(self.scene.settings, declared.name)) is None:
            picture = Picture((0.0, 0.0, 1.0, 1.0), 1.0)
            self.scene.draw(self.state, picture)
            count = contents_of(picture).in_use.get(declared.name)
        return count


class _Step:
    """Takes what one step sends out."""

    def __init__(self, simulation: Simulation, controls: Controls | None, answer: Answerer) -> None:
        self._simulation, self._controls, self._answer = simulation, controls, answer
        self.events: list[Event] = []
        self.pending: set[str] = set()

    def emit(self, event: Event) -> None:
        self.events.append(event)

    def ray_through(self, pointer: tuple[float, float]) -> Ray:
        view = self._simulation.scene.view(self._simulation.state)
        return Camera(view, (0, 0, 1, 1)).ray_through(pointer)

    def ask(self, name: str, work: Work) -> Any:
        simulation, answer = self._simulation, self._answer(name, work)
        if answer != PENDING or name not in simulation.pending:
            entry = Input(simulation.scene.tick, self._controls, answers={name: answer})
            simulation.log.append(entry)
        if answer == PENDING:
            self.pending.add(name)
            return None
        return json.loads(answer)


def _as_controls(given: object, source: str) -> Controls:
    if not isinstance(given, Controls):
        raise InputError(
            f"{source} {quoted(given)}. It must be a viewer.Controls, such as "
            'viewer.Controls(held={"up"}).'
        )
    return given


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
        if arrays[name].dtype.hasobject:
            raise InputError(
                f"state[{name!r}] holds Python objects, which cannot be rewound or saved. "
                "Keep numbers in arrays, an entry for each quantity."
            )
    return arrays


def _copied(state: State) -> State:
    """What was read-only stays so, or after a rewind it would be sent to the card in every tick."""
    copies = {name: array.copy("K") for name, array in state.items()}
    for name, array in state.items():
        copies[name].flags.writeable = array.flags.writeable
    return copies
