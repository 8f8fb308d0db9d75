"""A path as it was logged or surveyed, without its standing still and its jitter.

Points are complex numbers, in metres. Clean points come through as they are.
"""

import math
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel

STILL = 0.05  # metres: wandering no further than this from one spot is standing still

_ROUNDING = 0.003  # metres: the jitter of points that are given in whole centimetres
_MOST_CREEPING = 8  # points
_FEWEST_FOR_NOISE = 6  # bends, below which jitter cannot be told from shape
# A straight, an arc and a spiral: the power of distance by which each bends, and how far its first
# direction is put out by jitter and by a miss, each taken over its length.
_BEGINNINGS = ((0, 2, 6), (2, 8, 4), (3, 4, 6))


class Denoised(NamedTuple):
    points: Array
    rows: Array  # the index of the first given point that each stands for
    noise: float  # the standard deviation of the jitter that they had, in metres


def still_for(wheelbase: float) -> float:
    """A table-top model stands stiller than a lorry."""
    return min(STILL, wheelbase / 30)


def denoised(legs: list[Array], wheelbase: float) -> list[Denoised]:
    """Each leg is driven in one gear. They share a jitter, which a short one could not show."""
    still = still_for(wheelbase)
    moving = []
    for leg in legs:
        points, rows = _without_standing(leg, still, wheelbase)
        is_kept = ~(_creeps(points, wheelbase) | _creeps(points[::-1], wheelbase)[::-1])
        moving.append((points[is_kept], rows[is_kept]))
    noise = min(_noise_of([points for points, _ in moving], wheelbase), still)
    return [Denoised(faired(points, noise, wheelbase), rows, noise) for points, rows in moving]


def first_direction(path: Denoised, reach: float) -> float | None:
    """The way that a path sets off, if its first `reach` metres tell that better than one chord.

    A rig starts straight, so an error here is multiplied by its whole length. Each kind of
    beginning is fitted to more and more of the points, and the one that leaves least doubt wins.
    """
    points = path.points - path.points[0]
    along = np.cumsum(np.abs(np.diff(points)))
    most = int(np.searchsorted(along, reach)) + 1
    best, least = None, max(3 * path.noise, 0.003 if path.noise else 0.01) / along[0]
    for count in np.unique(np.geomspace(3, most, 24).round().astype(int)) if most > 2 else ():
        bearing = float(np.angle(points[count - 1]))
        seen = points[:count] * np.exp(-1j * bearing)
        for power, by_jitter, by_miss in _BEGINNINGS[: 3 if count > 4 else 1]:
            terms = np.column_stack([np.ones(count), seen.real, np.abs(seen) ** power])
            fitted = np.linalg.lstsq(terms, seen.imag)[0]
            miss = np.abs(terms @ fitted - seen.imag).max()
            # Where the points are too few to show their jitter, the miss may be just that.
            doubt = max(by_jitter * path.noise, by_miss * miss) if path.noise else by_jitter * miss
            doubt /= along[count - 2]
            if miss < 2 * STILL and doubt < least:
                best, least = bearing + math.atan(fitted[1]), doubt
    return best


def _without_standing(given: Array, still: float, wheelbase: float) -> tuple[Array, Array]:
    """One point for each run of points that stay together."""
    is_first = np.zeros(len(given), dtype=bool)
    _mark_departures(given, 2 * still, is_first)
    rows = np.flatnonzero(is_first)
    if len(rows) < 2:
        return given[:1], rows
    counts = np.diff(rows, append=len(given))
    points = given[rows] + np.add.reduceat(given - np.repeat(given[rows], counts), rows) / counts
    points[[0, -1]] = given[[0, -1]]
    if len(rows) < 4:
        return points, rows
    points[0] = _in_line(given[: rows[1]], points[1:-1][:3])
    points[-1] = _in_line(given[rows[-1] :][::-1], points[-2:0:-1][:3])
    # Between close neighbours, the middle of a long wander would still be a swerve.
    travelled = np.r_[0.0, np.cumsum(np.abs(np.diff(given)))]
    wanders = travelled[rows + counts - 1] - travelled[rows] > 3 * still
    wanders &= counts > 3 * np.median(counts)
    wanders[1:-1] &= np.abs(points[2:] - points[:-2]) < wheelbase
    wanders[[0, -1]] = False
    return points[~wanders], rows[~wanders]


def _creeps(points: Array, wheelbase: float) -> Array:
    """Which points huddle at the start, almost in line, before a long stride.

    They say nothing of the way that the path goes, and their least error would swing the rig.
    """
    seen, creeps = points[:_MOST_CREEPING] - points[0], np.zeros(len(points), dtype=bool)
    for stride in range(2, len(seen)):
        crept = np.abs(seen[:stride]).max()
        if crept < min(wheelbase / 8, abs(seen[stride] - seen[stride - 1]) / 2):
            aside = (seen[:stride] * np.exp(-1j * np.angle(seen[stride]))).imag
            creeps[1:stride] |= np.abs(aside).max() < still_for(wheelbase) / 2
    return creeps


def _in_line(spot: Array, onward: Array) -> complex:
    """The first point of `spot`, moved toward the arc of those `onward` as far as it wanders."""
    chord = onward[1] - onward[0]
    way = np.exp(1j * np.angle(chord))
    seen = (spot - onward[0]) / way
    offsets = seen.imag - bends_of(onward)[1].sum() / 2 * seen.real * (seen.real - abs(chord))
    return spot[0] - 1j * way * np.clip(offsets[0], -np.ptp(offsets), np.ptp(offsets))


