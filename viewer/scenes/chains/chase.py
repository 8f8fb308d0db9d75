"""An arm that chases a bouncing ball."""

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import arm, balls, look, stage
from viewer.scenes.chains.scenery import arena

_SEGMENTS = 9
_REACH = 300.0
_FASTEST_THROW = 25.0  # px a tick
_GRAB_SPEED = 60.0  # px a tick at which a grabbed ball comes to the pointer
_VELOCITY_SMOOTHING = 0.6  # how much of a held ball's velocity is from before this tick


class SprungFloor:
    """The default rules."""

    has_scenery = True

    def start(self, count: int, random: np.random.Generator) -> State:
        state = arm.start_arm(stage.CENTRE, self.lengths(count), arm.arch(count, 2.5, -3.0))
        place = np.clip(state["joints"][-1], 40, 360)
        return state | balls.start_balls([place], [(random.uniform(2, 4), 1)])

    def lengths(self, count: int) -> Array:
        return np.full(count, _REACH / count)

    def radii(self, count: int) -> Array:
        return look.taper(count, 14, 4.5)

    def land(self, velocity: Array, gravity: float, random: np.random.Generator) -> None:
        balls.relaunch(velocity, gravity, random)

    def chase(self, state: State) -> None:
        arm.aim(state, state["balls"][0])
        arm.glide_arm(state, limited=False)


class TutorialChase(SprungFloor):
    """The classic rules."""

    has_scenery = False

    def start(self, count: int, random: np.random.Generator) -> State:
        state = arm.start_arm(stage.TUTORIAL_BASE, self.lengths(count), arm.tutorial_bend(count))
        return state | balls.tutorial_balls(1)

    def lengths(self, count: int) -> Array:
        return np.full(count, 45 * min(1.0, _SEGMENTS / count))

    def radii(self, count: int) -> Array:
        return look.untapered(np.linspace(min(9 + count, 18), 10, count))

    def land(self, velocity: Array, gravity: float, random: np.random.Generator) -> None:
        """The floor is like any other wall."""

    def chase(self, state: State) -> None:
        arm.tutorial_reach(state, state["balls"][0])


class Chase(Scene):
    """An arm that chases a ball, which you can grab and throw."""

    class Settings:
        segments: int | None = stage.segments_setting(_SEGMENTS, _SEGMENTS)
        rules: stage.Rules = stage.rules_setting("one pass a frame, and a ball that dies out")
        gravity: float = setting(
            270.0, low=30, high=2000, unit="px/s²", help="How hard the ball is pulled down."
        )
        guides: bool = setting(False, help="Show lines from the ball to the joints.")

    settings: Settings
    count_setting = "segments"
    hints = (("Drag", "grab and throw"), ("G", "guides"), ("C", "classic"))

    def start(self) -> State:
        self._rules = {"default": SprungFloor, "classic": TutorialChase}[self.settings.rules]()
        return self._rules.start(self._count(), self.random())

    def adapt(self, state: State, previous: Settings) -> None:
        arm.resize_arm(state, self._rules.lengths(self._count()))

    def advance(self, state: State, controls: Controls) -> None:
        gravity = self.settings.gravity / self.rate**2
        if "press" in controls.held and controls.pointer:
            self._hold(state, controls.pointer)
        elif balls.fly(state, gravity):
            self._rules.land(state["velocities"][0], gravity, self.random())
        self._rules.chase(state)

    def view(self, state: State) -> Rectangle:
        return stage.WHOLE_VIEW

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(segments=self._count())
        joints, radii = state["joints"], self._rules.radii(self._count())
        if self._rules.has_scenery:
            arena.draw_arena(picture, state["ball_trails"][0])
        else:
            stage.draw_room(picture)
        look.draw_mount(picture, joints[0], radii[0, 0])
        if self._rules.has_scenery:
            look.draw_chain(picture, joints, radii)
            balls.draw_balls(picture, state)
            look.draw_claw(picture, joints, state["balls"][0], balls.RADIUS)
        else:
            balls.draw_balls(picture, state)
            look.draw_chain(picture, joints, radii)
        if self.settings.guides:
            look.draw_guides(picture, joints, state["balls"][0])

    def _count(self) -> int:
        return self.settings.segments or _SEGMENTS

    def _hold(self, state: State, pointer: tuple[float, float]) -> None:
        """Bring the ball to the pointer, and remember its motion for when it is let go."""
        ball, velocity = state["balls"][0], state["velocities"][0]
        inside = (stage.WIDTH - balls.RADIUS, stage.HEIGHT - balls.RADIUS)
        way = np.clip(pointer, balls.RADIUS, inside) - ball
        way *= _GRAB_SPEED / max(np.hypot(*way), _GRAB_SPEED)
        ball += way
        velocity += (1 - _VELOCITY_SMOOTHING) * (way - velocity)
        velocity *= _FASTEST_THROW / max(np.hypot(*velocity), _FASTEST_THROW)
        arm.extend_trail(state["ball_trails"], state["balls"])
