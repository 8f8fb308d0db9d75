"""A path as it was logged or surveyed, without its standing still and its jitter.

Points are complex numbers, in metres. Clean points come through as they are.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel

STILL = 0.05  # metres: wandering no further than this from one spot is standing still

_ROUNDING = 0.003  # metres: the jitter of points that are given in whole centimetres
_MOST_CREEPING = 8  # points
_FEWEST_FOR_NOISE = 6  # bends, below which jitter cannot be told from shape
_LEAST_NOISE = 0.001  # metres that any point is taken to be out by, when fitting a path's start
_MOST_FITTED, _JOINS = 120, 28  # points of that start, and places at which its curvature may change
_LONGEST_FIT = 20  # wheelbases; a spiral's cubic term would swamp the others past that
_JOIN_SPACING = 4  # wheelbases between changes of curvature, as a path usually has them
_CAUTION = 1.3  # times the jitter that was measured, as a few dozen points may understate it
_CORRELATED = 0.25  # metres within which points tend to err alike, when logged or rounded
_UNLIKELY = 0.002  # the chance of its first direction lying beyond either end of the range given
_CLEAN = 1e-6  # wheelbases of jitter, which is not worth removing
_ROUNDS = 16
_PRICE = 2.0  # of one change of curvature, in variances of the jitter
_FIRST_BLUR, _LAST_BLUR = 0.07, 0.7  # wheelbases, over which a gradual change is evened out


class Denoised(NamedTuple):
    points: Array
    rows: Array  # the index of the first given point that each stands for
    noise: float  # the standard deviation of the jitter that they had, in metres
    given: Array  # the points before they were faired


class Start(NamedTuple):
    """The way that a path sets off."""

    points: Array  # all of them, with the first few on the fitted curve
    direction: float | None = None  # None where the first chord tells it as well as any fit
    errors: tuple[float, float] = (0.0, 0.0)  # radians by which it may be out, to each side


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
    noise = _noise_of([points for points, _ in moving], wheelbase, _quantum_of(legs))
    return [
        Denoised(faired(points, min(noise, still), wheelbase), rows, noise, points)
        for points, rows in moving
    ]


def start_of(path: Denoised, reach: float, wheelbase: float) -> Start:
    """Bayesian model averaging over the straights, arcs and spirals that begin a path.

    A rig starts straight, so an error in its first direction is multiplied by its whole length.
    One arc fitted over a short straight would be biased, so every place for a join is weighed. The
    fit covers the first `reach` metres, or fewer where no such curve suits them all.
    """
    chords = np.diff(path.points)
    along, bearings = np.r_[0.0, np.cumsum(np.abs(chords))], np.unwrap(np.angle(chords))
    # Unrolled, the slope of the path is its direction, and an arc is a parabola.
    unrolled = np.r_[0.0, np.cumsum((bearings - bearings[0]) * np.abs(chords))]
    left = 1j * np.exp(1j * np.angle(np.gradient(path.points)))
    seen = unrolled + ((path.given - path.points) / left).real
    count = min(along.searchsorted(reach) + 1, along.searchsorted(_LONGEST_FIT * wheelbase))
    while count > 3:
        groups = np.arange(count) * min(count, _MOST_FITTED) // count
        sizes = np.bincount(groups)
        places, heights = (np.bincount(groups, each[:count]) / sizes for each in (along, seen))
        alike = max(_CORRELATED * count / along[count - 1], 1.0)
        noise = max(_CAUTION * path.noise * math.sqrt(alike / sizes.mean()), _LEAST_NOISE)
        if fit := _fit_start(places, heights, noise, wheelbase):
            break
        count = int(0.7 * count)
    else:
        error = 4 * path.noise / along[1]
        return Start(path.points, None, (-error, error))
    (low, slope, high), curve = fit
    points = path.points.copy()
    if path.noise > _LEAST_NOISE:
        mended = min(along[count - 1], wheelbase)  # metres, past which fairing has no bias
        fading = (1 + np.cos(math.pi * np.clip(2 * along[:count] / mended - 1, 0, 1))) / 2
        shifts = curve - np.bincount(groups, unrolled[:count]) / sizes
        points[:count] += left[:count] * fading * np.interp(along[:count], places, shifts)
    share = min(path.noise / _LEAST_NOISE, 1.0)  # exact points leave no doubt
    return Start(points, bearings[0] + slope, (share * (low - slope), share * (high - slope)))


def _fit_start(
    along: Array, heights: Array, noise: float, wheelbase: float
) -> tuple[Array, Array] | None:
    """The least, median and greatest likely first slope, and the heights. None if nothing fits."""
    joins = along[-1] * np.linspace(0, 1, _JOINS, endpoint=False) ** 1.5
    past = np.maximum(along - joins[:, np.newaxis], 0) / wheelbase
    # A change of curvature at each join, a spiral from each, and neither, each at its usual size.
    shapes = 0.3 * wheelbase * np.concatenate([past**2 / 2, past**3 / 12, 0 * past[:1]])
    chances = np.r_[0.3, np.gradient(joins)[1:] / (_JOIN_SPACING * wheelbase)]
    chances = np.r_[chances, 0.3 * chances, 1.0]
    pairs = np.column_stack(np.triu_indices(len(shapes), 1))
    pairs = np.vstack([pairs, (-1, -1)])
    line = np.broadcast_to([np.full(len(along), wheelbase), along], (len(pairs), 2, len(along)))
    terms = np.concatenate([line, shapes[pairs]], axis=1) / noise
    precisions = terms @ terms.transpose(0, 2, 1) + np.eye(4)
    spreads = np.linalg.inv(precisions)
    factors = np.einsum("mij,mj->mi", spreads, terms @ heights / noise)
    curves = np.einsum("mi,min->mn", factors, terms)
    misfits = ((curves - heights / noise) ** 2).sum(axis=1)
    if misfits.min() > 2 * len(along):
        return None
    costs = misfits + (factors**2).sum(axis=1) + np.linalg.slogdet(precisions)[1]
    weights = np.exp((costs.min() - costs) / 2) * chances[pairs].prod(axis=1)
    steps = np.linspace(-4, 4, 33)
    slopes = factors[:, 1:2] + np.sqrt(spreads[:, 1, 1:2]) * steps
    shares = np.outer(weights, np.exp(-(steps**2) / 2))
    wanted = (_UNLIKELY, 0.5, 1 - _UNLIKELY)
    found = np.quantile(slopes, wanted, weights=shares, method="inverted_cdf")
    return found, noise * weights @ curves / weights.sum()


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
    """Which points are bunched at the start, almost in line with the much longer step after them.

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


