"""What the author of a scene writes. `simulation` does the running."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from viewer import scene as package
from viewer.base.errors import InputError, quoted
from viewer.base.values import parse_count
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls, Event
from viewer.scene.declared import check_count_setting, check_hints, check_rate, checked_keys
from viewer.scene.settings import make_settings
from viewer.scene.simulation import Simulation, State

__all__ = ["Scene", "State", "parse_seed", "simulation_of"]

LARGEST_SEED = 2**63 - 1  # TOML's largest integer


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
    hints: ClassVar[Sequence[tuple[str, str]]] = ()  # (input, what it does), for the HUD

    settings: Any
    seed: int
    tick: int
    __simulation__: Simulation  # under a name that no author would choose

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" not in vars(cls):
            cls.name = cls.__name__.lower()
        # The window shows these before the scene has started.
        cls.keys = checked_keys(cls.__name__, cls.keys)
        if not hasattr(cls.hints, "__get__"):
            check_hints(cls.__name__, cls.hints)

    def __init__(self, *, seed: int = 0, **settings: object) -> None:
        self.seed = parse_seed(seed)
        self.settings = make_settings(self.Settings, settings)
        self.tick = 0
        self.__simulation__ = Simulation(self)
        self.__simulation__.restart(self.settings)
        owner = type(self).__name__
        check_count_setting(owner, self)
        check_hints(owner, self.hints)
        check_rate(owner, self.rate)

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

    def view(self, state: State) -> Rectangle | Orbit:
        """The left, bottom, right and top of what must stay in view, or an Orbit for 3D."""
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
        """Ticks a second. A scene may set its own, as `rate = 120`."""
        return 30 if getattr(self.settings, "rules", None) == "classic" else 60

    def random(self, *, stream: int = 0) -> np.random.Generator:
        """A generator that depends on the seed, the tick and `stream` alone.

        So a second call in one step repeats the first, unless it names another stream.
        """
        key = (stream,) if stream else ()
        return np.random.default_rng(np.random.SeedSequence([self.seed, self.tick], spawn_key=key))

    def step(self, controls: Controls | None = None) -> list[Event]:
        """Advance one tick, and return its events. Without controls the scene plays itself."""
        return simulation_of(self).step(controls)

    def state(self) -> State:
        """A copy of every array."""
        return simulation_of(self).copy_of_state()

    def change(self, **settings: object) -> None:
        """Change settings, restarting if one of them says so. A refusal changes nothing."""
        simulation_of(self).change(settings)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        return package.as_png(self)


def simulation_of(scene: Scene) -> Simulation:
    """The engine runs a scene through this: an author may have taken `step` for something else."""
    try:
        return scene.__simulation__
    except AttributeError:
        name = type(scene).__name__
        raise InputError(f"{name}.__init__ must call super().__init__() first.") from None


def parse_seed(value: object) -> int:
    try:
        if 0 <= (seed := parse_count(value)) <= LARGEST_SEED:
            return seed
    except InputError:
        pass
    raise InputError(f"seed cannot be {quoted(value)}. It takes a whole number, 0 to 2^63 − 1.")
