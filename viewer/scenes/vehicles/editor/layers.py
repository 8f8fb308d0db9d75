"""The drawing under a level: how each layer is taken, and what it shows that stops nothing.

A click only notes what is wanted. The drawing is then taken again in the background, with all the
clicks so far, and the result is one step to undo.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewer.base.documents import Table
from viewer.base.errors import InputError
from viewer.draw import palette
from viewer.draw.palette import mix
from viewer.draw.picture import Picture
from viewer.scene.controls import Controls
from viewer.scene.requests import Remember
from viewer.scenes.vehicles.backdrops import blank_backdrop, edges_of
from viewer.scenes.vehicles.editor import opening
from viewer.scenes.vehicles.editor.ground import Ground
from viewer.scenes.vehicles.editor.layout import Layout, layout_of
from viewer.scenes.vehicles.editor.session import Session
from viewer.vehicles.formats.feature_files import is_drawing, read_drawing
from viewer.vehicles.formats.features import Drawing
from viewer.vehicles.formats.fields import METRES
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.level_grounds import FINDINGS, LinkTable, positions_in, refresh_site
from viewer.vehicles.model.sites import Label, Underlay

ROLES = {"wall": "", "kerb": "kerbs", "ignore": "ignore", "area": "area"}  # with its key in `site`
UNITS = ("mm", "cm", "m", "in", "ft", "usft", "yd")

_Lists = tuple[tuple[str, tuple[str, ...]], ...]  # each role, and the names that a level gives it


class Backdrop(NamedTuple):
    picture: Picture  # the ignored layers, and the edge of the area
    labels: tuple[Label, ...] = ()


def drawing_of(layout: Layout) -> Drawing | None:
    """None if it cannot be read. It is only to look at, so a replay can do without it."""
    link = layout.table.get("source")
    try:
        return _drawing_for(link) if link else None
    except InputError:
        return None


def _drawing_for(link: Table) -> Drawing | None:
    path = Path(link["file"])
    if not is_drawing(path):
        return None
    drawing = _read(path, link.get("unit") or link.get("guess"), _modified(path))
    if isinstance(drawing, str):
        raise InputError(drawing)
    return drawing


@lru_cache(maxsize=2)
def _read(path: Path, unit: str | None, modified: int) -> Drawing | str:
    """Or else why not, so that a bad file is not tried again in every frame."""
    try:
        return read_drawing(path, unit)
    except InputError as error:
        return str(error)


def wanted_link(session: Session) -> Table:
    """The level's `source`, with the clicks that have yet to take effect."""
    return session.layout.table["source"] | json.loads(session.rereading or "{}")


def roles_in(session: Session) -> dict[str, str]:
    """By layer, with those that hold only what could not be read, so that they can be ignored."""
    drawing = drawing_of(session.layout)
    return _roles(drawing, _lists_in(wanted_link(session))) if drawing else {}


def _lists_in(link: Table) -> _Lists:
    """In the order in which one role overrides another."""
    roles = ("kerb", "area", "ignore")
    return tuple((role, tuple(np.ravel(link.get(ROLES[role], [])).tolist())) for role in roles)


@lru_cache(maxsize=4)
def _roles(drawing: Drawing, lists: _Lists) -> dict[str, str]:
    unread = (each.block or each.layer for each in drawing.unread)
    layers = {*drawing.layers, *unread, *_kinds(drawing)} - {""}
    roles = dict.fromkeys(sorted(layers, key=lambda name: (name.casefold(), name)), "wall")
    for role, names in lists:
        roles |= {layer: role for name in names for layer in _called(name, layers)}
    return roles


@lru_cache(maxsize=2)
def _kinds(drawing: Drawing) -> set[str]:
    """The `type` of each GeoJSON feature that has no layer. Only an area can go by that."""
    return {each.kind for each in drawing.features if not each.layer} - {*drawing.layers}


def roles_for(session: Session, layer: str) -> Iterable[str]:
    drawing = drawing_of(session.layout)
    return ("wall", "area") if drawing and layer in _kinds(drawing) else ROLES


def _called(name: str, layers: Iterable[str]) -> list[str]:
    """A reference's layer, such as SURVEY|KERBS, also goes by either of its two names."""
    return [layer for layer in layers if f"|{name}|".casefold() in f"|{layer}|".casefold()]


def choose_role(session: Session, role: str, layer: str) -> None:
    session.chosen_layers = json.dumps(sorted({*json.loads(session.chosen_layers), layer}))
    _ask_for_roles(session, {layer: role})


def undecided_in(session: Session) -> list[str]:
    """The layers that are walls only because nobody has said what they are."""
    chosen = json.loads(session.chosen_layers)
    return [
        name for name, role in roles_in(session).items() if role == "wall" and name not in chosen
    ]


def ignore_the_rest(session: Session) -> None:
    rest = (name for name in undecided_in(session) if "ignore" in roles_for(session, name))
    _ask_for_roles(session, dict.fromkeys(rest, "ignore"))


def _ask_for_roles(session: Session, changes: dict[str, str]) -> None:
    roles, lists = roles_in(session) | changes, {}
    for role, names in _lists_in(wanted_link(session)):
        unlisted = [name for name in names if not _called(name, roles)]
        lists[ROLES[role]] = unlisted + [name for name in roles if roles[name] == role]
    _ask_for(session, lists)


