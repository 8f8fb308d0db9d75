"""All that the level editor remembers from one tick to the next."""

import base64
import json
from dataclasses import dataclass, field

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.picture import Rectangle
from viewer.scenes.editing.screen import Screen
from viewer.scenes.editing.session import EditSession
from viewer.scenes.vehicles.editor.grid import Grid
from viewer.scenes.vehicles.editor.ground import Ground
from viewer.scenes.vehicles.editor.layout import Layout, Piece, layout_in
from viewer.vehicles.formats.fields import METRES


@dataclass
class Session(EditSession):
    noun = "level"

    # The level.
    level: str = ""  # a layout's text
    origin: complex = 0j
    ground: Array = field(default_factory=lambda: np.empty(0, np.uint8))
    ground_digest: str = ""
    # The same, and the level's `source`, once its drawing has been taken another way.
    new_ground: Array = field(default_factory=lambda: np.empty(0, np.uint8))
    new_digest: str = ""
    new_link: str = ""
    modified: int = 0  # when its drawing was, in nanoseconds
    has_changed: bool = False  # that time, since it was first noted
    is_stale: bool = False  # until the drawing has been taken as it then was
    opened: str = ""  # the level as it was opened, for which its demonstration was recorded

    # The view, and the two settings that bear on drawing in it.
    view: Rectangle = (-1.0, -1.0, 1.0, 1.0)
    visible: Rectangle = (-1.0, -1.0, 1.0, 1.0)  # at the last press
    point: float = 1.0
    unit: str = "m"
    snaps: bool = True

    # The input.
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
    loading: str = ""  # the path of a picture
    fetching: str = ""  # the path of a vehicle file
    rereading: str = ""  # changes to how the drawing is read, as JSON
    rereadings: int = 0  # that have been asked for
    chosen_layers: str = "[]"  # that the user has given a role, as JSON
    page: int = 0  # of the menu of layers
    backs: bool = False  # whether the next leg of the route is in reverse
    paper: str = "A3"
    printing: bool = False
    shown_for: int = -1  # ticks of the demonstration, if that is on

    @property
    def text(self) -> str:
        return _text_of(self.level, self.layout.ground)

    def set_text(self, text: str) -> None:
        self.level, *lines = text.split("\n")
        self.new_link, self.new_digest, packed = lines or ("", "", "")
        self.new_ground = np.frombuffer(base64.b64decode(packed), np.uint8)

    @property
    def digest(self) -> str:
        return self.layout.digest

    @property
    def layout(self) -> Layout:
        new = Ground(self.new_digest, self.new_ground, self.new_link)
        return layout_in(self.level, self.origin, new if new.link else self.first_ground)

    @property
    def first_ground(self) -> Ground:
        return Ground(self.ground_digest, self.ground)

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
        """Carry on with other work. The input stays as it is, and so does an offer."""
        kept = ("offer", "offer_time", *(() if self.is_demonstration else ("held", "pointer")))
        vars(self).update(vars(other) | {name: vars(self)[name] for name in kept})

    def holds(self, name: str) -> bool:
        return name in self.held.split()

    def grid(self, screen: Screen) -> Grid:
        if self.holds("free") or not self.snaps:
            return Grid()
        return Grid.on(screen, METRES[self.unit], self.layout.corners(without=self.selected))

    def let_go(self) -> None:
        super().let_go()
        self.points, self.corner, self.nudge = (), -1, 0j
        self.grip = self.menu = ""

    def edit(self, layout: Layout) -> None:
        self.record(_text_of(layout.text, self.layout.ground))

    def edit_ground(self, layout: Layout, ground: Ground) -> None:
        first = self.ground_digest, json.loads(self.level)["source"]
        is_as_opened = (ground.digest, json.loads(ground.link)) == first
        self.record(_text_of(layout.text, self.first_ground if is_as_opened else ground))

    def restart_on(self, layout: Layout, ground: Ground) -> None:
        """Undo is forgotten, as it would bring back a drawing that is no more."""
        was_saved = self.is_saved
        self.set_text(layout.text)
        self.ground, self.ground_digest = ground.packed, ground.digest
        self.undo = self.redo = ""
        self.opened = layout.with_keys(start=None).text  # its demonstration is in doubt
        self.saved = self.digest if was_saved else ""

    def put(self, name: str, piece: Piece) -> None:
        self.edit(self.layout.with_item(name, piece.item))

    def amend(self, **values: object) -> None:
        """Change keys of the selected piece. None removes one."""
        piece = self.layout.pieces[self.selected]
        item = {key: value for key, value in (piece.item | values).items() if value is not None}
        self.put(self.selected, self.layout.piece_from(piece.key, item))

    def return_to(self, text: str) -> None:
        names, link = self.layout.pieces.keys(), self.new_link
        super().return_to(text)
        if link != self.new_link:  # so that the change can be seen
            self.menu = "layers"
        if names != self.layout.pieces.keys():  # the same name may now mean another piece
            self.selected, self.tool = "", "route" if self.tool == "route" else "move"


def _text_of(level: str, ground: Ground) -> str:
    """With any ground that is not the first, so that undo brings that back with no drawing."""
    if not ground.link:
        return level
    return "\n".join(
        [level, ground.link, ground.digest, base64.b64encode(ground.packed.data).decode()]
    )
