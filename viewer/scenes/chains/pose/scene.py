"""What each drag and key does to the skeleton, and the skeleton as Python takes it away."""

import cmath
from itertools import count

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.values import fold
from viewer.chains import forward
from viewer.chains.planar.skeleton_files import MOST_BONES, MOST_DISCS, SKELETONS, Skeleton
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, setting
from viewer.scenes.chains import pulling, stage
from viewer.scenes.chains.pose import drawing, edits, handles, undoing
from viewer.scenes.chains.pose.handles import Handle, Kind

_MIDDLE, _ROOM = np.array([235.0, 205]), np.array([470.0, 320])  # px, for a skeleton as it opens
_LONGEST_OPENING = 110.0  # px, for its median bone
_NEW_LENGTH = 60.0  # px
_FARTHEST = 5000.0  # px from the origin that the pointer counts
_COMMANDS = ("add_bone", "obstacle", "remove", "undo", "action")
_RESHAPING = (Kind.BASE, Kind.LOW, Kind.HIGH, Kind.STRETCH, Kind.ADD, Kind.DISC, Kind.RIM)
_REFUSALS = (
    f"A skeleton has at most {MOST_BONES} bones.",
    f"There can be at most {MOST_DISCS} obstacles.",
    "A skeleton needs one bone. Add another to the base first.",
    "There is nothing to undo.",
)
_TOO_MANY_BONES, _TOO_MANY_DISCS, _LAST_BONE, _NO_PAST = range(len(_REFUSALS))
_TICKS_TO_READ = 180


