"""A loose chain, pulled by its tip."""

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import follow
from viewer.chains.planar.poses import angles_of, joints_from
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import arm, look, stage
from viewer.scenes.chains.scenery import garden

_TURNING_RADIUS = 30.0  # px, which sets the automatic bend limit
_RANGE = (225.0, 135.0)  # px that the autopilot strays from the centre
_TRAIL = 120  # ticks


class Snake:
    """The default rules."""

    segments = 18
    has_scenery = True

    def length(self, count: int) -> float:
        """Of one segment. More of them make a longer chain, but it still fits on the stage."""
        return min(70.0, 26 * (count / self.segments) ** -0.75)

    def radii(self, count: int) -> Array:
        head = min(14.0, 14 * (count / self.segments) ** -0.08)
        return look.taper(count, head * max(0.2, 0.7 / count), head)

    def bend(self, count: int, degrees: float | None) -> float | None:
        if degrees is not None:
            return float(np.radians(degrees))
        return min(self.length(count) / _TURNING_RADIUS, 2.0)

    def lay(self, count: int, past: Array, bend: float | None) -> Array:
        """The chain as it would lie after being led along `past`, whose newest place is first."""
        lengths = np.full(count, self.length(count))
        travelled = np.append(0, np.cumsum(np.hypot(*np.diff(past, axis=0).T)))
        marks = np.append(0, np.cumsum(lengths))[::-1]
        rough = np.column_stack([np.interp(marks, travelled, axis) for axis in past.T])
        even = joints_from((0, 0), lengths, angles_of(rough))
        return follow(even - even[-1] + past[0], past[0], bend_limit=bend)


class TutorialChain(Snake):
    """The classic rules."""

    segments = 10
    has_scenery = False

    def length(self, count: int) -> float:
        return 100.0 if count <= 2 else min(40.0, 40 * (count / 10) ** -0.75)

    def radii(self, count: int) -> Array:
        return look.untapered([20, 10][:count] if count <= 2 else np.full(count, 12))

    def bend(self, count: int, degrees: float | None) -> float | None:
        return None

    def lay(self, count: int, past: Array, bend: float | None) -> Array:
        start = (100, stage.HEIGHT - 50) if count == 2 else stage.CENTRE
        angles = arm.tutorial_bend(count) if count > 2 else np.zeros(count)
        return joints_from(start, np.full(count, self.length(count)), angles)


class Drag(Scene):
    """A chain that follows the pointer like a snake."""

    class Settings:
        segments: int | None = stage.segments_setting(Snake.segments, TutorialChain.segments)
        rules: stage.Rules = stage.rules_setting("its sizes, and no bend limit")
        bend_limit: float | None = setting(
            None,
            low=0,
            high=180,
            unit="°",
            help="The most that a joint bends. Auto keeps one turning circle at any count.",
        )
        guides: bool = setting(False, help="Show what each segment faces, and its bend limit.")

    settings: Settings
    count_setting = "segments"
    hints = (("Pointer", "lead"), ("G", "guides"), ("C", "classic"))

    def start(self) -> State:
        self._rules = {"default": Snake, "classic": TutorialChain}[self.settings.rules]()
        past = self._path(np.linspace(0, -30, 3000))
        joints = self._rules.lay(self._count(), past, self._bend())
        return {"joints": joints, "before": joints.copy(), "trail": np.tile(joints[0], (_TRAIL, 1))}

    def adapt(self, state: State, previous: Settings) -> None:
        joints, count = state["joints"], self._count()
        if len(joints) - 1 != count:
            shape = joints_from(
                (0, 0), self._rules.length(count), arm.resample(angles_of(joints), count)
            )
            resized = shape - shape[-1] + joints[-1]
            state.update(
                joints=resized, before=resized.copy(), trail=np.tile(resized[0], (_TRAIL, 1))
            )

    def autopilot(self, state: State) -> Controls:
        return Controls(pointer=self._path((self.tick + 1) / self.rate))

    def advance(self, state: State, controls: Controls) -> None:
        joints = state["joints"]
        state["before"] = joints
        state["joints"] = follow(joints, controls.pointer or joints[-1], bend_limit=self._bend())
        arm.extend_trail(state["trail"], state["joints"][0])

    def view(self, state: State) -> Rectangle:
        return stage.OPEN_VIEW

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(segments=self._count())
        joints, radii = state["joints"], self._rules.radii(self._count())
        if self._rules.has_scenery:
            garden.draw_garden(picture, state["trail"])
            garden.draw_snake(picture, joints, radii[-1, 1], self.tick / self.rate)
        else:
            stage.draw_open_floor(picture)
            look.draw_trail(picture, state["trail"], palette.faded(palette.CHAINS, 0.6))
            look.draw_chain(picture, joints, radii)
        if self.settings.guides:
            self._draw_guides(picture, state)

    def _draw_guides(self, picture: Picture, state: State) -> None:
        joints = state["joints"]
        if self._rules.has_scenery:  # whose skin hides the joints
            pins = joints[look.at_most(look.MOST_MARKED, len(joints))]
            picture.path(joints, palette.TEXT, width=2)
            look.draw_joint_pins(picture, pins, np.full(len(pins), 9.0))
        # Each segment turned to face its pin's new place, from where its start was a tick ago.
        shown = look.at_most(look.MOST_MARKED, self._count())
        picture.lines(state["before"][:-2][shown], joints[1:-1][shown], look.JOINT_GUIDE)
        picture.lines(state["before"][-2], joints[-1], look.TIP_GUIDE)
        if (bend := self._bend()) is not None and self._count() > 1:
            # The head leads, so the fans open toward the tail.
            angles = angles_of(joints[::-1])[1:]
            limits = np.full((len(angles), 2), (-bend, bend))
            look.draw_limits(picture, joints[-2::-1], angles, limits)

    def _count(self) -> int:
        return self.settings.segments or self._rules.segments

    def _bend(self) -> float | None:
        return self._rules.bend(self._count(), self.settings.bend_limit)

    def _path(self, seconds: float | Array) -> Array:
        return stage.wander(seconds, self.seed, stage.CENTRE, _RANGE)
