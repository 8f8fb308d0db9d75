"""The form in which every method sees a chain: an array of LINK records, base first.

`measure` puts the base at the origin and makes the reach 1, and `mirror` gives every problem the
same handedness. So no method needs to care about offset, scale or which way to break a tie.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.geometry import angle_between, cross, dot, norm, rotor, scaled, wrapped

# A segment, and the joint at its start. Angles are against the segment before it.
LINK = np.dtype(
    [
        ("length", "f8"),
        ("start", "c16"),
        ("direction", "c16"),
        ("angle", "f8"),
        # The limits, which are infinite for a joint that turns all the way round.
        ("low", "f8"),
        ("high", "f8"),
        ("middle", "f8"),
        ("middle_rotor", "c16"),  # with half the range, they limit a joint without trigonometry
        ("half_rotor", "c16"),
        # Angles to come back to.
        ("given", "f8"),  # the caller's
        ("kept", "f8"),  # the best of this descent
        ("best", "f8"),  # the best of all descents
        # Notes that last for one iteration.
        ("vector", "c16"),
        ("step", "f8"),
        ("held", "?"),
    ],
    align=True,
)

LARGEST_COORDINATE = 1e300  # the lengths of the longest chain then still add up
SHORTEST_SEGMENT = 1e-300  # its reciprocal is then still finite
LARGEST_ANGLE = 1e6  # radians, for the middle of a range; rounding then stays under 1e-9
# A range between these is one full turn, perhaps rounded to float32, and its joint is free.
FULL_TURN, OVER_A_TURN = math.tau - 1e-6, math.tau + 1e-5
FARTHEST = 1e5  # reaches. From farther off, rounding would hide the difference between poses.
EPSILON = 2.0**-52
USUAL_TOLERANCE = -1.0  # stands for a thousandth of each chain's own reach
HEADING_TOLERANCE = math.radians(0.1)
_SYMMETRIC = 1e-9  # a smaller lean to one side may be rounding

# What a kernel makes of its input. Limits are UNUSUAL if they pass half a turn from zero.
REFUSED, ACCEPTED, UNUSUAL = range(3)


@inlined
def check_limits(limits: Array) -> int:
    verdict = ACCEPTED
    for index in range(len(limits)):
        low, high = limits[index, 0], limits[index, 1]
        if not (low <= high and (abs(low + high) / 2 <= LARGEST_ANGLE or -low == high)):
            return REFUSED
        if OVER_A_TURN < high - low < math.inf:  # for `winding` to narrow
            return REFUSED
        if math.pi - 1e-6 < max(-low, high) < math.inf:
            verdict = UNUSUAL
    return verdict


@kernel
def set_limits(chain: Array, limits: Array, first: int, with_rotors: bool) -> None:
    """Copy in a row of limits for each joint from row `first` on, or none if there are no rows."""
    for index in range(len(chain)):
        link = chain[index]
        link.low, link.high, link.middle = -math.inf, math.inf, 0.0
        if len(limits):
            low, high = limits[first + index, 0], limits[first + index, 1]
            if high - low < FULL_TURN:
                link.low, link.high, link.middle = low, high, (low + high) / 2
                if with_rotors:
                    link.middle_rotor, link.half_rotor = rotor(link.middle), rotor((high - low) / 2)


@kernel
def measure(chain: Array, joints: Array) -> float:
    """Read a pose from (n + 1, 2) joints and return its reach, or 0 if it cannot be used."""
    reach = 0.0
    for index in range(len(chain)):
        link = chain[index]
        span = point(joints, index + 1) - point(joints, index)
        link.length = norm(span)
        if not SHORTEST_SEGMENT <= link.length <= LARGEST_COORDINATE:
            return 0.0
        link.direction = scaled(span, 1 / link.length)
        reach += link.length
    for index in range(len(chain)):
        chain[index].length /= reach
    join(chain)
    return reach


@inlined
def grain_at(base: complex, reach: float) -> float:
    """The rounding error of a stored position, in reaches."""
    return 4 * EPSILON * (1 + (abs(base.real) + abs(base.imag)) / reach)


@inlined
def localise(target: complex, base: complex, reach: float, farthest: float) -> complex:
    """A target as the measured chain sees it, brought in along its line to `farthest` reaches."""
    offset = scaled(target, 0.25) - scaled(base, 0.25)  # quartered, so that nothing overflows
    return scaled(offset, 4 / max(reach, norm(offset) / farthest * 4))


@kernel
def store(chain: Array, joints: Array, reach: float) -> None:
    """Write the pose back, from the base that `joints` already holds."""
    pin = 0j
    for index in range(len(chain)):
        pin += span_of(chain, index, reach)
        joints[index + 1, 0] = joints[0, 0] + pin.real
        joints[index + 1, 1] = joints[0, 1] + pin.imag


@inlined
def span_of(chain: Array, index: int, reach: float) -> complex:
    """A segment in the caller's units. A Newton step stops rounding from changing its length."""
    direction = chain[index].direction
    return scaled(direction, chain[index].length * reach * (1.5 - dot(direction, direction) / 2))


