"""How a rig rolls when no wheel slips.

A configuration is the vector (x, y, heading, hitch angles...) of the towing unit's rear axle. Every
other axle is placed from it, so a hitch cannot gape however far the rig is driven. `links` has a
row of (hitch, length) for each trailer.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inner, kernel

HEADING, HITCHES = 2, 3  # places in a configuration

# The radians that any trailer may swing in one Runge-Kutta step. The error falls with its fourth
# power: EXACT keeps it near a nanometre a metre, and ROUGH is for looking ahead.
EXACT, ROUGH = 0.02, 0.3
_MOST_STEPS = 2e7  # a few seconds' work, in which Ctrl+C would not be heard


@kernel
def hitch_rates(angles: Array, speed: float, yaw_rate: float, links: Array, rates: Array) -> float:
    """Fill `rates` with each hitch angle's rate of change, and return a bound on any yaw rate."""
    bound = 0.0
    for index in range(len(links)):
        hitch, length = links[index, 0], links[index, 1]
        sine, cosine = math.sin(angles[index]), math.cos(angles[index])
        sideways = hitch * yaw_rate
        bound = max(bound, abs(yaw_rate), (abs(speed) + abs(sideways)) / length)
        towed_yaw_rate = (speed * sine - sideways * cosine) / length
        rates[index] = yaw_rate - towed_yaw_rate
        speed, yaw_rate = speed * cosine + sideways * sine, towed_yaw_rate
    return bound


@kernel
def roll(configuration: Array, distance: float, turn: float, links: Array, swing: float) -> bool:
    """Roll `distance` along an arc that turns by `turn`, in place. False if that is too far to do.

    The arc has a closed form. The hitch angles are integrated with steps sized by `swing`.
    """
    return roll_with(configuration, distance, turn, links, swing, np.empty((3, len(links))))


@inner
def roll_with(
    configuration: Array, distance: float, turn: float, links: Array, swing: float, room: Array
) -> bool:
    """`roll`, with three rows of `room` to work in, for a kernel that may not allocate."""
    chord = distance * math.sin(turn / 2) / (turn / 2) if abs(turn) > 1e-9 else distance
    configuration[0] += chord * math.cos(configuration[HEADING] + turn / 2)
    configuration[1] += chord * math.sin(configuration[HEADING] + turn / 2)
    configuration[HEADING] += turn

    count = len(links)
    angles = configuration[HITCHES:]
    rates, trial, total = room[0], room[1], room[2]
    remaining = 1.0  # of the arc
    while remaining > 0:
        steps = remaining * hitch_rates(angles, distance, turn, links, rates) / swing
        if not steps * count <= _MOST_STEPS:
            return False
        step = remaining / max(steps, 1.0)
        for index in range(count):
            total[index] = rates[index]
        for reach, weight in ((0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
            for index in range(count):
                trial[index] = angles[index] + reach * step * rates[index]
            hitch_rates(trial, distance, turn, links, rates)
            for index in range(count):
                total[index] += weight * rates[index]
        for index in range(count):
            angles[index] += step / 6 * total[index]
        remaining -= step
    return True


@kernel
def place(configurations: Array, links: Array, axles: Array, headings: Array) -> None:
    """Fill in every unit's axle and heading, for each row of `configurations`."""
    for row in range(len(configurations)):
        x, y = configurations[row, 0], configurations[row, 1]
        heading = configurations[row, HEADING]
        for unit in range(len(links) + 1):
            if unit:
                hitch, length = links[unit - 1, 0], links[unit - 1, 1]
                ahead, heading = heading, heading - configurations[row, HITCHES + unit - 1]
                x -= hitch * math.cos(ahead) + length * math.cos(heading)
                y -= hitch * math.sin(ahead) + length * math.sin(heading)
            axles[row, unit, 0], axles[row, unit, 1], headings[row, unit] = x, y, heading
