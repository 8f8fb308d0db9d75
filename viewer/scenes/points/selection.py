"""What is worked out from the data and the settings, and kept until one of them changes.

The same arrays go to the renderer in frame after frame, so it uploads each of them once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.values import fold
from viewer.draw import palette
from viewer.draw.colours import one_colour
from viewer.draw.palette import Colour
from viewer.draw.sampling import sample
from viewer.pointsets.pointset import AXES, PointSet, frozen
from viewer.pointsets.sources import Film
from viewer.pointsets.where import parse_where
from viewer.scenes.points import colouring
from viewer.scenes.points.colouring import LARGEST, NONE, RGB, Categories, Scale
from viewer.scenes.points.framing import Framing, frame_film, steadied
from viewer.scenes.points.settings import PointSettings

T = TypeVar("T")

_DARK = 90  # of 255: a colour that has no brighter channel is lost against the night
_FEWEST_SOFT = 20_000  # particles of a snapshot, below which each can be seen as a ball


class Slab(NamedTuple):
    axis: int
    low: float  # in the world
    high: float

    def holds(self, positions: Array) -> Array:
        return (positions[:, self.axis] >= self.low) & (positions[:, self.axis] <= self.high)


class Selection(NamedTuple):
    """The points of a frame that `where` and `points` leave."""

    whole: PointSet
    points: PointSet
    rows: Array | None  # in the whole, unless it is all of them
    passing: int  # that `where` leaves
    problem: str = ""


class Cache:
    """One result of each kind. It holds no part of the run, so it may be dropped at any time."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[tuple[object, ...], Any]] = {}

    def get(self, kind: str, make: Callable[[], T], *inputs: object) -> T:
        if kind not in self._kept or self._kept[kind][0] != inputs:
            self._kept.pop(kind, None)  # first, so that two are never in memory at once
            self._kept[kind] = inputs, make()
        return self._kept[kind][1]

    def _last(self, kind: str, *inputs: object) -> Any:
        """The result for an earlier film, if all else is as it was."""
        old_inputs, result = self._kept.get(kind, ((), None))
        return result if old_inputs[1:] == inputs else None

    def framing(self, film: Film, settings: PointSettings) -> Framing:
        chosen = settings.up, settings.old_view
        old = self._last("framing", *chosen)

        def make() -> Framing:
            new = frame_film(film, settings.up, as_release_2=settings.old_view)
            return steadied(old, new) if film.is_live else new

        return self.get("framing", make, film.samples, *chosen)

    def scheme(self, film: Film, name: str, settings: PointSettings) -> Scale | Categories | None:
        if settings.old_view and name in AXES and not settings.log:
            framing, axis = self.framing(film, settings), AXES.index(name)
            low, high = framing.world.values_along(axis, framing.low[axis], framing.high[axis])
            return Scale(low, high, False) if low < high else None
        wants_ramp = (settings.ramp, settings.low, settings.high) != (None, None, None)
        reaches_zero = any(end is not None and end <= 0 for end in (settings.low, settings.high))
        log = False if reaches_zero else settings.log
        old = self._last("scheme", name, log, wants_ramp)

        def make() -> Scale | Categories | None:
            new = colouring.scheme_for(film, name, log=log, wants_ramp=wants_ramp)
            if not film.is_live:
                return new
            if isinstance(new, Scale):
                return new.steadied(old)
            is_alike = new is None or (isinstance(old, Categories) and old.can_take(new))
            return old if is_alike else new  # so that categories keep their colours

        return self.get("scheme", make, film.samples, name, log, wants_ramp)

    def selection(self, whole: PointSet, settings: PointSettings) -> Selection:
        return self.get(
            "selection",
            lambda: _select(whole, settings.where, settings.points),
            whole,
            settings.where,
            settings.points if (settings.points or len(whole)) < len(whole) else None,
        )

    def positions(self, points: PointSet, framing: Framing) -> Array:
        world = framing.world
        return self.get("positions", lambda: world.positions_of(points), points, world)

    def diameters(self, points: PointSet, framing: Framing) -> Array | None:
        """Of atoms, in the world."""

        def make() -> Array | None:
            found = colouring.atom_diameters(points) if points.kind == "atoms" else None
            return None if found is None else frozen((found / framing.world.unit).astype("f4"))

        return self.get("diameters", make, points, framing.world)


