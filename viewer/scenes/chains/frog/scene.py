"""How the frog is picked up, pinned and let go."""

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import solve_tree
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import pulling, stage
from viewer.scenes.chains.frog import anatomy, autopilot, drawing, pond
from viewer.scenes.chains.frog.anatomy import FEET, LIMITS, PARENTS

_NOTHING = -1
_FOOT_GRIP, _BODY_GRIP = 30.0, 26.0  # px from a joint within which a press takes hold of it
_TURN = 0.15  # radians a tick, for any joint
_TONE = 0.1  # of the way to rest that the tightest muscles go in a tick
_TONE_WHILE_HELD = 0.4  # of that
_GLIDE = 0.9  # of its speed that a frog keeps from one tick to the next, once let go
_BANKS = (-90.0, 10.0), (stage.WIDTH + 90, stage.HEIGHT - 10)  # where the hand can take it


class Frog(Scene):
    """A frog that you drag by any foot, or pin down and stretch."""

    class Settings:
        tone: float = setting(
            0.4, low=0, high=1, help="How quickly it draws its limbs in. At 0 it is a rag doll."
        )
        guides: bool = setting(False, help="Show the skeleton, and each joint's range.")

    settings: Settings
    hints = (("Drag", "a foot"), ("Click", "pin a foot"), ("Space", "unpin"), ("G", "skeleton"))

    def start(self) -> State:
        joints = anatomy.sitting((262, 165), 1.3)
        state = pond.start_ripples(joints[1]) | pulling.start_mouse((450, 330))
        return state | {
            "joints": joints,
            "pinned": np.zeros(len(joints), bool),
            "pins": joints.copy(),  # where each pinned joint must stay
            "held": np.array(_NOTHING),
            "grip": np.zeros(2),  # from the pointer to the held joint
            "drift": np.zeros(2),  # px a tick
        }

    def autopilot(self, state: State) -> Controls:
        return autopilot.controls_at(self.tick, state)

    def advance(self, state: State, controls: Controls) -> None:
        self._take_input(state, controls)
        before, held = state["joints"], int(state["held"])
        pins = {
            pin: state["pins"][pin]
            for pin in np.flatnonzero(state["pinned"]).tolist()
            if pin != held
        }
        options = {"limits": LIMITS, "max_turn": _TURN, "free_root": True}

        hand, tone = (state["pointer"] + state["grip"]).clip(*_BANKS), _TONE * self.settings.tone
        if held != _NOTHING:  # it gives in to a hard pull
            tone *= _TONE_WHILE_HELD / (1 + np.hypot(*(hand - before[held])) ** 2)
        joints = anatomy.drawn_in(before, tone)
        if anchors := pins | ({} if held == _NOTHING else {held: before[held]}):
            eased = solve_tree(
                joints,
                PARENTS,
                anchors,
                tolerance=pulling.PIN_TOLERANCE,
                max_iterations=12,
                **options,
            )
            joints = eased.joints if eased.reached else before
        else:
            joints += state["drift"] + 0.05 * (joints[1].clip(*_BANKS) - joints[1])
        if held != _NOTHING:
            joints = pulling.pull(joints, PARENTS, held, hand, pins, **options)
            if not pins:
                joints = anatomy.swung_behind(joints, held, joints[held] - before[held])
            state["pins"][held] = joints[held]
        state.update(joints=joints, drift=_GLIDE * (joints - before).mean(axis=0))
        pond.stir(state, self.tick, before[[1, *FEET]], joints[[1, *FEET]])

    def view(self, state: State) -> Rectangle:
        return stage.OPEN_VIEW

    def draw(self, state: State, picture: Picture) -> None:
        joints, held = state["joints"], int(state["held"])
        pond.draw_pond(picture, state, self.tick)
        drawing.draw_frog(picture, joints, state["pointer"], self.tick)
        if self.settings.guides:
            drawing.draw_skeleton(picture, joints)
        pulling.draw_pins(picture, joints[state["pinned"]])
        if held != _NOTHING:
            pulling.draw_hand(picture, joints[held], state["pointer"] + state["grip"])
        elif (near := _joint_near(joints, state["pointer"])) != _NOTHING:
            picture.discs(joints[near], 13, (1, 1, 1, 0.6), outline=1.5)

    def _take_input(self, state: State, controls: Controls) -> None:
        began, ended = pulling.read_mouse(state, controls)
        pointer, held = state["pointer"], int(state["held"])
        if ended and held != _NOTHING:
            state["pinned"][held] ^= state["strayed"] < pulling.CLICK
            held = _NOTHING
        if began:
            held = _joint_near(state["joints"], pointer)
            state.update(grip=state["joints"][held] - pointer, strayed=np.array(0.0))
            pond.splash(state, self.tick, pointer, 1.0)
        if state["strayed"] > pulling.CLICK:
            state["grip"] = 0.8 * state["grip"]  # the joint slips under the pointer
        if "action" in controls.held:
            state["pinned"][:] = False
        state["held"] = np.array(held)


def _joint_near(joints: Array, pointer: Array) -> int:
    """A foot if one is in range, or else any joint that is."""
    distances = np.hypot(*(joints - pointer).T)
    distances[anatomy.LIMBS[:, 0]] = np.inf  # hips and shoulders are inside the body
    foot, joint = FEET[distances[FEET].argmin()], distances.argmin()
    if distances[foot] < min(_FOOT_GRIP, distances[joint] + 14):
        return int(foot)
    return int(joint) if distances[joint] < _BODY_GRIP else _NOTHING