def _quantum_of(legs: list[Array]) -> float:
    """The decimal fraction of a metre to which all points are rounded, or 0."""
    places = np.concatenate([np.empty(0, complex), *legs]).view(float)
    is_whole = (
        np.allclose(places, places.round(digits), rtol=0, atol=1e-7) for digits in (1, 2, 3)
    )
    return next(itertools.compress((0.1, 0.01, 0.001), is_whole), 0.0)


def _noise_of(legs: list[Array], wheelbase: float, quantum: float) -> float:
    """From fourth differences, which a smooth curve hardly has. The median ignores its joins."""
    found = [np.empty(0)]
    for points in legs:
        spacing = np.abs(points[4:] - points[:-4]) / 4
        found.append((np.abs(np.diff(bends_of(points)[1], 2)) * spacing**2)[spacing < wheelbase])
    wiggles = np.concatenate(found) / (0.6745 * math.sqrt(70))
    uneven = wiggles[wiggles > 0]
    if len(uneven) < _FEWEST_FOR_NOISE:
        return 0.0
    quiet, middle = np.quantile(uneven, (0.1, 0.5))
    # Rounding leaves no mark on a straight along an axis, and sparse points may be mostly joins.
    noise = min(max(np.median(wiggles), min(middle, _ROUNDING)), 20 * quiet)
    is_rounding = (wiggles > quantum / 30) & (wiggles < quantum)
    return float(max(noise, quantum / math.sqrt(12) * (is_rounding.sum() >= _FEWEST_FOR_NOISE)))


@kernel
def _mark_departures(points: Array, radius: float, is_first: Array) -> None:
    anchor = points[0]
    is_first[0] = True
    for row in range(len(points)):
        if abs(points[row] - anchor) > radius:
            anchor, is_first[row] = points[row], True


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
