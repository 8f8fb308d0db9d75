"""A level's table as the text of a file, laid out as a person would write it."""

import copy
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.documents import Table
from viewer.base.errors import InputError
from viewer.base.links import is_linkable, kept_in
from viewer.base.toml_writing import lines_of
from viewer.vehicles.formats.level_files import LEVEL_FORMAT
from viewer.vehicles.formats.level_grounds import (
    LinkTable,
    SourceTable,
    metres_in,
    moved_shapes,
    positions_in,
)
from viewer.vehicles.formats.vehicle_files import VEHICLES

# The order in which keys are written.
_ORDER = ("format", "name", "hint", "unit", "vehicle", "view", "polygon", "box", "post", "line")
_SECTION_ORDER = ("start", "via", "bay", "exit", "site", "picture", "run")


def level_text(table: Table, folder: Path | None) -> str:
    """For a file in `folder`. With none, the text stands alone, and opens wherever it is put."""
    table = copy.deepcopy(table)
    if folder:
        if not is_far_from_drawing(table, folder):
            _link_drawing(table)
        table = kept_in(folder, table)
    table["vehicle"] = built_in_name(table["vehicle"]) or table["vehicle"]
    table["format"] = LEVEL_FORMAT
    order = (*_ORDER, *_SECTION_ORDER)
    keys = sorted(table, key=lambda key: order.index(key) if key in order else len(order))
    sections = [key for key in keys if isinstance(table[key], dict)]
    parts = [lines_of({key: table[key] for key in keys if key not in sections})]
    return "\n".join([*parts, *(f"[{key}]\n{lines_of(table[key])}" for key in sections)])


def is_far_from_drawing(table: Table, folder: Path) -> bool:
    """Whether a file in `folder` must hold the obstacles, having no path to their drawing."""
    return "source" in table and not is_linkable(folder, Path(table["source"]["file"]))


def _link_drawing(table: Table) -> None:
    """Name the drawing that a level was opened on, and put its places back on that drawing.

    If the drawing can no longer be read, the level keeps its copy of the obstacles.
    """
    if not (source := table.get("source")):
        return
    link = LinkTable.model_validate(source)
    try:
        drawing = link.read(Path())
    except InputError:
        return
    del table["source"]
    drawing = drawing.measured_from(drawing.to_metres(link.zero))
    metres = metres_in(table)
    # To a hundredth of a millimetre, whether the drawing is in degrees or in millimetres.
    places = 5 - round(np.log10(np.hypot(*np.ptp(drawing.from_metres([(0, 0), (1, 0)]), axis=0))))

    def on_drawing(points: ArrayLike) -> Array:
        return drawing.from_metres(np.multiply(points, metres)).round(places)

    for owner, key in positions_in(table):
        owner[key] = on_drawing(owner[key]).tolist()
    table["site"] = link.model_dump(include=set(SourceTable.model_fields), exclude_defaults=True)
    if own := table.pop("shape", [])[link.shapes :]:
        table["shape"] = moved_shapes(own, on_drawing)


def built_in_name(vehicle: object) -> str | None:
    """The name of the built-in rig whose table this is."""
    return next((name for name, table in _built_in_rigs().items() if table == vehicle), None)


@cache
def _built_in_rigs() -> dict[str, Table]:
    return {name: VEHICLES.open(name).table for name in VEHICLES.names}
