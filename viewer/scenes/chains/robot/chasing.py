"""A ball that bounces on a sprung pad, and the hand that goes after it."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from viewer.base.arrays import Array
from viewer.chains.planar.poses import wrap
from viewer.scene.scene import State
from viewer.scenes.chains.robot.model import Grip, Model, grip_name, gripped

_ANGLES = np.linspace(0, 2 * np.pi, 73)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])
TRAIL = 40  # ticks
_FLIGHT = 1.8  # seconds, of the highest bounce
_TURN = 0.024  # radians a tick
_FASTEST_THROW = 0.2  # pad radii a tick


@dataclass(frozen=True, eq=False)
class Pad:
    centre: Array  # on the floor
    radius: float
    height: float  # of the highest bounce
    ball: float  # its radius
    grip: Grip  # the point ahead of the hand that is brought to the ball
    rest: Array  # a pose that holds it over the pad

    @property
    def gravity(self) -> float:
        """Metres a tick, each tick."""
        return 8 * self.height / (60 * _FLIGHT) ** 2


@lru_cache(maxsize=8)
def pad_of(model: Model) -> Pad:
    """Beside the limb, on the side where its hand goes most, or for an arm's base along +x."""
    reach = max(model.reach, model.size / 4)
    outward = (model.hands.mean(axis=0) - model.middle)[:2]
    if model.is_arm or np.hypot(*outward) < 1e-6:
        outward = model.hands.mean(axis=0)[:2] - model.anchor[:2] + (0.2 * reach, 0)
    x, y = model.anchor[:2] + 0.62 * reach * outward / np.hypot(*outward)
    height = max(model.anchor[2] - model.floor + 0.5 * reach, 0.3 * reach)
    ball = 0.04 * reach
    grip = model.hand, tuple((1.5 * ball * _ahead_of_hand(model)).tolist())
    rest = _holding_pose(model, grip, (x, y, model.floor + 0.45 * height), reach)
    return Pad(np.array([x, y, model.floor]), 0.3 * reach, height, ball, grip, rest)


def _holding_pose(model: Model, grip: Grip, place: tuple[float, ...], reach: float) -> Array:
    """Of many poses that bring a grip to a place, one that keeps its joints high and centred."""
    robot, limb = model.robot, model.limb
    solve = partial(gripped(model, (grip,)).solve, {grip_name(grip): place}, restarts=0)
    found = solve(start=model.samples[:200])
    moving = [not robot.tree.variables_of(link).isdisjoint(limb) for link in robot.links]
    heights = robot.forward(found.values)[:, moving if limb else [model.hand], 2, 3].mean(axis=1)

    spans = np.ptp(model.ranges, axis=1)
    middles = np.where(spans < 5, model.ranges.mean(axis=1), robot.home)
    is_limited = spans < 6.2  # or else one value is as good as another
    wrapped = wrap(found.values)
    is_wrapped = ~model.slides & ~is_limited & (wrapped == wrapped.clip(*robot.limits.T))
    values = np.where(is_wrapped, wrapped, found.values)
    strains = np.where(is_limited, 1, 0.4) * (values - middles) / model.turns(np.pi)
    costs = (30 * found.errors[:, 0] - 6 * heights) / reach + (strains[:, limb] ** 2).sum(axis=1)

    best, rest = values[costs.argmin()], robot.home.copy()
    rest[limb] = np.where(is_limited, middles, best)[limb]
    return solve(start=best, rest=rest).values


def _ahead_of_hand(model: Model) -> Array:
    """The direction in which the limb ends, in the frame of its hand."""
    robot = model.robot
    poses = robot.forward(robot.home)
    carriers = {joint.child: joint.parent for joint in robot.description.joints}
    link, hand = robot.links[model.hand], poses[model.hand]
    while link in carriers:
        link = carriers[link]
        way = hand[:3, 3] - poses[model.numbers[link], :3, 3]
        if np.linalg.norm(way) > 0.02 * model.size:
            return hand[:3, :3].T @ way / np.linalg.norm(way)
    return np.zeros(3)


def start_ball(pad: Pad) -> State:
    ball = np.add(pad.centre, (0, 0, 0.62 * pad.height))
    return {
        "ball": ball,
        "velocity": np.array([0, 0.004 * pad.radius, 12 * pad.gravity]),
        "trail": np.tile(ball, (TRAIL, 1)),
        "bounce": np.array([*pad.centre[:2], 1000.0]),  # where the last was, and its age in ticks
    }


def fly(state: State, pad: Pad, random: np.random.Generator) -> None:
    """The pad throws the ball to a height and a landing place of its own choosing."""
    ball, velocity = state["ball"], state["velocity"]
    velocity[2] -= pad.gravity
    ball += velocity
    if ball[2] < pad.centre[2] + pad.ball:
        ball[2], state["bounce"] = pad.centre[2] + pad.ball, np.array([*ball[:2], 0.0])
        velocity[2] = np.sqrt(2 * pad.gravity * pad.height * random.uniform(0.45, 1))
        away = np.angle(complex(*(pad.centre - ball)[:2])) + random.uniform(-0.9, 0.9)
        landing = pad.centre[:2] + 0.8 * pad.radius * np.array([np.cos(away), np.sin(away)])
        velocity[:2] = (landing - ball[:2]) * pad.gravity / (2 * velocity[2])
    _extend_trail(state)


def hold(state: State, pad: Pad, place: Array) -> None:
    """Bring the ball to the pointer, and remember its motion for when it is let go."""
    way = np.maximum(place, (-np.inf, -np.inf, pad.centre[2] + pad.ball)) - state["ball"]
    state["ball"] += way
    velocity, fastest = (state["velocity"] + way) / 2, _FASTEST_THROW * pad.radius
    state["velocity"] = velocity * fastest / max(float(np.linalg.norm(velocity)), fastest)
    _extend_trail(state)


def _extend_trail(state: State) -> None:
    state["trail"] = np.concatenate([state["trail"][1:], [state["ball"]]])
    state["bounce"][2] += 1


def chase(state: State, model: Model, pad: Pad) -> None:
    """The hand goes for the ball, and its fingers open while it is far from it."""
    base, rest, name = state["base"], pad.rest.copy(), grip_name(pad.grip)
    robot, ball = gripped(model, (pad.grip,)), base[:3, :3].T @ (state["ball"] - base[:3, 3])
    gap = np.linalg.norm(robot.forward(state["values"], name)[:3, 3] - ball) / pad.ball
    low, high = model.ranges[model.fingers].T
    rest[model.fingers] = low + (high - low) * min(0.45 + 0.2 * gap, 1)
    start, turns = state["values"], model.turns(_TURN)
    found = robot.solve({name: ball}, start=start, rest=rest, max_turn=turns, restarts=0)
    state["values"] = found.values
