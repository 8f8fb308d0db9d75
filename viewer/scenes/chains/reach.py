"""An arm on a base, moved from its tip or from its joints."""

from typing import Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.chains.planar.poses import headings_of, renumbered, wrap
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import arm, lesson, look, stage
from viewer.scenes.chains.reaching_rules import GlidingArm, TutorialArm
from viewer.scenes.chains.scenery import space

_GRIP = 32.0  # px from the base within which a press takes hold of it
_BASE_SPEED = 3.0  # px a tick, on the arrow keys
_ARROWS = {"left": (-1, 0), "right": (1, 0), "down": (0, -1), "up": (0, 1)}
_FULL_CURL = 1.6 * np.pi  # of the whole arm, with the pointer at the top or the bottom
_MOST_LABELLED = 8
_DIAL = palette.WARNING


class Reach(Scene):
    """An arm that reaches for the pointer, by any method and within limits."""

    class Settings:
        segments: int | None = stage.segments_setting(GlidingArm.segments, TutorialArm.segments)
        rules: stage.Rules = stage.rules_setting("its sizes, and one pass a frame with no limits")
        mode: Literal["inverse", "forward", "steps"] = setting(
            "inverse",
            key="F",
            help="Reach for the pointer, drive the joints directly, or solve a step at a time.",
        )
        method: Literal["auto", "classic", "fabrik", "ccd", "dls"] = setting(
            "auto", key="M", help="The solver."
        )
        limits: bool = setting(False, key="L", help="Limit the joints, and show their ranges.")
        joint_limit: float = stage.joint_limit_setting()
        slow: bool = setting(False, help="Solve only once a second, to show each result.")
        guides: bool = setting(False, help="Show lines from the target, and the edge of reach.")
        old_mouse: bool = setting(
            False,
            help="Any drag moves the base, as runs saved in format 1 need.",
        )

    settings: Settings
    count_setting = "segments"
    hints = (
        ("M", "method"),
        ("L", "limits"),
        ("F", "forward, steps"),
        ("Drag base, arrows", "move it"),
    )

    def start(self) -> State:
        self._rules = {"default": GlidingArm, "classic": TutorialArm}[self.settings.rules]()
        state = self._rules.start(self._count(), self._wandering_target(0.0), self._limits())
        mouse = {"pressed": np.array(False), "carrying": np.array(False), "grip": np.zeros(2)}
        return state | lesson.start_lesson(state["joints"]) | mouse

    def adapt(self, state: State, previous: Settings) -> None:
        arm.resize_arm(state, self._rules.lengths(self._count()))
        if (limits := self._limits()) is not None:
            # The arm glides into new limits, so its angles are only renumbered to suit them.
            state["angles"] = renumbered(state["angles"], limits)
        shaping = ("mode", "method", "segments", "limits", "joint_limit")
        if any(getattr(previous, name) != getattr(self.settings, name) for name in shaping):
            state.update(lesson.start_lesson(state["joints"]), goal=state["angles"].copy())

    def autopilot(self, state: State) -> Controls:
        seconds = self.tick / self.rate
        if self.settings.mode != "steps":
            return Controls(pointer=self._wandering_target(seconds))
        stays = state["moves_asked"] or 0 < state["iteration"] < 3
        target = state["target"] if stays else self._wandering_target(seconds + 2)
        return Controls(pointer=target, held={"action"})

    def advance(self, state: State, controls: Controls) -> None:
        limits, mode, is_old = self._limits(), self.settings.mode, self.settings.old_mouse
        clicked = self._take_press(state, controls)
        aims = controls.pointer is not None and not state["carrying"]
        target = np.array(controls.pointer) if aims else state["target"]
        if not (is_old and state["moves_asked"]):
            self._move_base(state, controls)
            if mode == "steps":
                lesson.plan(state, target, self._method(), limits)
        if mode == "steps":
            asked = clicked or "action" in controls.held
            lesson.play(state, self._method(), limits, asked=asked, rate=self.rate)
        elif mode == "forward":
            state["goal"] = arm.within(self._dialled(target), limits)
        elif not self.settings.slow or (self.tick + 1) % self.rate == 0:
            self._rules.reach(state, target, self._method(), limits)
        if mode != "steps":
            state["target"] = target
        if mode != "inverse" or self._rules.glides:
            arm.glide_arm(state, limited=limits is not None)

    def view(self, state: State) -> Rectangle:
        return self._rules.view

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(segments=self._count())
        joints, target, mode = state["joints"], state["target"], self.settings.mode
        radii, limits = self._rules.radii(self._count()), self._limits()
        if self._rules.has_scenery:
            space.draw_sky(picture)
            space.draw_satellite(picture, joints[0], self.tick / self.rate)
        else:
            stage.draw_open_floor(picture)
        if self.settings.guides:
            look.draw_ring(picture, joints[0], state["lengths"].sum(), palette.LINE)
        look.draw_mount(picture, joints[0], radii[0, 0])
        if state["carrying"] or np.hypot(*(target - joints[0])) < _GRIP:
            look.draw_ring(picture, joints[0], _GRIP, palette.TEXT)
        if mode != "forward" and self._rules.has_choices:
            picture.note(f"Method: {self.settings.method}")
        if mode == "steps":
            lesson.draw_lesson(picture, state, self._method(), radii)
            picture.note("Space or a click makes the next move")
        else:
            look.draw_trail(picture, state["trail"], palette.CHAINS)
            look.draw_chain(picture, joints, radii)
        if limits is not None and mode != "steps":
            look.draw_limits(picture, joints, state["angles"], limits)
        elif limits is not None and not state["moves_asked"]:
            look.draw_limits(picture, state["first"], state["goal"], limits)
        if mode == "forward":
            self._draw_dials(picture, state, radii)
            return
        if self.settings.guides:
            look.draw_guides(picture, joints, target)
        if self._rules.has_scenery and mode == "inverse":
            look.draw_claw(picture, joints, target, 14)
            space.draw_beacon(picture, target)
        else:
            look.draw_target(picture, target, reached=np.hypot(*(joints[-1] - target)) < 14)

    def _count(self) -> int:
        return self.settings.segments or self._rules.segments

    def _method(self) -> str:
        return self.settings.method if self._rules.has_choices else "classic"

    def _limits(self) -> Array | None:
        limited = self.settings.limits and self._rules.has_choices
        return arm.upright_limits(self._count(), self.settings.joint_limit) if limited else None

    def _wandering_target(self, seconds: float) -> Array:
        return self._rules.wander(self._count(), seconds, self.seed)

    def _take_press(self, state: State, controls: Controls) -> bool:
        """A press that begins on the base carries it. True if one has just begun elsewhere."""
        pressed = "press" in controls.held and controls.pointer is not None
        begins = pressed and not state["pressed"]
        if self.settings.old_mouse or not pressed:
            state.update(carrying=np.array(pressed), grip=np.zeros(2))
        elif begins:
            state["grip"] = state["joints"][0] - controls.pointer
            state["carrying"] = np.hypot(*state["grip"]) < _GRIP
        state["pressed"] = np.array(pressed)
        return begins and not state["carrying"]

    def _move_base(self, state: State, controls: Controls) -> None:
        """Carry the whole arm, by the arrow keys or by its base, within the stage."""
        base = state["joints"][0]
        if state["carrying"]:
            way = controls.pointer + state["grip"] - base
            way *= arm.TOP_SPEED / max(np.hypot(*way), arm.TOP_SPEED)
        elif pressed := sorted(controls.held.intersection(_ARROWS)):
            way = _BASE_SPEED * np.sum([_ARROWS[name] for name in pressed], axis=0)
        else:
            return
        state["joints"] = (
            state["joints"] + np.clip(base + way, 0, (stage.WIDTH, stage.HEIGHT)) - base
        )

    def _dialled(self, pointer: Array) -> Array:
        """The pointer as two dials: across turns the base joint, and up bends all the others."""
        across, up = np.clip(pointer / stage.CENTRE - 1, -1, 1)
        angles = np.full(self._count(), up * _FULL_CURL / self._count())
        angles[0] = np.pi / 2 * (1 - 0.8 * across)
        return angles

    def _draw_dials(self, picture: Picture, state: State, radii: Array) -> None:
        picture.note("Forward kinematics: the joints drive the tip")
        picture.note("Across turns the base, up and down bends the rest")
        shown = look.at_most(_MOST_LABELLED, self._count())
        joints, angles = state["joints"][:-1][shown], wrap(state["angles"])[shown]
        headings = headings_of(state["joints"])[shown]
        parents, radius = headings - angles, radii[shown, 0] + 14
        ahead = np.column_stack([np.cos(parents), np.sin(parents)])
        picture.lines(joints, joints + ahead * (radius + 6)[:, None], _DIAL, width=1)
        look.draw_arcs(picture, joints, radius, parents, headings, _DIAL, width=2.5)
        outward = ahead[:, ::-1] * (1, -1) * np.where(angles < 0, -1, 1)[:, None]
        places = joints + outward * (radius + 4)[:, None]
        decimals = max(0, len(str(self._count())) - 2)  # the more joints, the less each one bends
        for place, angle in zip(places, np.degrees(angles), strict=True):
            picture.text(place, f"{angle:z.{decimals}f}°".replace("-", "−"), colour=_DIAL, size=13)
