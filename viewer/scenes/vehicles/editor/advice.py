"""What the editor says: the next thing to do, and what is wrong with the level."""

from functools import cache, lru_cache

import numpy as np

from viewer.base.lazy_shapely import shapely
from viewer.scenes.editing.screen import xy
from viewer.scenes.vehicles.editor.commands import holds_whole_rig
from viewer.scenes.vehicles.editor.layout import Layout
from viewer.scenes.vehicles.editor.lengths import show_length
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Box, Outline, Stand
from viewer.scenes.vehicles.editor.tools import TOOLS
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.parking.levels import Bay

_ABOUT = {
    "via": "Drag it, or nudge it with the arrows. The round grip fixes the way that the rig faces.",
    "start": "The rig begins here. Drag it, or turn it by the round grip.",
    "bay": "The rig must end up in here, facing the way of the arrows.",
    "exit": "The planner also asks whether the rig can get from the bay to here.",
    "picture": "Drag the picture into place. Its scale is set by two clicks and a distance.",
}
_ABOUT_BUTTONS = {
    "print": "Write the route's sheet as a PDF, and its overlay for CAD or GIS. Ctrl+P does too.",
    "paper": "Click for the next size of paper.",
    "layers": "Say which of the drawing's layers are walls, kerbs, paint or the area to keep to.",
    "rest": "Ignore every layer for which you have chosen nothing.",
    "gear": "The gear in which the rig comes to this waypoint. Space changes it too.",
    "split": "Add a waypoint half way along the leg that leads here.",
    "free": "Let the rig pass it facing whichever way suits the route.",
    "drive": "The rig will look for a way in, or you can drive it. Press 2 there to come back.",
    "type title": "Click to name the level.",
    "kerb": "A body may hang over something that stops only wheels, such as a kerb.",
    "fit": "Size the bay for this rig, with a little room to spare.",
    "reverse": "Face the other way.",
    "holds": "Click to choose how much of the rig must be in the bay.",
}
_ABOUT_ROLES = {
    "show": "this is what it holds.",
    "wall": "a wall stops every part of the rig.",
    "kerb": "a kerb stops wheels, and a body may hang over it.",
    "ignore": "an ignored layer is drawn faintly, and stops nothing.",
    "area": "the rig must keep to the ground that an area encloses.",
}


def next_step(session: Session, hovered: str) -> str:
    """`hovered` is the command of the button under the pointer."""
    tool, piece = TOOLS[session.tool], session.piece
    if session.is_demonstration:
        return "This is how a yard is drawn. Click anywhere to begin your own."
    if session.loading:
        return "Reading the picture…"
    if session.printing:
        return "Writing the sheet…"
    if session.rereading or (session.is_stale and session.has_changed):
        return "Reading the drawing…"
    if hovered in _ABOUT_BUTTONS:
        return _ABOUT_BUTTONS[hovered]
    if hovered.startswith("vehicle"):
        return _about_vehicle(hovered.partition(" ")[2], session)
    if hovered.startswith("layer "):
        _, role, layer = hovered.split(" ", 2)
        return f"{one_line(layer)}: {_ABOUT_ROLES[role]}"
    if session.menu == "layers":
        return "Say which layers are walls and kerbs, and ignore the rest. Then choose Route."
    is_measured = session.tool == "tape" and len(session.points) == 2
    if session.points and tool.advice_under_way and not is_measured:
        return tool.advice_under_way
    if session.tool == "move" and not piece and session.layout.is_blank:
        return "Choose a tool on the left and draw, or drop a site plan here to trace it."
    if session.tool == "move" and not piece and "via" in session.layout.table:
        if session.layout.waypoints:
            return "Drag a waypoint until the route clears. Ctrl+P prints the sheet."
        return "Drag the rig to where it arrives. Then choose Route, and click where it goes."
    if session.tool != "move" or not piece:
        return tool.advice
    if session.corner >= 0:
        return "Drag this corner, or press Delete to remove it."
    if isinstance(piece.shape, Outline):
        return "Drag a corner, or the middle of a side to make one. Click a figure to type it."
    return _ABOUT.get(piece.key, "Drag it or its grips. Click a figure to type what you measured.")


def _about_vehicle(name: str, session: Session) -> str:
    outline = outline_of(_built_in(name) if name else session.layout.rig)
    length, width = (
        show_length(each, session.unit) for each in (outline.length, outline.widths.max())
    )
    return f"{name or session.layout.vehicle_name} is {length} long in all, and {width} wide."


@cache
def _built_in(name: str) -> Rig:
    return VEHICLES.open(name).value


@lru_cache(maxsize=4)
def faults_of(layout: Layout) -> dict[str, str]:
    """What makes the level impossible, by the name of the piece that is to blame."""
    faults = {}
    for name in ("start", "exit"):
        piece = layout.pieces.get(name)
        if piece and (blocker := _standing_on(layout, piece.shape.geometry)):
            faults[name] = f"At the {name}, the rig touches {blocker}."
    if "bay" in layout.pieces and (fault := _fault_of_bay(layout)):
        faults["bay"] = fault
    if (doubts := layout.table.get("source", {}).get("doubts")) and not layout.waypoints:
        faults["source"] = doubt_in_short(doubts[0])
    return faults


def doubt_in_short(doubt: str) -> str:
    """Its first sentence. Where the rest names a flag, the editor's own way to settle it."""
    cause, _, cure = doubt.partition(". ")
    if "--unit" in cure:
        return f"Undecided. {cause}. Choose its unit under Layers."
    if "--ignore" in cure:
        return f"Undecided. {cause}. If that is no obstacle, ignore it under Layers."
    return f"Undecided. {cause.rstrip('.')}."


def _fault_of_bay(layout: Layout) -> str:
    bay, box = layout.pieces["bay"], layout.box("bay")
    rules = Bay(xy(box.centre), (box.length, box.width), box.heading, 0.0, holds_whole_rig(bay))
    if not rules.has_room_for(layout.rig):
        return "The bay is too small for this rig. Select it, and choose Fit."
    bodies = rules.counted(outline_of(layout.rig).bodies(parked_in(box, layout).pose))
    blocker = _standing_on(layout, shapely.union_all(shapely.polygons(bodies)))
    return f"In the middle of the bay, the rig touches {blocker}." if blocker else ""


def parked_in(bay: Box, layout: Layout) -> Stand:
    """The straight rig, with what must be in the bay in its middle."""
    rig, piece = layout.rig, layout.pieces.get("bay")
    first = 0 if piece and holds_whole_rig(piece) else -1
    along = outline_of(rig).bodies(rig.start())[first:, :, 0]
    middle = (along.min() + along.max()) / 2
    return Stand(complex(bay.centre - middle * np.exp(1j * bay.heading)), bay.heading, rig)


def _standing_on(layout: Layout, geometry: "shapely.Geometry") -> str:
    """A kerb is left to the game, which knows where the wheels are."""
    for name in layout.pieces_touching(geometry):
        if (piece := layout.pieces[name]).site and not piece.is_kerb:
            return piece.title
    ground = layout.ground_site
    touched = (ground[index] for index in sorted(ground.touches(np.array([geometry]))[1]))
    return next((each.name for each in touched if not each.kerb), "")
