"""The base class of every simulation, built in or a user's own."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.values import choose, parse_count
from viewer.core.controls import STANDARD_INPUTS, Controls
from viewer.core.picture import Picture, Rectangle
from viewer.core.settings import make_settings, needs_restart, parse_settings, with_values

State = dict[str, Array]
LARGEST_SEED = 2**63 - 1  # TOML's largest integer


@dataclass(frozen=True)
class Event:
    """Something that happened in a step, for the window to act on if the tick was a live one."""

    name: str
    details: Mapping[str, Any]


class Scene:
    """A simulation: `start` makes its arrays, `advance` changes them and `draw` shows them.

    All that a step changes must be in the state mapping, and chance must come from `random`.
    That mapping, the settings and the tick are then a whole checkpoint, which is what gives every
    scene rewind and exact replay.
    """

    Settings: ClassVar[type[Any]] = type("Settings", (), {})
    name: ClassVar[str] = "scene"  # defaults to the class's name in lower case
    count_setting: ClassVar[str | None] = None  # the setting that + and − change
    count_doubles: ClassVar[bool] = False  # whether they double and halve it, or step by one
    uses_pointer: ClassVar[bool] = True  # whether moving the pointer takes over from `autopilot`
    keys: ClassVar[Mapping[str, str]] = {}  # letter: the name that it puts in `Controls.held`
    hints: ClassVar[tuple[tuple[str, str], ...]] = ()  # (input, what it does), for the HUD

    settings: Any
    seed: int
    tick: int

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__.lower()

    def __init__(self, *, seed: int = 0, **settings: object) -> None:
        self.seed = parse_seed(seed)
        self.settings = make_settings(self.Settings, settings)
        self.tick = 0
        self._playing_itself = True  # for `advance` alone: whether `autopilot` chose the controls
        self._events: list[Event] = []  # of the last step
        self._state = _as_arrays(self.start())

    # What a scene defines.

    def start(self) -> State:
        """The arrays at tick 0."""
        raise NotImplementedError(f"{type(self).__name__} must define start()")

    def advance(self, state: State, controls: Controls) -> None:
        """Move `state` on by one tick, in place or by replacing its entries."""
        raise NotImplementedError(f"{type(self).__name__} must define advance()")

    def draw(self, state: State, picture: Picture) -> None:
        """Describe `state` to `picture`, without changing it."""
        raise NotImplementedError(f"{type(self).__name__} must define draw()")

    def view(self, state: State) -> Rectangle:
        """The left, bottom, right and top of what must stay in view, in world units."""
        return -1.0, -1.0, 1.0, 1.0

    def autopilot(self, state: State) -> Controls:
        """The controls for a tick in which the scene plays itself. It may keep notes in `state`."""
        return Controls()

    def adapt(self, state: State, previous: Any) -> None:
        """Fit `state` to settings that have just changed from `previous` without a restart.

        Replace entries and leave their arrays alone: raising ValueError then refuses the change.
        """

    # What a scene is given.

    @property
    def rate(self) -> int:
        """Ticks a second."""
        return 30 if getattr(self.settings, "rules", None) == "classic" else 60

    def random(self) -> np.random.Generator:
        """A generator that depends on the seed and the tick alone."""
        return np.random.default_rng([self.seed, self.tick])

    def step(self, controls: Controls | None = None) -> None:
        """Advance one tick. Without controls the scene plays itself."""
        self._events = []
        self._playing_itself = controls is None
        if controls is None:
            controls = self.autopilot(self._state)
        else:
            check_held(type(self), controls.held)
        self.advance(self._state, controls)
        self._state = _as_arrays(self._state)
        self.tick += 1

    def state(self) -> State:
        """A copy of every array."""
        return {name: array.copy() for name, array in self._state.items()}

    def change(self, **settings: object) -> None:
        """Change settings, restarting if one of them says so. A refusal changes nothing."""
        checked = parse_settings(self.Settings, settings)
        previous, changed = self.settings, with_values(self.settings, checked)
        if needs_restart(previous, checked):
            self._restart(changed)
            return
        with self._trying(changed, self.tick):
            self.adapt(state := dict(self._state), previous)
            self._state = _as_arrays(state)

    def _restart(self, settings: Any) -> None:
        with self._trying(settings, 0):
            self._state = _as_arrays(self.start())

    @contextmanager
    def _trying(self, settings: Any, tick: int) -> Iterator[None]:
        """Take on new settings and a tick, and go back to the old ones if the block fails."""
        previous = self.settings, self.tick
        self.settings, self.tick = settings, tick
        try:
            yield
        except BaseException:
            self.settings, self.tick = previous
            raise

    def _count(self) -> int | None:
        """The count that the HUD shows. A scene whose count setting may be "auto" overrides it."""
        return getattr(self.settings, self.count_setting) if self.count_setting else None


def summary_of(scene_class: type[Scene]) -> str:
    """The first line of a scene's docstring."""
    return inspect.cleandoc(scene_class.__doc__ or "").partition("\n")[0]


def check_held(scene_class: type[Scene], held: frozenset[str]) -> None:
    """Refuse the name of an input that this scene does not have."""
    known = (*STANDARD_INPUTS, *scene_class.keys.values())
    for name in held.difference(known):
        choose(name, known, "input")


def parse_seed(value: object) -> int:
    try:
        if 0 <= (seed := parse_count(value)) <= LARGEST_SEED:
            return seed
    except InputError:
        pass
    raise InputError(f"seed cannot be {quoted(value)}. It takes a whole number, 0 to 2^63 − 1.")


def _as_arrays(state: Mapping[str, Any]) -> State:
    """Plain numbers and lists become arrays at once, so a replay sees the types that we did."""
    return {name: np.asarray(value) for name, value in state.items()}
