"""The two ways to juggle: by planning each stroke, and the tutorial's."""

from collections.abc import Callable

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import solve
from viewer.chains.planar.poses import joints_from
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.chains import arm, balls, look, stage, strokes

_TUTORIAL_GRAVITY, _TUTORIAL_LIFT = 0.2, 1.001  # px a frame, each frame
_NEAREST, _FARTHEST = 0.45 * strokes.REACH, 0.98 * strokes.REACH  # for the tip, from the base
_SPEED_MARGIN = 0.01  # px a tick that the tip's speed leaves for the solver's tolerance
_FIRST_ARRIVALS = (44, 99, 154)  # ticks, spaced as they will be once the pattern has settled

Hand = tuple[float, float] | None  # where the user holds the tip
Chance = Callable[[], np.random.Generator]  # made only in a tick that needs it


class Cascade:
    """The default rules."""

    has_scenery = True

    def start(self, lengths: Array, count: int | None, chance: Chance) -> State:
        state = arm.start_arm(_as_pair(strokes.BASE), lengths, arm.arch(len(lengths), 1.7, -2.6))
        random = chance()
        state |= {"tip_velocity": np.zeros(2), "throw": self._next_throw(random)}
        return state | self._staggered_balls(count or 3, random)

    def radii(self, segments: int) -> Array:
        return look.taper(segments, 11, 4.5)

    def refit(self, state: State, tip: Array) -> None:
        """Bring a resized arm's tip back to where it was."""
        state["trail"] = state["trail"].copy()
        arm.set_pose(state, solve(state["joints"], tip, limits=self._limits(state)).joints)

    def advance(self, state: State, hand: Hand, chance: Chance) -> tuple[int, int]:
        """One tick. Returns how many balls were dropped, and how many hit."""
        tip = complex(*state["joints"][-1])
        if hand:
            move = complex(*hand) - tip
        else:
            move = strokes.steer(tip, complex(*state["tip_velocity"]), self._plan(state))
        self._move_tip(state, tip, move)
        landed, hits = balls.fly(state, strokes.GRAVITY), 0
        for ball in landed:
            balls.relaunch(state["velocities"][ball], strokes.GRAVITY, chance())
        tip, tip_velocity = complex(*state["joints"][-1]), complex(*state["tip_velocity"])
        for ball, (place, velocity) in enumerate(_flights(state)):
            if (after := strokes.bounce(place, velocity, tip, tip_velocity)) != velocity:
                state["velocities"][ball] = _as_pair(after)
                state["throw"] = self._next_throw(chance())
                hits += 1
        return len(landed), hits

    def draw_guides(self, picture: Picture, state: State) -> None:
        height = strokes.STRIKE_HEIGHT
        picture.lines((0, height), (stage.WIDTH, height), palette.LINE)
        for (place, velocity), colour in zip(_flights(state), balls.COLOURS, strict=False):
            if arrival := strokes.predict(place, velocity):
                ticks = np.arange(arrival.ticks, 0, -5)
                path = place + ticks * velocity - 0.5j * strokes.GRAVITY * ticks * (ticks + 1)
                dots = np.column_stack([path.real, path.imag])
                inside = np.abs(dots[:, 0] - stage.CENTRE[0]) < stage.WIDTH / 2 - balls.RADIUS
                picture.discs(dots[inside], 1.3, palette.faded(colour, 0.7))
                ghost = palette.faded(colour, 0.6)
                picture.discs(_as_pair(arrival.place), balls.RADIUS, ghost, outline=1)
        if stroke := self._plan(state):
            start, end = (_as_pair(stroke.place - ticks * stroke.velocity) for ticks in (14, 0))
            picture.segments(start, end, 0.2, palette.TEXT, end_radius=2)

    def _limits(self, state: State) -> Array:
        """Only the base is limited, which keeps the arm out of the floor."""
        limits = np.full((len(state["lengths"]), 2), (-np.inf, np.inf))
        limits[0] = 0.3, np.pi - 0.3
        return limits

    def _staggered_balls(self, count: int, random: np.random.Generator) -> State:
        """Balls part way through their flights, due on alternate sides one after another."""
        due = np.array(_FIRST_ARRIVALS[:count]) + random.uniform(-3, 3, count)
        sides = random.choice([-1, 1]) * (-1.0) ** np.arange(count)
        across = 2 * sides * random.uniform(50, 70, count) / strokes.FLIGHT
        flown = strokes.FLIGHT - due
        places = [
            strokes.BASE.real + across * (flown - due) / 2,
            strokes.STRIKE_HEIGHT + strokes.GRAVITY * flown * due / 2,
        ]
        velocities = [across, strokes.GRAVITY * (due - flown) / 2]
        return balls.start_balls(np.column_stack(places), np.column_stack(velocities))

    def _next_throw(self, random: np.random.Generator) -> Array:
        return random.uniform((48, -12), (72, 12))

    def _plan(self, state: State) -> strokes.Stroke | None:
        arrivals = [arrival for flight in _flights(state) if (arrival := strokes.predict(*flight))]
        width, flair = state["throw"].tolist()
        return strokes.plan(arrivals, len(state["balls"]), width, flair)

    def _move_tip(self, state: State, tip: complex, move: complex) -> None:
        """Make as much of `move` as the tip's speed, the arm's reach and the floor allow."""
        fastest = strokes.TOP_SPEED - _SPEED_MARGIN
        offset = tip + move * fastest / max(abs(move), fastest) - strokes.BASE
        offset = complex(offset.real, max(offset.imag, _NEAREST / 2))
        offset *= min(max(abs(offset), _NEAREST), _FARTHEST) / abs(offset)
        move = strokes.BASE + offset - tip
        target = _as_pair(tip + move * fastest / max(abs(move), fastest))
        smoother = arm.relaxed(state["angles"], abs(move) / 100)
        joints = solve(
            joints_from(state["joints"][0], state["lengths"], smoother),
            target,
            method="dls",  # it never leaps to another pose
            limits=self._limits(state),
            tolerance=_SPEED_MARGIN / 2,
            max_iterations=10,
        ).joints
        if abs(complex(*joints[-1]) - tip) > strokes.TOP_SPEED:
            joints = state["joints"]
        state["tip_velocity"] = joints[-1] - state["joints"][-1]
        arm.set_pose(state, joints)