class Pose(Scene):
    """Build your own arm or skeleton, pose it, and see where its tips can reach."""

    class Settings:
        skeleton: Document[Skeleton] = document_setting(
            "arm", SKELETONS, help="The skeleton to start from."
        )
        region: bool = setting(True, key="E", help="Show the region that a tip can reach.")
        guides: bool = setting(False, help="Show every joint's range.")

    settings: Settings
    keys = {  # noqa: RUF012
        "B": "add_bone",
        "O": "obstacle",
        "Delete": "remove",
        "Backspace": "remove",
        "Ctrl+Z": "undo",
    }
    hints = (
        ("Drag", "a joint or a bone"),
        ("B", "bone"),
        ("O", "obstacle"),
        ("Delete", "remove"),
        ("Ctrl+Z", "undo"),
        ("Ctrl+S", "save"),
    )

    @property
    def skeleton(self) -> Skeleton:
        """As it now stands, in the unit and the place of the one that it started from."""
        state = self.state()
        scale, origin = state["scale"], state["origin"]
        ranges = edits.with_wide_ranges(state, self.settings.skeleton.value)
        pose = state["lengths"] / scale, *ranges
        base, discs = (
            (state["joints"][0] - origin) / scale,
            (state["obstacles"] - (*origin, 0)) / scale,
        )
        return Skeleton(self._names(state), state["parents"], *pose, base, discs)

    def start(self) -> State:
        skeleton = edits.within_one_turn(self.settings.skeleton.value)
        limits = np.nan_to_num(skeleton.limits, neginf=-np.pi, posinf=np.pi)
        scale, origin = _fit(skeleton, limits)
        joints, size = origin + scale * skeleton.joints, len(skeleton.parents)
        return pulling.start_mouse((500, 60)) | {
            "scale": np.array(scale),  # px to the skeleton's own unit
            "origin": origin,
            "joints": joints,
            "parents": skeleton.parents.copy(),
            "lengths": scale * skeleton.lengths,
            "angles": skeleton.angles.copy(),
            "limits": limits,
            "numbers": np.arange(size),  # a bone keeps its own as others are removed
            "pinned": np.zeros(size, bool),
            "pins": joints.copy(),  # where the joints were as the drag began
            "obstacles": scale * skeleton.obstacles + (*origin, 0),
            "chosen": np.array(min(2, size - 1)),  # the bone whose handles show
            "tip": _first_tip(skeleton),  # the joint whose region shows
            "held": np.array(Handle()),
            "grip": np.zeros(2),  # from the pointer to the held thing, or else its angle or length
            "keys": np.zeros(len(_COMMANDS), bool),
            "before": np.zeros(0),  # the skeleton as the drag began
            "past": np.zeros(0),
            "refusal": np.array([0, -_TICKS_TO_READ]),  # which, and its tick
        }

    def autopilot(self, state: State) -> Controls:
        """Pull the tip along the path that it takes as its joints sway. Nothing else is changed."""
        tip = int(state["tip"])
        if not (state["itself"] and state["pressed"]):
            return Controls(pointer=state["joints"][tip], held={"press"})
        phases = self.tick / self.rate * (0.5 + 0.17 * (np.arange(len(state["limits"])) % 4))
        low, high = state["limits"].T
        angles = (low + high) / 2 + np.minimum(0.36 * (high - low), 1.0) * np.sin(
            phases + self.seed % 997
        )
        lure = forward(state["lengths"], angles, base=state["joints"][0], parents=state["parents"])
        pointer = state["pointer"] + min(self.tick / 900, 0.06) * (lure[tip] - state["pointer"])
        return Controls(pointer=pointer, held={"press"})

    def advance(self, state: State, controls: Controls) -> None:
        began, ended = pulling.read_mouse(state, controls)
        state["pointer"] = state["pointer"].clip(-_FARTHEST, _FARTHEST)
        keys = np.array([name in controls.held for name in _COMMANDS])
        commands, state["keys"] = np.flatnonzero(keys & ~state["keys"]), keys
        if ended or len(commands):
            self._let_go(state)
        for command in commands:
            self._obey(state, _COMMANDS[command])
        if began:
            self._take_hold(state)
        elif state["held"][0] and (state["strayed"] >= pulling.CLICK or controls.playing_itself):
            self._drag(state)

    def view(self, state: State) -> Rectangle:
        return -70.0, 0.0, stage.WIDTH + 90, stage.HEIGHT

    def draw(self, state: State, picture: Picture) -> None:
        held, names = _held(state), self._names(state)
        hot = held if state["pressed"] else handles.handle_at(state, complex(*state["pointer"]))
        stage.draw_bare_floor(picture)
        if self.settings.region:
            drawing.draw_region(picture, state, is_changing=held.kind in _RESHAPING)
            picture.note(f"Shaded: where the end of “{names[state['tip']]}” can go")
            if len(state["obstacles"]):
                picture.note("Dotted: clear of the obstacles too")
        drawing.draw_obstacles(picture, state, hot)
        drawing.draw_skeleton(picture, state, hot)
        if self.settings.guides:
            drawing.draw_ranges(picture, state)
        buttons = handles.buttons(state)
        if held.kind and state["strayed"] >= pulling.CLICK:  # they would only be in the way
            buttons = {kind: buttons[kind] for kind in (Kind.LOW, Kind.HIGH) if kind in buttons}
        drawing.draw_angles(picture, state, buttons)
        drawing.draw_handles(picture, state, buttons, hot)
        if held.kind == Kind.JOINT:
            pulling.draw_hand(picture, state["joints"][held.row], state["pointer"] + state["grip"])
        drawing.draw_table(picture, state, names, state["lengths"] / state["scale"])
        if hot.kind and not state["itself"]:
            picture.note(handles.ADVICE[hot.kind], colour=palette.TEXT)
        if self.tick - state["refusal"][1] < _TICKS_TO_READ:
            picture.banner(_REFUSALS[state["refusal"][0]], colour=palette.WARNING)

    def _names(self, state: State) -> tuple[str, ...]:
        given = self.settings.skeleton.value.names
        taken = set(map(fold, given))
        spare = (
            name for number in count(len(given)) if fold(name := f"bone {number}") not in taken
        )
        every = [*given, *(next(spare) for _ in range(len(given), state["numbers"].max() + 1))]
        return tuple(every[number] for number in state["numbers"])

    def _take_hold(self, state: State) -> None:
        pointer = state["pointer"]
        kind, row = handles.handle_at(state, complex(*pointer))
        state.update(before=undoing.snapshot(state), pins=state["joints"].copy())
        state.update(grip=np.zeros(2), strayed=np.array(0.0))
        if kind in (Kind.JOINT, Kind.BASE):
            state["grip"] = state["joints"][row] - pointer
            state["tip"] = np.array(row or state["tip"])
        elif kind == Kind.BONE:
            start, span = handles.span_of(state, row)
            state["grip"][0] = cmath.phase(span) - cmath.phase(complex(*pointer) - start)
            _choose(state, row)
        elif kind == Kind.STRETCH:
            state["grip"][0] = state["lengths"][row] - _along(state, row)
        elif kind == Kind.ADD:
            span = handles.span_of(state, row)[1] if row else -1j
            end = complex(*state["joints"][row]) + _NEW_LENGTH * span / abs(span) * cmath.exp(-0.5j)
            kind = kind if self._add_bone(state, np.array([end.real, end.imag])) else Kind.NOTHING
            row = int(state["chosen"])
        elif kind == Kind.TRAY:
            is_added = self._unless(state, edits.add_obstacle(state, pointer), _TOO_MANY_DISCS)
            kind, row = Kind.DISC if is_added else Kind.NOTHING, len(state["obstacles"]) - 1
        elif kind == Kind.DISC:
            state["grip"] = state["obstacles"][row, :2] - pointer
        elif kind == Kind.PIN:
            state["pinned"][row] ^= True
        elif kind == Kind.REMOVE:
            self._remove_bone(state, row)
        state["held"] = np.array([kind, row])

    def _drag(self, state: State) -> None:
        (kind, row), pointer, grip = _held(state), state["pointer"], state["grip"]
        if kind == Kind.JOINT:
            state["grip"] = 0.8 * grip  # the joint slips under the pointer
            edits.pull(state, row, pointer + state["grip"])
        elif kind == Kind.BASE:
            edits.lay_out(state, pointer + grip)
        elif kind in (Kind.BONE, Kind.LOW, Kind.HIGH):
            heading = cmath.phase(complex(*pointer) - handles.span_of(state, row)[0])
            if kind == Kind.BONE:
                edits.turn(state, row, heading + grip[0])
            else:
                edits.move_limit(state, row, kind - Kind.LOW, heading)
        elif kind == Kind.STRETCH:
            edits.stretch(state, row, _along(state, row) + grip[0])
        elif kind == Kind.ADD:
            edits.place_end(state, row, pointer)
        elif kind == Kind.DISC:
            state["obstacles"][row, :2] = pointer + grip
        elif kind == Kind.RIM:
            edits.resize_obstacle(state, row, np.hypot(*(pointer - state["obstacles"][row, :2])))
        if kind in (Kind.DISC, Kind.RIM):
            edits.keep_clear(state)

    def _let_go(self, state: State) -> None:
        kind, row = _held(state)
        if kind in (Kind.JOINT, Kind.BASE) and state["strayed"] < pulling.CLICK:
            _choose(state, row)
        elif kind == Kind.DISC and handles.is_on_tray(state["obstacles"][row, :2]):
            edits.remove_obstacle(state, row)
        if kind:
            _conclude(state, state["before"])
        state["held"] = np.array(Handle())

    def _obey(self, state: State, command: str) -> None:
        before, pointer, chosen = undoing.snapshot(state), state["pointer"], int(state["chosen"])
        kind, row = handles.handle_at(state, complex(*pointer))
        if command == "undo":
            self._unless(state, undoing.undo(state), _NO_PAST)
            state["tip"] = np.minimum(state["tip"], len(state["parents"]) - 1)
            state["chosen"] = np.minimum(chosen, len(state["parents"]) - 1)
            return
        if command == "add_bone":
            self._add_bone(state, pointer)
        elif command == "obstacle":
            self._unless(state, edits.add_obstacle(state, pointer), _TOO_MANY_DISCS)
        elif command == "remove" and kind in (Kind.DISC, Kind.RIM):
            edits.remove_obstacle(state, row)
        elif command == "remove":
            self._remove_bone(state, chosen)
        elif joint := (row if kind == Kind.JOINT else chosen):
            state["pinned"][joint] ^= True
        _conclude(state, before)

    def _add_bone(self, state: State, end: Array) -> bool:
        if is_added := edits.add_bone(state, int(state["chosen"]), end):
            _choose(state, len(state["parents"]) - 1)
        return self._unless(state, is_added, _TOO_MANY_BONES)

    def _remove_bone(self, state: State, bone: int) -> None:
        parent = int(state["parents"][bone])
        if self._unless(state, edits.remove_bone(state, bone), _LAST_BONE):
            state["tip"] = np.array(0)
            _choose(state, parent or 1)

    def _unless(self, state: State, is_done: bool, refusal: int) -> bool:
        if not is_done:
            state["refusal"] = np.array([refusal, self.tick])
        return is_done