def _select(whole: PointSet, where: str, most: int | None) -> Selection:
    rows, problem = None, ""
    try:
        if len(whole) and (condition := parse_where(where)):
            rows = np.flatnonzero(condition.mask(whole))
    except InputError as error:  # this frame lacks what others have
        problem = f"where is not applied. {error}"
    passing = len(whole) if rows is None else len(rows)
    if most is not None and most < passing:
        rows = sample(passing, most) if rows is None else rows[sample(passing, most)]
    if rows is None or len(rows) == len(whole):
        return Selection(whole, whole, None, passing, problem)
    return Selection(whole, whole.part(rows), rows, passing, problem)


def colour_in_use(film: Film, framing: Framing, settings: PointSettings) -> str:
    """`rgb`, `none`, a quantity as the data spell it, or whatever else was given."""
    typical, given = film.typical, settings.colour
    if given is None:
        return colouring.usual_colour(typical, framing.up)
    if fold(given) == RGB and typical.colours is not None:
        return RGB
    having = next((each for each, _ in film.samples if each.has(given)), None)
    return having.named(given) if having else fold(given) if fold(given) in (RGB, NONE) else given


def plain_colour(name: str) -> Any:
    """The one colour that `name` stands for, or None."""
    try:
        return colouring.PLAIN if name == NONE else one_colour(name)
    except ValueError:
        return None


def background_in_use(film: Film, colour: str, settings: PointSettings) -> Colour:
    if settings.background is not None:
        return one_colour(settings.background)
    own = film.typical.colours if colour == RGB and not film.is_live else None
    if own is None or not len(own):
        return palette.NIGHT
    is_dark = np.median(own[sample(len(own), 999)].max(axis=1)) < _DARK
    return palette.PANEL if is_dark else palette.NIGHT


def look_in_use(film: Film, settings: PointSettings) -> Any:
    """Things with surfaces are solid. Clouds are translucent, so that their insides show."""
    typical = film.typical
    if typical.kind == "snapshot":
        is_cloud = film.most_points >= _FEWEST_SOFT
    else:
        is_bare = not typical.attributes and typical.colours is None and typical.up == "y"
        is_cloud = typical.kind == "points" and is_bare
    return settings.look or ("soft" if is_cloud else "solid")


def slab_of(framing: Framing, settings: PointSettings) -> Slab | None:
    if settings.slab == "none":
        return None
    axis = AXES.index(settings.slab)
    low, side = framing.low[axis], framing.high[axis] - framing.low[axis]
    share = settings.slab_at / 100
    share = share if framing.world.factors[axis] > 0 else 1 - share
    middle, half = low + side * share, (side or framing.radius) * settings.slab_width / 200
    return Slab(axis, float(middle - half), float(middle + half))


def check_settings(film: Film, settings: PointSettings, *, is_complete: bool) -> None:
    """Refuse what can never be drawn. Data that are still arriving may yet bring any name."""
    condition = parse_where(settings.where)
    if settings.ramp is not None:
        colouring.ramp_named(settings.ramp)
    ends = [end for end in (settings.low, settings.high) if end is not None]
    if any(abs(end) > LARGEST for end in ends):
        raise InputError(f"low and high take numbers within ±{LARGEST:g}, or auto.")
    if len(ends) == 2 and abs(ends[1] - ends[0]) < 1 / LARGEST:
        raise InputError("low and high are the same. Give two different values, or auto.")
    if settings.log and min(ends, default=1) <= 0:
        raise InputError("A logarithmic ramp takes a low and a high above zero. Raise them.")
    samples = [each for each, count in film.samples if count]
    if not is_complete or not samples:
        return
    if settings.frame is not None and settings.frame > len(film):
        raise InputError(f"frame cannot be {settings.frame:,}. It takes 1 to {len(film):,}.")
    if (colour := settings.colour) is not None:
        _check_any(samples, lambda points: _check_colour(points, colour))
    if condition:
        _check_any(samples, condition.mask)
        if len(film) == 1:
            condition.check(film.frame(0))


def _check_colour(points: PointSet, name: str) -> None:
    if fold(name) == RGB and not points.has(RGB):
        if points.colours is None:
            known = ", ".join(points.quantities[:16])
            raise InputError(f"These points have no colours of their own. Choose from: {known}.")
    elif points.has(name) or plain_colour(fold(name)) is None:
        points.values(name, slice(0))


def _check_any(samples: list[PointSet], check: Callable[[PointSet], object]) -> None:
    """Frames may differ in their attributes, so it is enough that one passes."""
    refusals = []
    for points in samples:
        try:
            check(points)
        except InputError as error:
            refusals.append(error)
        else:
            return
    raise refusals[0]