@inlined
def point(points: Array, index: int) -> complex:
    return complex(points[index, 0], points[index, 1])


@inlined
def tip_of(chain: Array) -> complex:
    last = chain[len(chain) - 1]
    return last.start + scaled(last.direction, last.length)


@kernel
def join(chain: Array) -> None:
    """Move each segment onto the pin before it, without turning it."""
    pin = 0j
    for index in range(len(chain)):
        link = chain[index]
        link.start = pin
        pin += scaled(link.direction, link.length)


@kernel
def place(chain: Array, target: complex) -> float:
    """Forward kinematics: lay the segments out from their angles. Returns the tip's error."""
    pin, heading = 0j, 0.0
    for index in range(len(chain)):
        link = chain[index]
        heading += link.angle
        link.start, link.direction = pin, rotor(heading)
        pin += scaled(link.direction, link.length)
    return norm(target - pin)


@kernel
def read_angles(chain: Array, grain: float) -> bool:
    """Find the angles from the directions, within the limits. True if any lay outside them.

    `grain` is the rounding error of a position. A joint that only rounding keeps off a limit is
    put on it, so a pose that was returned pressed against its limits is read back that way.
    """
    outside = False
    parent, parent_length = 1 + 0j, 1.0
    for index in range(len(chain)):
        link = chain[index]
        angle = link.middle + wrapped(angle_between(parent, link.direction) - link.middle)
        blur = min(grain / min(link.length, parent_length), 1e-6)
        outside |= not link.low - blur <= angle <= link.high + blur
        if angle < link.low + blur or angle > link.high - blur:
            # Exactly opposite its range, a joint goes to the low end, whichever way it rounded.
            angle = link.high if 0 < angle - link.middle < math.pi - _SYMMETRIC else link.low
        link.angle = link.given = angle
        parent, parent_length = link.direction, link.length
    return outside


@inlined
def confine(direction: complex, parent: complex, chain: Array, index: int) -> complex:
    """The nearest to `direction` that joint `index` allows, after a segment along `parent`."""
    link = chain[index]
    if link.high == math.inf:
        return direction
    middle, edge = parent * link.middle_rotor, link.half_rotor
    along, across = dot(middle, direction), cross(middle, direction)
    if along >= edge.real and abs(across) * edge.real <= along * edge.imag:
        return direction
    return middle * complex(edge.real, edge.imag if across > _SYMMETRIC**2 else -edge.imag)


@kernel
def leans_clockwise(chain: Array, target: complex) -> bool:
    """The problem's handedness, from the first thing about it that a mirror would reverse."""
    parent = 1 + 0j
    for index in range(len(chain)):
        link = chain[index]
        lean = cross(link.direction, target - link.start)
        if abs(lean) < _SYMMETRIC and index:
            lean = cross(parent, link.direction)
        if abs(lean) < _SYMMETRIC and link.high < math.inf:
            lean = cross(link.direction, parent * rotor(link.middle))
        if abs(lean) >= _SYMMETRIC:
            return lean < 0
        parent = link.direction
    return False


@kernel
def mirror(chain: Array) -> None:
    """Reflect the pose and its limits in the x axis."""
    for index in range(len(chain)):
        link = chain[index]
        link.start, link.direction = link.start.conjugate(), link.direction.conjugate()
        link.low, link.high = -link.high, -link.low
        link.middle, link.middle_rotor = -link.middle, link.middle_rotor.conjugate()