def _held(state: State) -> Handle:
    return Handle(Kind(state["held"][0]), int(state["held"][1]))


def _choose(state: State, bone: int) -> None:
    """Show a bone's handles, and the region of a tip that it moves."""
    members, tips = edits.subtree(state["parents"], bone), edits.tips_of(state["parents"])
    state["chosen"] = np.array(bone)
    if not members[state["tip"]]:
        state["tip"] = np.array(tips[members[tips]][0])


def _conclude(state: State, before: Array) -> None:
    edits.centre_free_ranges(state)
    edits.keep_clear(state)
    if not np.array_equal(before, undoing.snapshot(state)):
        undoing.remember(state, before)


def _along(state: State, bone: int) -> float:
    """How far the pointer is along a bone's line."""
    start, span = handles.span_of(state, bone)
    return ((complex(*state["pointer"]) - start) / span).real * abs(span)


def _first_tip(skeleton: Skeleton) -> Array:
    """The one with the most bones behind it."""
    behind = np.zeros(len(skeleton.parents), int)
    for bone in range(1, len(behind)):
        behind[bone] = behind[skeleton.parents[bone]] + 1
    return np.array(behind.argmax())


def _fit(skeleton: Skeleton, limits: Array) -> tuple[float, Array]:
    """The scale and the origin that bring the obstacles, and most poses, onto the stage."""
    angles = np.random.default_rng(0).uniform(limits[:, 0], limits[:, 1], (200, len(limits)))
    poses = forward(skeleton.lengths, angles, base=skeleton.base, parents=skeleton.parents)
    centres, radii = skeleton.obstacles[:, :2], skeleton.obstacles[:, 2:]
    places = np.vstack([*poses, skeleton.joints, centres - radii, centres + radii])
    low, high = places.min(axis=0), places.max(axis=0)
    scale = 1 / max(*(high - low) / _ROOM, np.median(skeleton.lengths[1:]) / _LONGEST_OPENING)
    return scale, _MIDDLE - scale * (low + high) / 2
