"""The tools, and the piece that each makes from the places that it is given."""

from dataclasses import dataclass, replace
from typing import Literal

from viewer.scenes.vehicles.editor.grid import Grid
from viewer.scenes.vehicles.editor.layout import MARKS, Layout, Piece
from viewer.scenes.vehicles.editor.opening import fitted
from viewer.scenes.vehicles.editor.shapes import SMALLEST, Box, Outline, Post, Shape, Stand, Via

_WALL_THICKNESS = 0.2  # metres
_RADII = {"post": 0.1, "tree": 1.5}
_CAR = (4.4, 1.8)

# A stamp takes one click or drag, a chain goes from corner to corner, and a ruler takes two places.
Manner = Literal["pick", "stamp", "chain", "ruler"]


@dataclass(frozen=True)
class Tool:
    letter: str
    manner: Manner
    advice: str
    advice_under_way: str = ""  # once it has put down a point


_AREA = "Drag out a rectangle, or click one corner after another."
_NEXT_CORNER = "Click the next corner, or type its distance. Enter ends it."
_AIM = "Keep the button down and drag to aim it."

ENCLOSING = ("building", "lawn", "area")  # the tools that draw round a piece of ground
TOOLS = {
    "move": Tool("M", "pick", "Choose a tool on the left, or click anything to move or size it."),
    "wall": Tool(
        "F",
        "chain",
        "Click where a wall, a fence or a hedge begins.",
        "Click where it ends, or point the way and type its length. Enter stops.",
    ),
    "building": Tool("B", "chain", _AREA, _NEXT_CORNER),
    "lawn": Tool("N", "chain", f"{_AREA} The rig must keep off it.", _NEXT_CORNER),
    "kerb": Tool(
        "K",
        "chain",
        "Click along a kerb. It stops wheels, and a body may hang over it.",
        _NEXT_CORNER,
    ),
    "post": Tool("O", "stamp", "Click to plant a post. Drag to make it thicker."),
    "tree": Tool("E", "stamp", "Click to plant a tree, or drag out as far as its low branches."),
    "car": Tool("Q", "stamp", f"Click to park a car. {_AIM}"),
    "start": Tool("J", "stamp", f"Click where the rig begins. {_AIM}"),
    "bay": Tool("Y", "stamp", f"Click where it must end up. {_AIM}"),
    "exit": Tool("X", "stamp", f"To ask if it can leave again, click where it must get to. {_AIM}"),
    "route": Tool(
        "L",
        "stamp",
        "Click where the rear axle goes next, or drag to aim it. Space changes gear.",
    ),
    "area": Tool("", "chain", f"{_AREA} The rig must stay inside it.", _NEXT_CORNER),
    "tape": Tool("Z", "ruler", "Click two places to measure between them.", "Click the other end."),
    "picture": Tool(
        "I",
        "ruler",
        "To set the picture's scale, click one end of something whose length you know.",
        "Now click its other end.",
    ),
}


def made_by(
    tool: str, layout: Layout, places: tuple[complex, ...], grid: Grid, *, backs: bool = False
) -> Piece | None:
    """The piece that a tool makes from these places, or None if they are too few."""
    first, last = places[0], places[-1]

    def piece(key: str, shape: Shape, **more: object) -> Piece:
        return layout.piece_from(key, more | layout.units.write(shape))

    if tool in _RADII:
        radius = grid.length(2 * abs(last - first)) / 2 or _RADII[tool]
        return piece("post", Post(first, max(radius, SMALLEST)), look=tool)
    if tool == "car":
        return piece("box", Box(first, *_CAR, grid.bearing(first, last)), look="car")
    if tool == "route":
        via = Via(first, grid.bearing(first, last) if last != first else None)
        return layout.piece_from(
            "via", layout.units.write(via) | ({"reverse": True} if backs else {})
        )
    if tool == "bay" and tool not in layout.pieces:
        return piece(
            tool, fitted(Box(first, 1, 1, grid.bearing(first, last)), layout.rig, whole_rig=False)
        )
    if tool in MARKS:
        shape = layout.pieces.get(tool, layout.pieces["start"]).shape
        heading = grid.bearing(first, last) if last != first else shape.sizes["heading"]
        if isinstance(shape, Box):
            return layout.reshaped(tool, replace(shape, centre=first, heading=heading))
        return piece(tool, Stand.about(first, heading, layout.rig), **layout.table.get(tool, {}))
    if len(set(places)) < 2:
        return None
    if tool == "wall":
        return piece("box", Box.between(places[-2], last, _WALL_THICKNESS), look="wall")
    if tool == "kerb":
        return piece("line", Outline(places, closed=False), kerb=True)
    if tool == "area":
        box = (first, complex(last.real, first.imag), last, complex(first.real, last.imag))
        return piece(tool, Outline(places if len(places) > 2 else box, closed=True))
    look = "grass" if tool == "lawn" else tool
    if len(places) > 2:
        return piece("polygon", Outline(places, closed=True), look=look)
    across, up = (max(abs(each), SMALLEST) for each in ((last - first).real, (last - first).imag))
    return piece("box", Box((first + last) / 2, across, up), look=look)