class TutorialJuggle(Cascade):
    """The classic rules."""

    has_scenery = False

    def start(self, lengths: Array, count: int | None, chance: Chance) -> State:
        state = arm.start_arm((300, stage.HEIGHT - 385), lengths, -arm.tutorial_bend(len(lengths)))
        return state | balls.tutorial_balls(count or 1)

    def radii(self, segments: int) -> Array:
        return look.untapered(np.linspace(min(9 + segments, 13), 10, segments))

    def refit(self, state: State, tip: Array) -> None:
        """The next pass will do it."""

    def advance(self, state: State, hand: Hand, chance: Chance) -> tuple[int, int]:
        landed, places = balls.fly(state, _TUTORIAL_GRAVITY), state["balls"]
        arm.tutorial_reach(state, hand or places[places[:, 1].argmin()])
        touched = np.hypot(*(places - state["joints"][-1]).T) < balls.RADIUS
        if touched.any():
            state["velocities"][touched] += chance().uniform(-1, 1), _TUTORIAL_LIFT
        return len(landed), int(touched.sum())

    def draw_guides(self, picture: Picture, state: State) -> None:
        look.draw_guides(picture, state["joints"], state["target"])


def _flights(state: State) -> list[tuple[complex, complex]]:
    """Each ball's place and velocity."""
    pairs = zip(state["balls"].tolist(), state["velocities"].tolist(), strict=True)
    return [(complex(*place), complex(*velocity)) for place, velocity in pairs]


def _as_pair(point: complex) -> tuple[float, float]:
    return point.real, point.imag
