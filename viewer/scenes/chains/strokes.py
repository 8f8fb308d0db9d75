"""Planning a juggler's stroke: where the tip must be, and how it must move, to bat the next ball.

The tip is a plain bat, and a ball bounces off it as off any moving point. So the juggler steers a
ball only by where on its rim it is met, and how fast. Points are complex, and time is in ticks.
"""

import math
from dataclasses import dataclass

from viewer.scenes.chains import stage
from viewer.scenes.chains.balls import RADIUS, REBOUND

BASE = complex(stage.WIDTH / 2, 15)
REACH = 180.0
GRAVITY = 180 / 60**2  # the tutorial's, at twice its frame rate
TOP_SPEED = 240 / 60
BOUNCE = 0.45  # of the speed at which ball and tip meet

STRIKE_HEIGHT = 160.0  # of a ball's centre
FLIGHT = 172  # the usual time between two hits of a ball

_SHORTEST_FLIGHT, _LONGEST_FLIGHT = 130, 186  # the longest just clears the ceiling
_LONGEST_SWING = 60  # the longest swing; before it, the tip only gets ready
_CONTACT = RADIUS - 0.2  # from a ball's centre: surely touching, yet not a tick early


@dataclass(frozen=True)
class Arrival:
    """A ball as it will be at its first tick below the strike height."""

    ticks: int
    place: complex
    velocity: complex


@dataclass(frozen=True)
class Stroke:
    """Where the tip must be in so many ticks, and its velocity over the last of them."""

    ticks: int
    place: complex
    velocity: complex


def predict(place: complex, velocity: complex) -> Arrival | None:
    """When a ball next comes down to be hit, or None if it must bounce on the floor first."""
    # After t ticks it has risen by t vy − g t (t + 1) ÷ 2.
    rise = velocity.imag - GRAVITY / 2
    square = rise * rise + 2 * GRAVITY * (place.imag - STRIKE_HEIGHT)
    ticks = math.ceil((rise + math.sqrt(square)) / GRAVITY) if square >= 0 else 0
    if ticks < 1:
        return None
    arrival = place + ticks * velocity - 0.5j * GRAVITY * ticks * (ticks + 1)
    velocity -= 1j * GRAVITY * ticks
    wall = min(max(arrival.real, RADIUS), stage.WIDTH - RADIUS)
    if wall != arrival.real:
        arrival = complex(wall - REBOUND * (arrival.real - wall), arrival.imag)
        velocity = complex(-REBOUND * velocity.real, velocity.imag)
    return Arrival(ticks, arrival, velocity)


def plan(arrivals: list[Arrival], balls: int, width: float, flair: float) -> Stroke | None:
    """The stroke for the first ball that can be reached.

    It sends the ball across to land `width` px beyond the middle, after the last of the others by
    an even share of the cycle. `flair` ticks are added to its flight, for variety.
    """
    near = [each for each in arrivals if abs(each.place - BASE) < REACH + RADIUS / 2]
    if not near:
        return None
    first = min(near, key=lambda each: each.ticks)
    flight = FLIGHT + flair
    if len(near) > 1:
        last = max(each.ticks for each in near)
        flight = (flight + last - first.ticks + FLIGHT / balls) / 2
    flight = min(max(flight, _SHORTEST_FLIGHT), _LONGEST_FLIGHT)
    landing = complex(BASE.real - math.copysign(width, (first.place - BASE).real), STRIKE_HEIGHT)
    throw = (landing - first.place) / flight + 0.5j * GRAVITY * (flight + 1)

    # A bounce changes the velocity along the line of centres only, which fixes that line.
    change = throw - first.velocity
    normal = change / abs(change)
    swing = (first.velocity / normal).real + abs(change) / (1 + BOUNCE)
    return Stroke(first.ticks, first.place - _CONTACT * normal, swing * normal)


def steer(tip: complex, velocity: complex, stroke: Stroke | None) -> complex:
    """The tip's next move along the smoothest curve into the stroke: a cubic, planned afresh."""
    if stroke is None or stroke.ticks > _LONGEST_SWING:
        ready = BASE + 0.7j * REACH if stroke is None else stroke.place - 6 * stroke.velocity
        stroke = Stroke(_LONGEST_SWING // 2, ready, 0j)
    if stroke.ticks == 1:
        return stroke.place - tip
    span = stroke.ticks - 1
    way, share = stroke.place - stroke.velocity - tip, 1 / span
    smooth = (
        way * share * share * (3 - 2 * share)
        + velocity * (1 - share) ** 2
        - stroke.velocity * share * (1 - share)
    )
    # The cubic peaks at 1.5 times its mean speed. Where the tip cannot match that, it goes evenly.
    haste = min(max(5 * (abs(way) * share / TOP_SPEED - 0.7), 0.0), 1.0)
    return smooth + haste * (way * share - smooth)


def bounce(ball: complex, velocity: complex, tip: complex, tip_velocity: complex) -> complex:
    """A ball's velocity after meeting the tip, which is the same if they do not touch."""
    gap = ball - tip
    if not 0 < abs(gap) <= RADIUS:
        return velocity
    normal = gap / abs(gap)
    closing = ((tip_velocity - velocity) / normal).real
    return velocity + (1 + BOUNCE) * max(closing, 0.0) * normal
