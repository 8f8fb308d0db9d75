"""Beginning: on a level, on a blank yard or with another vehicle."""

import json
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document, Table
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.base.values import parse_number
from viewer.scene.controls import Controls
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.vehicles.editor.grid import Grid
from viewer.scenes.vehicles.editor.ground import Ground
from viewer.scenes.vehicles.editor.layout import MARKS, FileUnits, Layout, layout_of
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Box, Stand, places_of
from viewer.vehicles.formats.fields import METRES
from viewer.vehicles.formats.level_files import LEVELS, origin_for
from viewer.vehicles.formats.level_grounds import LinkTable
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.parking.levels import Level

USUAL_VEHICLE = "caravan"

_BAY_MARGIN = 0.6  # rig widths, in all, along a bay and across it
BETWEEN_CARDS, CARDS_OFFSET = 0.68, 0.03  # shares of the usual window's width


def on_level(level: Document[Level]) -> Session:
    table = _plain(level.table)
    x, y = origin_for(map(parse_number, table["start"]["position"]))
    ground = Ground.of(table.pop("shape", []))
    layout = layout_of(table, complex(x, y), ground)
    session = Session(layout.text, layout.origin, ground.packed, ground.digest, opened=layout.text)
    session.saved, session.stem = layout.digest, level.name
    if ground.digest and not (level.value.has_bay or level.value.via or level.value.has_view):
        look_at_drawing(session)
        session.menu = "layers" if "source" in table else ""
    else:
        _look_at(session, level.value.view @ np.array([1, 1j]))
    return session


def look_at_drawing(session: Session) -> None:
    """At the bulk of it, and at the rig."""
    layout = session.layout
    link = layout.table.get("source")
    area = link and LinkTable.model_validate(link).area_in((0.0, 0.0), METRES[layout.units.unit])
    corners = shapely.get_coordinates([*layout.ground_site.shapes, area])
    bulk = np.percentile(corners, (1, 99), axis=0) @ np.array([1, 1j]) if len(corners) else []
    places = np.concatenate([bulk, marks_in(layout)])
    room = 1j * (0.12 * np.ptp(places.imag) + layout.rig.width)  # for the advice and the verdict
    _look_at(session, np.concatenate([places - 1.8 * room, places + room]))


def _plain(table: Table) -> Table:
    """A program's table may hold NumPy's numbers."""
    return json.loads(json.dumps(table, default=lambda each: np.asarray(each).tolist()))


def on_blank_yard(vehicle: Document[Rig] | None = None) -> Session:
    vehicle = vehicle or VEHICLES.open(USUAL_VEHICLE)
    table = {"name": "My yard", "vehicle": vehicle.table, **_marks_for(vehicle.value)}
    session = on_level(replace(LEVELS.open(table), name="my-yard"))
    _look_at_marks(session)
    return session


def _marks_for(rig: Rig) -> Table:
    """A start and a bay, a corner apart."""
    units, stride = FileUnits("m", 0j), _rounded(outline_of(rig).length / 2 + 1.5 * rig.width, rig)
    bay = fitted(Box(complex(stride, stride), 1, 1, -np.pi / 2), rig, whole_rig=False)
    return {
        "start": units.write(Stand(complex(-stride, -stride / 2), 0, rig)),
        "bay": units.write(bay),
    }


def _rounded(metres: float, rig: Rig) -> float:
    return Grid(1.0 if rig.width > 1 else 0.1).length(metres) or metres


def fitted(bay: Box, rig: Rig, *, whole_rig: bool) -> Box:
    """With room to spare around what must stand in it."""
    bodies = outline_of(rig).bodies(rig.start())[0 if whole_rig else -1 :]
    size = np.ptp(bodies.reshape(-1, 2), axis=0) + _BAY_MARGIN * rig.width
    length, width = (np.ceil(10 * size) / 10).tolist()
    return replace(bay, length=length, width=width)


def change_vehicle(session: Session, vehicle: Document[Rig]) -> None:
    """On a yard where nothing has been drawn or moved, the start and the bay follow suit."""
    layout = session.layout
    is_untouched = layout.is_blank and _marks_for(layout.rig).items() <= layout.table.items()
    marks = _marks_for(vehicle.value) if is_untouched else {}
    has_nothing_to_lose = is_untouched and session.is_saved and not session.file
    session.let_go()
    session.edit(layout.with_keys(vehicle=_plain(vehicle.table), **marks))
    if is_untouched:
        _look_at_marks(session)
    if has_nothing_to_lose:
        session.saved = session.layout.digest


def fetch_vehicle(session: Session, controls: Controls) -> None:
    """Its table enters the run, so a replay does not need the file."""
    if not (path := session.fetching):
        return

    def read() -> dict[str, object]:
        try:
            return {"table": VEHICLES.open(path).table}
        except InputError as error:
            return {"error": str(error)}

    if answer := controls.ask(question_about("vehicle", path), read):
        session.fetching = ""
        if "error" in answer:
            raise InputError(answer["error"])
        change_vehicle(session, VEHICLES.open(answer["table"]))


def _look_at_marks(session: Session) -> None:
    places = marks_in(session.layout)
    middle = (complex(*xy(places).min(axis=0)) + complex(*xy(places).max(axis=0))) / 2
    _look_at(session, middle + 1.6 * (places - middle))


def marks_in(layout: Layout) -> Array:
    """The corners of the start, the bay and the exit."""
    marks = (layout.pieces.get(name) for name in MARKS)
    return places_of([mark.shape.geometry for mark in marks if mark])


def _look_at(session: Session, places: Array) -> None:
    """Put them between the cards."""
    (left, bottom), (right, top) = xy(places).min(axis=0).tolist(), xy(places).max(axis=0).tolist()
    width = (right - left) / BETWEEN_CARDS
    x = (left + right) / 2 + CARDS_OFFSET * width
    session.view = (x - width / 2, bottom, x + width / 2, top)
    screen = Screen.showing(session.view)
    session.visible, session.point = screen.visible, screen.point


def question_about(kind: str, path: str) -> str:
    """It leaves out the folders, which change when a run is moved."""
    return f"{kind} {PureWindowsPath(path).name}"  # which splits at either kind of slash
