"""The scene itself: what the pointer holds, and whose turn it is to move the robot."""

import math

import numpy as np

from viewer import requests
from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.errors import printable
from viewer.chains.spatial.transforms import pose_from
from viewer.draw import palette
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, setting
from viewer.scenes.chains.robot import chasing, drawing, framing, posing
from viewer.scenes.chains.robot.model import ROBOTS, Model
from viewer.scenes.chains.robot.posing import Handles, Kind
from viewer.scenes.chains.robot.sliders import HEADING, Sliders
from viewer.scenes.editing.cards import screen_seen
from viewer.scenes.editing.screen import Screen

_KEYS = "press", "action", "ball"
_NOTICE = 480  # ticks
_FARTHEST = 6.0  # of the robot's size, from the origin, that anything can be dragged


class RobotScene(Scene):
    """A robot in 3D, from your URDF file. Drag any link, or let it chase a ball."""

    class Settings:
        robot: Document[Model] = document_setting("arm", ROBOTS, help="The robot, or a URDF file.")
        cloud: bool = setting(False, key="E", help="Show where the chosen link can reach.")
        poses: int = setting(1_000_000, low=1000, high=4_000_000, help="Random poses in the cloud.")
        sliders: bool = setting(True, key="J", help="Show a slider for each joint.")

    settings: Settings
    name = "robot"
    keys = {"B": "ball"}  # noqa: RUF012
    hints = (
        ("Drag", "a link"),
        ("Space", "pin it"),
        ("E", "its reach"),
        ("B", "ball"),
        ("J", "joints"),
    )

    @property
    def _model(self) -> Model:
        return self.settings.robot.value

    @property
    def _pad(self) -> chasing.Pad:
        return chasing.pad_of(self._model)

    def start(self) -> State:
        state = posing.start_posing(self._model) | chasing.start_ball(self._pad)
        return state | {
            "values": self._pad.rest.copy(),
            "base": np.eye(4),  # the pose of the root link in the world
            "is_chasing": np.array(True),
            "keys": np.zeros(len(_KEYS), bool),
            "pointer": np.full(2, 1e9),
            "hover": np.zeros(2, int),  # the Kind of thing under the pointer, and its number
            "hover_point": np.zeros(3),
            "held": np.zeros(2, int),
            # As the drag began: the ray, the point that it took, the target, the sliders' ends.
            "first_ray": np.zeros((2, 3)),
            "grasp": np.zeros(3),
            "before": np.eye(4),
            "track": np.zeros(2),
            "page": np.array(0),
            "cloud_grip": np.array([self._model.hand, 0.0, 0, 0]),
        }

    def advance(self, state: State, controls: Controls) -> None:
        model, keys = self._model, np.array([name in controls.held for name in _KEYS])
        is_pressed, pins, throws = keys & ~state["keys"]
        state["keys"] = keys
        if not keys[0]:
            state["held"] = np.zeros(2, int)
        if controls.pointer and controls.ray:
            ray = np.array(controls.ray)
            ray[1] /= np.linalg.norm(ray[1])
            state["pointer"] = np.array(controls.pointer)
            if not state["held"][0]:
                self._hover(state, ray)
            if is_pressed:
                self._take(state, controls, ray)
            self._drag(state, ray)
        if pins:
            self._pin(state, controls)
        if throws or (controls.playing_itself and not state["is_chasing"]):
            state.update(chasing.start_ball(self._pad), is_chasing=np.array(True))
            state.update(held=np.zeros(2, int), chosen=np.array(model.hand))
            state["pinned"][:], state["grips"][model.hand] = False, 0

        if state["is_chasing"]:
            if state["held"][0] != Kind.BALL:
                chasing.fly(state, self._pad, self.random())
            chasing.chase(state, model, self._pad)
        elif state["is_seeking"]:
            posing.seek(state, model)
        if not state["held"][0]:  # a new cloud takes a moment, which would spoil a drag
            state["cloud_grip"] = np.append(state["chosen"], state["grips"][state["chosen"]])

    def view(self, state: State) -> Orbit:
        return framing.orbit_of(self._model, with_reach=self.settings.cloud)

    def draw(self, state: State, picture: Picture) -> None:
        model, poses = self._model, posing.link_poses(state, self._model)
        view = self.view(state)
        lit = tuple(state["held"] if state["held"][0] else state["hover"])
        sliders = Sliders(model, Screen(picture.visible, picture.point), int(state["page"]))
        row = sliders.joint_at(state["pointer"]) if self.settings.sliders else None
        if state["held"][0]:
            row = lit[1] if lit[0] == Kind.SLIDER else None
        elif row is not None:
            lit = Kind.NONE, 0

        picture.background(drawing.BACKGROUND)
        x, y, _ = np.asarray(view.centre).tolist()
        drawing.draw_floor(picture, (x, y, model.floor), view.radius)
        drawing.draw_robot(picture, model, poses)
        if self.settings.cloud:
            self._draw_cloud(state, picture)
        if self.tick < _NOTICE:
            self._describe_flaws(picture)
        drawing.draw_pins(picture, state, model)
        if state["is_chasing"]:
            drawing.draw_ball(picture, state, self._pad)
        else:
            held = posing.grip_pose(state, poses, int(state["chosen"]))
            drawing.draw_gizmo(picture, state, model, held, lit)
            self._describe_target(state, picture)
        if lit[0] == Kind.LINK and not state["held"][0]:
            drawing.draw_hover(picture, state["hover_point"], self._link_name(lit[1]))
        for each in self._handles(state, poses):
            picture.handles(each.centres, each.radius)
        if self.settings.sliders:
            sliders.draw(picture, state["values"], row)

    def _link_name(self, link: int) -> str:
        return printable(self._model.robot.links[link])[:60]

    def _draw_cloud(self, state: State, picture: Picture) -> None:
        link, point = int(state["cloud_grip"][0]), tuple(state["cloud_grip"][1:].tolist())
        if not self._model.nodes[link]:
            picture.note(f"No joint moves {self._link_name(link)}. Click another link.")
            return
        drawing.draw_cloud(picture, self._model, (link, point), state["base"], self.settings.poses)
        picture.note(f"Where {self._link_name(link)} can reach, from blue (stiff) to yellow (free)")

    def _describe_flaws(self, picture: Picture) -> None:
        if any(part.is_stand_in for part in self._model.parts):
            picture.note("Rods stand in for meshes that are missing.")
        if any(joint.is_locked for joint in self._model.robot.description.joints):
            picture.note("Joints whose two limits are equal cannot move.", colour=palette.WARNING)

    def _describe_target(self, state: State, picture: Picture) -> None:
        link, (metres, radians) = int(state["chosen"]), state["miss"]
        x, y, z = (round(each, 3) + 0.0 for each in state["targets"][link, :3, 3].tolist())
        picture.note(
            f"{self._link_name(link)}   x {x:.3f}   y {y:.3f}   z {z:.3f} m".replace(" -", " −")
        )
        if metres or radians:
            turn = f" and {math.degrees(radians):.0f}°" if state["is_turned"][link] else ""
            picture.note(f"Out of reach by {1000 * metres:,.0f} mm{turn}", colour=palette.DANGER)

    def _handles(self, state: State, poses: Array) -> list[Handles]:
        """In the order in which they are picked."""
        ball = Handles(Kind.BALL, np.zeros(1, int), state["ball"][np.newaxis], 1.5 * self._pad.ball)
        first = [ball] if state["is_chasing"] else posing.gizmo_handles(state, self._model)
        return [*first, posing.link_handles(self._model, poses)]

    def _hover(self, state: State, ray: Array) -> None:
        handles = self._handles(state, posing.link_poses(state, self._model))
        kind, number, state["hover_point"] = posing.pick(handles, ray)
        state["hover"] = np.array([kind, number])

    def _picked(self, state: State, controls: Controls, name: str) -> tuple[Kind, int, Array]:
        """What is under the pointer. A run holds the answer, since its meshes may be lost."""
        found = [*state["hover"].tolist(), *state["hover_point"].tolist()]
        kind, number, *point = controls.ask(name, requests.Remember(found)) or found
        return Kind(kind), number, np.array(point)

    def _take(self, state: State, controls: Controls, ray: Array) -> None:
        model, poses = self._model, posing.link_poses(state, self._model)
        kind, number, point = self._picked(state, controls, "pick")
        if self.settings.sliders:
            screen = screen_seen(controls) or framing.usual_screen(self.view(state))
            sliders = Sliders(model, screen, int(state["page"]))
            joint = sliders.joint_at(state["pointer"])
            if joint == HEADING:
                state["page"] += 1
                return
            if joint is not None:
                kind, number, state["track"] = Kind.SLIDER, joint, sliders.track
        if kind == Kind.LINK:
            posing.choose(state, poses, number, point)
        if kind in (Kind.LINK, Kind.SLIDER):
            state["is_chasing"] = np.array(False)
        state.update(held=np.array([kind, number]), first_ray=ray, grasp=point)
        target = state["targets"][state["chosen"]]
        state["before"] = pose_from(state["ball"]) if kind == Kind.BALL else target.copy()

    def _drag(self, state: State, ray: Array) -> None:
        model, (kind, number) = self._model, state["held"].tolist()
        if kind == Kind.SLIDER:
            value = np.interp(state["pointer"][0], state["track"], model.ranges[number])
            posing.set_joint(state, model, number, float(value))
        elif kind != Kind.NONE:
            target = posing.dragged(
                Kind(kind), number, state["before"], state["grasp"], state["first_ray"], ray
            )
            farthest = _FARTHEST * model.size
            target[:3, 3] = target[:3, 3].clip(-farthest, farthest)
            if kind == Kind.BALL:
                chasing.hold(state, self._pad, target[:3, 3])
            elif state["is_seeking"] or not np.array_equal(ray, state["first_ray"]):
                state["targets"][state["chosen"]], state["is_seeking"] = target, np.array(True)
                state["is_turned"][state["chosen"]] |= kind == Kind.RING

    def _pin(self, state: State, controls: Controls) -> None:
        """The link under the pointer, or else the chosen one."""
        poses = posing.link_poses(state, self._model)
        kind, number, point = self._picked(state, controls, "pin")
        if kind == Kind.LINK and not state["held"][0]:
            posing.choose(state, poses, number, point)
        elif state["is_chasing"]:
            posing.choose(state, poses, int(state["chosen"]))
        state.update(is_chasing=np.array(False), held=np.zeros(2, int))
        posing.toggle_pin(state, poses)