def _noise_of(legs: list[Array], wheelbase: float) -> float:
    """From fourth differences, which a smooth curve hardly has. The median ignores its joins."""
    found = [np.empty(0)]
    for points in legs:
        spacing = np.abs(points[4:] - points[:-4]) / 4
        found.append((np.abs(np.diff(bends_of(points)[1], 2)) * spacing**2)[spacing < wheelbase])
    wiggles = np.concatenate(found) / (0.6745 * math.sqrt(70))
    if len(uneven := wiggles[wiggles > 0]) < _FEWEST_FOR_NOISE:
        return 0.0
    quiet, middle = np.quantile(uneven, (0.1, 0.5))
    # Rounding leaves no mark on a straight along an axis, and sparse points may be mostly joins.
    return float(min(max(np.median(wiggles), min(middle, _ROUNDING)), 20 * quiet))


@kernel
def _mark_departures(points: Array, radius: float, is_first: Array) -> None:
    anchor = points[0]
    is_first[0] = True
    for row in range(len(points)):
        if abs(points[row] - anchor) > radius:
            anchor, is_first[row] = points[row], True


_CLEAN = 1e-6  # wheelbases of jitter, which is not worth removing
_ROUNDS = 16
_PRICE = 2.0  # of one change of curvature, in variances of the jitter
_FIRST_BLUR, _LAST_BLUR = 0.07, 0.7  # wheelbases, over which a gradual change is evened out


def bends_of(points: Array) -> tuple[Array, Array]:
    """At each point but the ends: the path's turn, and the curvature of a circle through three."""
    chords = np.diff(points)
    turns = np.angle(chords[1:] * chords[:-1].conj())
    return turns, 2 * np.sin(turns) / np.maximum(np.abs(points[2:] - points[:-2]), 1e-12)


def faired(given: Array, noise: float, wheelbase: float) -> Array:
    """The straights and arcs that points were taken from, with jitter of deviation `noise`.

    Each point is moved sideways, by least squares, so that the curvature changes as little as it
    can. Every round forgives a change that the last one could not remove, which leaves a few sharp
    ones. A blur of fixed width would bend the path just where the wheel goes from lock to lock.
    """
    if noise < _CLEAN * wheelbase or len(given) < 4:
        return given
    points, trust = given.copy(), np.ones(len(given))
    trust[[0, -1]] = 0.5  # the others may each be the mean of several
    # Close to an end, a change could be made just to suit one point, and would swing the rig.
    along = np.cumsum(np.abs(np.diff(given)))
    from_end = np.maximum(np.minimum(along[1:-1], along[-1] - along[:-2]), wheelbase / 100)
    prices = _PRICE * (1 + (wheelbase / 2 / from_end) ** 2)
    for round_ in range(_ROUNDS):
        steps = np.maximum(np.abs(np.diff(points)), wheelbase / 1000)
        changes = np.diff(bends_of(points)[1])
        # How each of those answers a sideways move of the four points that it is made from.
        before, after = 1 / steps[:-1], 1 / steps[1:]
        bending = np.stack([before, -before - after, after], axis=1)
        bending *= 2 / (steps[:-1] + steps[1:])[:, np.newaxis]
        slopes = np.pad(bending[1:], ((0, 0), (1, 0))) - np.pad(bending[:-1], ((0, 0), (0, 1)))
        blur = wheelbase * (_LAST_BLUR if round_ > 1 else _FIRST_BLUR)
        variances = (noise * steps[1:-1] / blur**3) ** 2 + (round_ > 1) * changes**2 / prices
        residuals = (
            np.column_stack([slopes, -changes]) * (noise / np.sqrt(variances))[:, np.newaxis]
        )
        left = 1j * np.exp(1j * np.angle(np.gradient(points)))
        moves = trust * ((given - points) / left).real
        _least_squares(residuals, moves, np.outer(trust, (1, 0, 0, 0)))
        points += left * np.clip(moves, -10 * noise, 10 * noise)
    # What lies further off than jitter could put it is the path's shape, such as a corner.
    shifts = points - given
    return given + shifts * np.minimum(1, 10 * noise / np.maximum(np.abs(shifts), 1e-12))


@kernel
def _least_squares(residuals: Array, values: Array, band: Array) -> None:
    """Change `values` as little as will meet `residuals`, by Givens rotations.

    Residual i is four factors for the values from i on, and what they should come to. Each row of
    `band` starts at the diagonal, where it holds a weight that its value is already multiplied by.
    """
    for first, residual in enumerate(residuals):
        for place in range(4):
            row = first + place
            length = math.hypot(band[row, 0], residual[place])
            cosine, sine = band[row, 0] / length, residual[place] / length
            for column in range(4 - place):
                own, new = band[row, column], residual[place + column]
                band[row, column] = cosine * own + sine * new
                residual[place + column] = cosine * new - sine * own
            own, new = values[row], residual[4]
            values[row], residual[4] = cosine * own + sine * new, cosine * new - sine * own
    for row in range(len(values) - 1, -1, -1):
        for column in range(1, min(4, len(values) - row)):
            values[row] -= band[row, column] * values[row + column]
        values[row] /= band[row, 0]
