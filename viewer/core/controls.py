"""What the user is doing during one tick."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from viewer.base.errors import InputError, quoted
from viewer.base.values import fold, parse_number

STANDARD_INPUTS = ("up", "down", "left", "right", "action", "press")
_FARTHEST = 1e9  # world units: outside every view, yet its square fits a float32


@dataclass(frozen=True, init=False, slots=True)
class Controls:
    """The pointer in world units, or None, and the names of the inputs that are held down."""

    pointer: tuple[float, float] | None
    held: frozenset[str]

    def __init__(self, *, pointer: Iterable[float] | None = None, held: Iterable[str] = ()) -> None:
        names = [held] if isinstance(held, str) else held
        object.__setattr__(self, "held", _shared(frozenset(fold(str(name)) for name in names)))
        object.__setattr__(self, "pointer", None if pointer is None else _point(pointer))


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
