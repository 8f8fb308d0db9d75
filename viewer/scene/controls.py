"""What the user is doing during one tick, and a step's line back to whatever runs it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from viewer.base.errors import InputError, quoted
from viewer.base.values import fold, parse_number
from viewer.draw.camera import Ray

STANDARD_INPUTS = ("up", "down", "left", "right", "action", "press")
_FARTHEST = 1e30  # world units, as for a camera

Work = Callable[[], object]


class Event(NamedTuple):
    """Something that happened in a step."""

    name: str
    details: Mapping[str, Any]


class Runner(Protocol):
    """What takes a step's events and questions."""

    def emit(self, event: Event) -> None: ...
    def ask(self, name: str, work: Work) -> Any: ...
    def ray_through(self, pointer: tuple[float, float]) -> Ray: ...


@dataclass(frozen=True, init=False, slots=True)
class Controls:
    """The pointer in world units, or None, and the names of the inputs that are held down.

    In `advance`, `playing_itself` says whether `autopilot` chose them.
    """

    pointer: tuple[float, float] | None
    held: frozenset[str]
    _ray: Ray | None = field(repr=False)
    playing_itself: bool = field(compare=False, repr=False)
    _runner: Runner | None = field(compare=False, repr=False)

    def __init__(
        self,
        *,
        pointer: Iterable[float] | None = None,
        held: Iterable[str] = (),
        ray: Iterable[Iterable[float]] | None = None,
    ) -> None:
        names = [held] if isinstance(held, str) else held
        shared = _shared(frozenset(fold(str(name)) for name in names))
        place = None if pointer is None else _point(pointer)
        _fill(self, place, shared, None if ray is None else _checked_ray(ray), False, None)

    @property
    def ray(self) -> Ray | None:
        """The pointer's origin and direction in the world.

        Where only a pointer was given, a step gets the ray through it in the scene's own view.
        """
        if self._ray is None and self.pointer and self._runner:
            return self._runner.ray_through(self.pointer)
        return self._ray

    def emit(self, name: str, /, **details: Any) -> None:
        """Report that something has happened in this step. `scene.step` returns such events."""
        if self._runner:
            self._runner.emit(Event(name, details))

    def ask(self, name: str, work: Work) -> Any:
        """The result of `work()`, or None while the window is still working it out.

        Ask in every tick until the result comes. It is recorded as JSON, so a replay gets it in
        the same tick without doing the work. A tick that does not ask abandons the work.
        """
        return self._runner.ask(name, work) if self._runner else work()


def within(controls: Controls, reach: float) -> Controls:
    """The same input, with its pointer no further than `reach` along either axis."""
    x, y = (max(-reach, min(each, reach)) for each in controls.pointer or (0, 0))
    return Controls(pointer=controls.pointer and (x, y), held=controls.held, ray=controls.ray)


def for_step(controls: Controls, runner: Runner, *, playing_itself: bool) -> Controls:
    """The same input, connected to what runs the step."""
    connected = object.__new__(Controls)
    _fill(connected, controls.pointer, controls.held, controls.ray, playing_itself, runner)
    return connected


def _fill(controls: Controls, *values: object) -> None:
    for name, value in zip(Controls.__slots__, values, strict=True):
        object.__setattr__(controls, name, value)


@lru_cache(maxsize=256)
def _shared(held: frozenset[str]) -> frozenset[str]:
    """One set for all that are equal: a recording holds Controls for every tick that moves."""
    return held


def _point(pointer: Iterable[float]) -> tuple[float, float]:
    try:
        x, y = (max(-_FARTHEST, min(parse_number(value), _FARTHEST)) for value in pointer)
    except (TypeError, ValueError):
        raise InputError(
            f"The pointer must be two finite numbers, x and y, not {quoted(pointer)}."
        ) from None
    return x, y


def _checked_ray(ray: Iterable[Iterable[float]]) -> Ray:
    try:
        origin, direction = (tuple(map(parse_number, part)) for part in ray)
        if len(origin) == len(direction) == 3 and any(direction):
            return origin, direction
    except (TypeError, ValueError):
        pass
    raise InputError(f"A ray is an origin and a direction, each x, y and z, not {quoted(ray)}.")
