"""Where a route passes its waypoints: to hold it there as it is optimised, and to check it."""

import math
from collections.abc import Sequence

import numpy as np

from viewer.base.arrays import Array
from viewer.vehicles.control.least_squares import residuals
from viewer.vehicles.model.kinematics import HEADING
from viewer.vehicles.planning.waypoints import ALIGNED, REACHED, Waypoint
from viewer.vehicles.swept_path.routes import wrapped

_SLACK = 0.7  # the share of a waypoint's tolerance that the optimiser may use
_OCTAGON = np.exp(1j * math.pi * np.arange(4) / 4)


def passes_of(configurations: Array, waypoints: Sequence[Waypoint]) -> tuple[Array, Array, float]:
    """The move that passes each, in order, and the share of it that is made by then.

    Last comes the worst miss, as a share of what is allowed. Dynamic programming keeps the order.
    """
    places = configurations[:, 0] + 1j * configurations[:, 1]
    chords, turns = np.diff(places), np.diff(configurations[:, HEADING])
    shares, misses = np.empty((2, len(waypoints), len(chords)))
    for index, (place, heading, _) in enumerate(waypoints):
        along = ((place - places[:-1]) * chords.conj()).real / (np.abs(chords) ** 2 + 1e-30)
        shares[index] = share = along.clip(0, 1)
        misses[index] = np.abs(places[:-1] + share * chords - place) / REACHED
        if heading is not None:
            skews = np.abs(wrapped(configurations[:-1, HEADING] + share * turns - heading))
            misses[index] = np.maximum(misses[index], skews / ALIGNED)
    # An angle counts for little once it is wrong, or it would choose a move that is far away.
    totals = np.abs(places[:-1] + shares * chords - [[each.place] for each in waypoints]) / REACHED
    totals += np.sqrt(misses) + 2 * (misses > 1)
    for index in range(1, len(totals)):
        totals[index] += np.minimum.accumulate(totals[index - 1])
    moves = [len(chords) - 1]
    for total in totals[::-1]:
        moves.append(int(total[: moves[-1] + 1].argmin()))
    chosen = np.arange(len(waypoints)), np.array(moves[:0:-1])
    return chosen[1], shares[chosen], float(misses[chosen].max())


def passing(knots: Array, waypoints: Sequence[Waypoint], width: float, firm: float) -> list[Array]:
    """Residuals that draw the route to each waypoint, and hold it within reach of it."""
    moves, shares, _ = passes_of(knots, waypoints)
    size, between = knots.shape[1], np.column_stack([1 - shares, shares])
    slopes: Array = np.zeros((len(_OCTAGON) + 1, len(moves), 2, size))
    slopes[:-1, ..., 0] = np.multiply.outer(_OCTAGON.real, between)
    slopes[:-1, ..., 1] = np.multiply.outer(_OCTAGON.imag, between)
    slopes[-1, ..., HEADING] = between
    slopes = slopes.reshape(len(slopes), len(moves), 2 * size)
    first = np.tile(size * moves, (len(_OCTAGON), 1))
    aims = np.outer(_OCTAGON.conj(), [each.place for each in waypoints]).real
    is_aimed = np.array([each.heading is not None for each in waypoints])
    headings = knots[moves, HEADING]
    headings = headings + wrapped([each.heading or 0.0 for each in waypoints] - headings)
    reach = _SLACK * REACHED
    return [
        residuals(first, slopes[:-1], aims, aims, 10 / width),
        residuals(first, slopes[:-1], aims - reach, aims + reach, firm / width),
        residuals(first[0], slopes[-1], headings, headings, 4 * firm * width * is_aimed),
    ]
