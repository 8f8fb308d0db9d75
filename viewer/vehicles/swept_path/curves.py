"""The smooth curve that a few points sample. Points are complex numbers, in metres.

Roads are straights and arcs, and a spline would make a long straight bulge beside a short arc. So
each chord becomes the arc that its neighbours bear out, or stays straight, and whatever kink is
left at a point is rounded off.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from viewer.base.arrays import Array
from viewer.vehicles.swept_path.denoising import bends_of

CORNER = math.radians(45)  # a turn of more than this at one point samples no curve

_LONGEST_ARC = 50.0  # metres: a longer chord is a straight
_SHORTER = 0.7  # a chord of this share of its neighbour's length has first claim on their turn
_SAME = 0.05  # curvatures that differ by this share are of one arc


@dataclass(frozen=True, eq=False)
class Curve:
    points: Array
    bows: Array  # the angle between each chord and its arc, positive for an arc that turns left
    roundings: Array  # how far before and after each point its kink is spread, in metres

    @property
    def lengths(self) -> Array:
        return np.abs(np.diff(self.points)) / np.sinc(self.bows / math.pi)

    @property
    def bulge(self) -> float:
        """The furthest that an arc lies from its chord."""
        return float(np.abs(np.diff(self.points) * np.tan(self.bows / 2) / 2).max())

    def backing_out_of(self, other: "Curve") -> "Curve":
        """A single chord has no bends to go by, so it leaves the way that `other` came in."""
        way = (other.points[-2] - other.points[-1]) * np.exp(1j * other.bows[-1])
        bows = np.angle(np.diff(self.points) / way)
        return replace(self, bows=bows) if len(bows) == 1 and abs(bows[0]) < CORNER / 3 else self

    def at(self, along: Array) -> Array:
        """The points at those distances along the arcs."""
        lengths, bearings = self.lengths, np.angle(np.diff(self.points))
        starts = np.cumsum(lengths) - lengths
        leaving, arriving = (np.exp(1j * (bearings + side * self.bows)) for side in (-1, 1))
        kinks = np.r_[0, leaving[1:] - arriving[:-1], 0]
        chord = np.searchsorted(starts, along, side="right") - 1
        past = along - starts[chord]
        bow = self.bows[chord] * past / lengths[chord]
        places = past * np.sinc(bow / math.pi) * leaving[chord] * np.exp(1j * bow)
        for point, distance in ((chord, past), (chord + 1, lengths[chord] - past)):
            spread = self.roundings[point]  # a parabola takes the place of the kink
            places += kinks[point] * np.maximum(spread - distance, 0) ** 2 / (4 * spread)
        return self.points[chord] + places


def curve_through(points: Array, wheelbase: float, tightest: float, *, bowed: bool = True) -> Curve:
    """Kinks are rounded no tighter than the radius `tightest`, where there is room for that."""
    lengths = np.abs(np.diff(points))
    turns, curvatures = bends_of(points)
    is_smooth = np.abs(turns) <= CORNER
    bows = _bows(lengths, turns * is_smooth, curvatures * is_smooth, wheelbase)
    bows = bows if bowed else np.zeros(len(lengths))
    kinks = np.abs(turns - bows[1:] - bows[:-1])
    wanted = np.maximum(wheelbase / 2, 1.25 * tightest * np.tan(kinks / 2))
    roundings = np.minimum(wanted, np.minimum(lengths[1:], lengths[:-1]))
    return Curve(points, bows, np.r_[1.0, np.where(is_smooth, roundings, 1e-9), 1.0])


def _bows(lengths: Array, turns: Array, curvatures: Array, wheelbase: float) -> Array:
    def bow_of(curvature: Array, length: Array) -> Array:
        return np.arcsin(np.clip(curvature * length / 2, -0.5, 0.5)) * (length <= _LONGEST_ARC)

    if len(turns) < 2:  # one bend is a kink between two straights, unless they are short
        return bow_of(curvatures.sum() * (lengths.max() < wheelbase), lengths)
    # Where an arc meets a straight the curvature reads low, so a chord believes its tighter end.
    before, after = curvatures[:-1], curvatures[1:]
    is_before = np.abs(before) > np.abs(after)
    tighter = np.where(is_before, before, after)
    further = np.where(is_before, np.r_[0.0, curvatures[:-2]], np.r_[curvatures[2:], 0.0])
    is_sure = np.abs(further - tighter) < _SAME * np.abs(tighter)
    is_sure &= lengths[1:-1] * _SHORTER < np.where(is_before, lengths[:-2], lengths[2:])
    guesses = np.r_[0.0, bow_of(tighter, lengths[1:-1]), 0.0]
    sides, sizes = np.sign(guesses[1:-1]), np.abs(guesses[1:-1])
    # Unless the next point agrees, it can take no more of a turn than its neighbour leaves it.
    for turn, beside in ((turns[:-1], np.s_[:-2]), (turns[1:], np.s_[2:])):
        taken = sides * guesses[beside]
        counts = (taken < 0) | (lengths[beside] < _SHORTER * lengths[1:-1])
        sizes = np.where(is_sure, sizes, np.clip(sides * turn - taken * counts, 0, sizes))
    bows = np.r_[0.0, sides * sizes, 0.0]
    # The first and the last chord are straight unless they curve as their neighbour does.
    for end, inner in ((0, 1), (-1, -2)):
        carried = bow_of(2 * np.sin(bows[inner]) / lengths[inner], lengths[end])
        left = turns[end] - bows[inner]
        is_alike = abs(abs(left) - abs(carried)) < 0.5 * abs(carried)
        bows[end] = left if is_alike and (left * carried > 0 or lengths[end] < wheelbase) else 0.0
    return bows