def choose_unit(session: Session, unit: str) -> None:
    _ask_for(session, {"unit": unit, "guess": None})


def _ask_for(session: Session, changes: Table) -> None:
    session.rereading = json.dumps(json.loads(session.rereading or "{}") | changes)
    session.rereadings += 1


def reread(session: Session, controls: Controls) -> None:
    """The result enters the run, so a replay does not need the drawing."""
    if not session.rereading or session.is_stale:
        return
    layout, link = session.layout, wanted_link(session)
    if not (answer := controls.ask(f"drawing {session.rereadings}", lambda: _taken(layout, link))):
        return
    session.rereading = ""
    if "error" in answer:
        raise InputError(answer["error"])
    source = answer["source"] | {"file": link["file"]}
    ground = Ground.of(answer["shape"], json.dumps(source, sort_keys=True))
    session.edit_ground(_scaled(layout, answer["scale"]), ground)
    if answer["scale"] != 1:
        opening.look_at_drawing(session)
    if session.tool == "wall":  # or Backspace would undo this in place of the last stretch
        session.points = session.points[-1:]


def follow_file(session: Session, controls: Controls) -> None:
    """Take the drawing again whenever it is saved, and at first, as a draft's copy may be old."""
    layout = session.layout
    if not (link := layout.table.get("source")):
        return
    now = _modified(Path(link["file"]))
    if news := controls.ask("modified", Remember(None if now == session.modified else [now])):
        session.has_changed, session.is_stale = bool(session.modified), True
        (session.modified,) = news
    if not session.is_stale:
        return
    has_changed = session.has_changed

    def take() -> Table:
        taken = _taken(layout, link)
        if has_changed or taken.get("shape", ()) != layout.ground.table.get("shape", []):
            return taken
        is_same = all(taken["source"].get(key) == link.get(key) for key in FINDINGS)
        return {"same": True} if is_same else taken

    if answer := controls.ask(f"drawing {layout.ground.digest} at {session.modified}", take):
        session.is_stale = False
        if "error" in answer:
            raise InputError(f"The drawing is taken as it was before. {answer['error']}")
        if "shape" in answer:
            source = answer["source"] | {"file": link["file"]}
            session.restart_on(layout.with_keys(source=source), Ground.of(answer["shape"]))
            session.say("The drawing has changed, and is taken as it is now.")


def _modified(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return -1


def _taken(layout: Layout, link: Table) -> Table:
    """The ground that `link` gives, and the `scale` by which the drawing has grown."""
    table = layout.whole_table | {
        "source": {key: link[key] for key in link if link[key] not in ([], None)}
    }
    before = drawing_of(layout)
    try:
        after = _drawing_for(link)
        refresh_site(table, after)
    except InputError as error:
        return {"error": str(error)}
    scale = after.coordinates.metres / before.coordinates.metres if before and after else 1
    return {"shape": table["shape"], "source": table["source"], "scale": scale}


def _scaled(layout: Layout, scale: float) -> Layout:
    """With each piece at its old place on a drawing that has been given another unit."""
    if scale == 1:
        return layout
    table = json.loads(layout.with_keys(view=None).text)
    for owner, key in positions_in(table):
        owner[key] = (scale * np.array(owner[key], float)).round(4).tolist()
    try:
        LEVELS.open(table)
    except InputError:
        raise InputError(
            "What you have drawn cannot be scaled to that unit. Delete it first."
        ) from None
    return layout_of(table, layout.origin, layout.ground)


def backdrop_of(layout: Layout) -> Backdrop:
    link, metres = layout.table.get("source"), METRES[layout.units.unit]
    if not (link and (drawing := drawing_of(layout))):
        return Backdrop(blank_backdrop())
    return _backdrop(drawing, json.dumps(link), metres)


@lru_cache(maxsize=2)
def _backdrop(drawing: Drawing, text: str, metres: float) -> Backdrop:
    link, picture = LinkTable.model_validate_json(text), blank_backdrop()
    roles = _roles(drawing, _lists_in(json.loads(text)))
    ignored = (each.shape for each in drawing.features if roles.get(each.layer) == "ignore")
    underlay = Underlay(tuple(ignored), drawing.labels).moved(
        -drawing.coordinates.to_metres(link.zero)
    )
    paint = mix(palette.ASPHALT, palette.ROAD_PAINT, 0.17)
    picture.lines(*edges_of(underlay.shapes), paint, width=1.2)
    if area := link.area_in((0.0, 0.0), metres):
        picture.lines(*edges_of(area), mix(palette.ASPHALT, palette.CHAINS, 0.7), width=1.5)
    return Backdrop(picture, underlay.labels)


def highlight_of(layout: Layout, layer: str) -> Picture:
    """All that is on one layer, to show which it is."""
    if not (drawing := drawing_of(layout)):
        return blank_backdrop()
    return _highlight(drawing, layer, tuple(layout.table["source"]["zero"]))


@lru_cache(maxsize=2)
def _highlight(drawing: Drawing, layer: str, zero: tuple[float, float]) -> Picture:
    starts, ends = edges_of(
        [each.shape for each in drawing.features if (each.layer or each.kind) == layer]
    )
    picture, shift = blank_backdrop(), drawing.coordinates.to_metres(zero)
    picture.lines(starts - shift, ends - shift, palette.VEHICLES, width=3)
    return picture
