"""Balls that fly about the stage, for the arms to chase and to juggle."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.chains import arm, look, stage

RADIUS = 15.0
REBOUND = 0.95  # of its speed into a wall
COLOURS = np.array([palette.WARNING, palette.SERIES[4], palette.SERIES[3]])

_TRAIL = 60  # ticks


def start_balls(places: ArrayLike, velocities: ArrayLike) -> State:
    """Velocities are in px a tick."""
    balls = np.array(places, dtype=float)
    return {
        "balls": balls,
        "velocities": np.array(velocities, dtype=float),
        "ball_trails": np.repeat(balls[:, np.newaxis], _TRAIL, axis=1),
    }


def tutorial_balls(count: int) -> State:
    """The tutorial's ball leaves the top left corner. Any more leave it more slowly."""
    return start_balls([(0, stage.HEIGHT)] * count, [(10 - 3 * ball, 0) for ball in range(count)])


def fly(state: State, gravity: float) -> list[int]:
    """Fall, move, and be put back inside the walls. Returns the balls that met the floor."""
    balls, velocities = state["balls"], state["velocities"]
    velocities[:, 1] -= gravity
    balls += velocities
    landed = []
    for ball, place in enumerate(balls.tolist()):
        for axis, size in enumerate((stage.WIDTH, stage.HEIGHT)):
            if not RADIUS <= place[axis] <= size - RADIUS:
                balls[ball, axis] = min(max(place[axis], RADIUS), size - RADIUS)
                velocities[ball, axis] *= -REBOUND
        if place[1] < RADIUS:
            landed.append(ball)
    arm.extend_trail(state["ball_trails"], balls)
    return landed


def relaunch(velocity: Array, gravity: float, random: np.random.Generator) -> None:
    """The floor is sprung: a ball that would not rise half way up the stage is thrown higher."""
    if velocity[1] ** 2 < gravity * stage.HEIGHT:
        velocity[1] = np.sqrt(2 * gravity * stage.HEIGHT * random.uniform(0.7, 0.9))
        velocity[0] = np.copysign(velocity[1] * random.uniform(0.2, 0.6), velocity[0])


def draw_balls(picture: Picture, state: State) -> None:
    balls = state["balls"]
    colours = COLOURS[: len(balls)]
    for trail, colour in zip(state["ball_trails"], colours, strict=True):
        look.draw_trail(picture, trail, palette.faded(colour, 0.5), width=9 / picture.point)
    picture.discs(balls, 1.5 * RADIUS, palette.faded(colours, 0.13), softness=RADIUS)
    picture.discs(balls, RADIUS, colours, gloss=1.0)
