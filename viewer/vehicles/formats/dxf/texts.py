"""A drawing's own text, which a sheet shows under its plan."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.vehicles.formats.dxf.documents import decoded
from viewer.vehicles.formats.fields import FARTHEST
from viewer.vehicles.model.sites import Label

_LINE_PITCH = 5 / 3  # heights of a capital, between the lines of a paragraph


class Text(NamedTuple):
    text: str
    layer: str
    ends: Array  # (2, 3): a place on its baseline, and the top of a capital there
    align: str

    def moved(self, linear: Array, shift: Array) -> "Text":
        return self._replace(ends=self.ends @ linear + shift)


def texts_of(entity: Any) -> list[Text]:
    """Each of its lines, in plain letters."""
    dxf = entity.dxf
    if dxf.invisible:
        return []
    if entity.dxftype() == "MTEXT":
        lines, place = entity.plain_text(split=True)[:50], np.array(dxf.insert.xyz)
        angle = math.radians(entity.get_rotation())
        up = dxf.char_height * np.array([-math.sin(angle), math.cos(angle), 0.0])
        row, column = divmod((dxf.attachment_point - 1) % 9, 3)
        drop = 1 - row / 2 * (1 + _LINE_PITCH * (len(lines) - 1))
    else:
        lines, plane, angle = [entity.plain_text()], entity.ocs(), math.radians(dxf.rotation)
        is_placed = (dxf.halign in (1, 2, 4) or dxf.valign) and dxf.hasattr("align_point")
        place = np.array(plane.to_wcs(dxf.align_point if is_placed else dxf.insert).xyz)
        up = dxf.height * np.array(plane.to_wcs((-math.sin(angle), math.cos(angle), 0.0)).xyz)
        column = {1: 1, 2: 2, 4: 1}.get(dxf.halign, 0)
        drop = 0.5 if dxf.halign == 4 else {2: 0.5, 3: 1.0}.get(dxf.valign, 0.0)
    layer, align = decoded(dxf.layer), ("left", "center", "right")[column]
    return [
        Text(decoded(line[:200]), layer, place + np.outer([-depth, 1 - depth], up), align)
        for line, depth in zip(lines, drop + _LINE_PITCH * np.arange(len(lines)), strict=True)
        if line.strip()
    ]


def labels_of(texts: list[Text], metres: float) -> Iterator[Label]:
    for text, _, ends, align in texts:
        if (np.abs(ends) * metres <= FARTHEST).all():
            place, top = (metres * ends[:, :2] @ (1, 1j)).tolist()
            yield Label(text, place, top - place, align)
