"""All that the editor remembers from one tick to the next, and its passage to and from arrays."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.picture import Rectangle
from viewer.scene.scene import State
from viewer.scenes.editing import history
from viewer.scenes.editing.screen import Screen
from viewer.scenes.vehicles.editor.grid import Grid
from viewer.scenes.vehicles.editor.ground import Ground
from viewer.scenes.vehicles.editor.layout import Layout, Piece, layout_in
from viewer.vehicles.formats.fields import METRES


@dataclass
class Session:
    # The level.
    level: str = ""  # a layout's text
    origin: complex = 0j
    ground: Array = field(default_factory=lambda: np.empty(0, np.uint8))
    ground_digest: str = ""
    opened: str = ""  # the level as it was opened, for which its demonstration was recorded
    undo: str = ""
    redo: str = ""

    # The view, and the two settings that bear on drawing in it.
    view: Rectangle = (-1.0, -1.0, 1.0, 1.0)
    visible: Rectangle = (-1.0, -1.0, 1.0, 1.0)  # at the last press
    point: float = 1.0
    unit: str = "m"
    snaps: bool = True

    # The hand.
    pointer: complex = 0j
    held: str = ""  # names, with spaces between
    pressed_at: complex = 0j
    has_dragged: bool = False
    nudge: complex = 0j  # by the arrow keys, since they went down
    nudged_for: int = 0  # ticks

    # What it is in the middle of.
    tool: str = "move"
    points: tuple[complex, ...] = ()  # that the tool has put down
    selected: str = ""
    grip: str = ""  # what the button holds: one of the shape's, "body" or "tool"
    corner: int = -1  # of the selected outline, which Delete would remove
    menu: str = ""
    entry: str = ""  # what is being typed
    typed: str = ""
    is_suggested: bool = False  # so the first key replaces it
    loading: str = ""  # the path of a picture
    fetching: str = ""  # the path of a vehicle file
    message: str = ""
    tone: str = ""  # of the message: "good", "bad" or neither
    shown_for: int = -1  # ticks of the demonstration, if that is on

    # Where the work is kept.
    saved: str = ""  # the digest of the layout that is safe
    file: str = ""
    file_digest: str = ""
    rival_digest: str = ""  # of a file that stands in the way of a save
    draft: str = ""
    drafted: str = ""  # the digest of the layout in it
    is_warned: bool = False  # that the next Esc quits
    offer: str = ""  # an earlier draft
    offer_time: str = ""

    @classmethod
    def of(cls, state: State) -> "Session":
        return cls(**{each.name: _value(state[each.name], each.default) for each in fields(cls)})

    def arrays(self) -> State:
        return {name: _array(value) for name, value in vars(self).items()}

    @property
    def layout(self) -> Layout:
        return layout_in(self.level, self.origin, Ground(self.ground_digest, self.ground))

    @property
    def piece(self) -> Piece | None:
        return self.layout.pieces.get(self.selected)

    @property
    def screen(self) -> Screen:
        return Screen(self.visible, self.point)

    @property
    def is_demonstration(self) -> bool:
        return self.shown_for >= 0

    @property
    def is_saved(self) -> bool:
        return self.saved == self.layout.digest or self.is_demonstration

    def become(self, other: "Session") -> None:
        """Carry on with other work. The hand stays as it is, and so does an offer."""
        hand = ("offer", "offer_time", *("held", "pointer") * (not self.is_demonstration))
        vars(self).update(vars(other) | {name: vars(self)[name] for name in hand})

    def holds(self, name: str) -> bool:
        return name in self.held.split()

    def grid(self, screen: Screen) -> Grid:
        if self.holds("free") or not self.snaps:
            return Grid()
        return Grid.on(screen, METRES[self.unit], self.layout.corners(without=self.selected))

    def say(self, message: str, tone: str = "") -> None:
        self.message, self.tone = message, tone

    def let_go(self) -> None:
        """Abandon whatever is half done."""
        self.points, self.corner, self.nudge = (), -1, 0j
        self.grip = self.menu = self.entry = self.typed = ""

    def edit(self, layout: Layout) -> None:
        if layout.text != self.level:
            self.undo, self.redo = history.recorded(self.undo, self.level, layout.text), ""
            self.level, self.is_warned = layout.text, False

    def put(self, name: str, piece: Piece) -> None:
        self.edit(self.layout.with_item(name, piece.item))

    def amend(self, **values: object) -> None:
        """Change keys of the selected piece. None removes one."""
        piece = self.layout.pieces[self.selected]
        item = {key: value for key, value in (piece.item | values).items() if value is not None}
        self.put(self.selected, self.layout.piece_from(piece.key, item))

    def step_back(self) -> None:
        if self.undo:
            self.undo, earlier = history.retraced(self.undo, self.level)
            self.redo = history.recorded(self.redo, self.level, earlier)
            self._return_to(earlier)

    def step_on(self) -> None:
        if self.redo:
            self.redo, later = history.retraced(self.redo, self.level)
            self.undo = history.recorded(self.undo, self.level, later)
            self._return_to(later)

    def _return_to(self, level: str) -> None:
        names, self.level = self.layout.pieces.keys(), level
        self.let_go()
        if names != self.layout.pieces.keys():  # the same name may now mean another piece
            self.selected, self.tool = "", "move"


def _array(value: Any) -> Array:
    if isinstance(value, str):
        return np.frombuffer(value.encode(errors="surrogatepass"), np.uint8)
    return np.asarray(value)


def _value(array: Array, default: object) -> Any:
    if isinstance(default, str):
        return array.tobytes().decode(errors="surrogatepass")
    if isinstance(default, tuple):
        return tuple(array.tolist())
    return array if array.ndim else array.item()
