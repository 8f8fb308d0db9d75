"""Expanding blocks and references, and leaving out what is hidden. Lengths are the drawing's."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.vehicles.formats.dxf.curves import Trace, traces_of
from viewer.vehicles.formats.dxf.documents import (
    MOST_ENTITIES,
    UNIT_CODES,
    Documents,
    decoded,
    key_of,
)
from viewer.vehicles.formats.dxf.texts import Text, texts_of
from viewer.vehicles.formats.features import Unread
from viewer.vehicles.formats.fields import LENGTHS
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.model.verdicts import Doubt

APPLICATION = "KINETOSCOPE"  # under which an overlay's route names its axle

_MOST_TEXTS = 20_000  # that are kept, to be shown under a plan
_DASHED = re.compile(r"dashed|hidden|rev|iso0[23]", re.IGNORECASE)  # names of line types
_MOST_POINTS, _DEEPEST = 20_000_000, 64  # with blocks expanded
_REFERENCE, _OVERLAY = 4, 8  # flags of a block that stands for another file
_HIDDEN = "on layers that are off or frozen"
_ANNOTATION = {
    *("TEXT", "MTEXT", "ATTDEF", "ATTRIB", "TOLERANCE", "ACAD_TABLE", "LEADER", "MULTILEADER"),
    *("MLEADER", "DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION", "POINT", "XLINE", "RAY"),
    *("IMAGE", "WIPEOUT", "VIEWPORT", "OLE2FRAME", "OLEFRAME", "LIGHT", "SECTION", "SECTIONOBJECT"),
}


class Stroke(NamedTuple):
    kind: str
    handle: str
    layer: str  # in a block, "0" stands for the layer of whatever places the block
    trace: Trace
    clips: tuple[tuple[Array, bool], ...] = ()  # rings, and whether each hides its inside
    is_dashed: bool = False  # by a line type of its own
    axle: str = ""


@dataclass
class Contents:
    """Of a block or of model space."""

    strokes: list[Stroke] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    points: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    unread: Counter[Unread] = field(default_factory=Counter)

    def grow(self, points: int) -> None:
        self.points += points
        if self.points > _MOST_POINTS:
            raise InputError(
                f"its curves come to over the limit of {_MOST_POINTS:,} points. Check its unit, "
                "or freeze the layers that are not needed."
            )


class Reader:
    """Of one file: the last of `chain`, in which each refers to the next."""

    def __init__(self, documents: Documents, chain: tuple[Path, ...], shown: set[str]) -> None:
        self._documents, self._chain = documents, chain
        self._document, self.unit_code = documents.open(chain[-1])
        layers = {key_of(each.dxf.name): each for each in self._document.layers}
        self._frozen = {key for key, each in layers.items() if each.is_frozen()} - shown
        self._hidden = self._frozen | {key for key, each in layers.items() if each.is_off()} - shown
        self._shown = shown | layers.keys() - self._hidden
        self._spelling = {key: decoded(each.dxf.name) for key, each in layers.items()}
        self._sizes: dict[str, int] = {}
        self._blocks: dict[tuple[str, int], Contents] = {}
        self._references: dict[str, Reader | None] = {}

    def model(self, tolerance: float) -> Contents:
        self.size(())
        contents = self._read(self._document.modelspace(), tolerance)
        strokes, contents.strokes = contents.strokes, []
        for stroke in strokes:
            if (key := key_of(stroke.layer)) in self._hidden:
                contents.left_out[_HIDDEN] += 1
            else:
                layer = self._spelling.setdefault(key, stroke.layer)
                contents.strokes.append(
                    stroke if layer == stroke.layer else stroke._replace(layer=layer)
                )
        contents.texts = [each for each in contents.texts if key_of(each.layer) not in self._hidden]
        # What a block holds may be on other layers than the one that it is placed on.
        for each in [each for each in contents.unread if not each.block]:
            if key_of(each.layer) in self._hidden:
                contents.left_out[_HIDDEN] += contents.unread.pop(each)
        return contents

    def size(self, within: tuple[str, ...]) -> int:
        """Its entities once blocks are expanded, found without expanding any."""
        return self._count(self._document.modelspace(), within)

    def as_block(self, name: str, tolerance: float) -> Contents:
        """Its model space as another drawing sees it, with layers named as in BUILDINGS|WALLS."""

        def prefixed(layer: str) -> str:
            return layer if layer == "0" else f"{name}|{layer}"

        contents = self._read(self._document.modelspace(), tolerance, nested=True)
        base = -np.array(self._document.header.get("$INSBASE", (0, 0, 0)), dtype=float)
        contents.strokes = [
            _moved(each, np.eye(3), base)._replace(layer=prefixed(each.layer))
            for each in contents.strokes
        ]
        contents.texts = [each.moved(np.eye(3), base) for each in contents.texts]
        contents.unread = Counter(
            {each._replace(layer=prefixed(each.layer)): n for each, n in contents.unread.items()}
        )
        return contents

    def _count(self, entities: Any, within: tuple[str, ...]) -> int:
        total = len(entities)
        for insert in entities:
            if insert.dxftype() != "INSERT" or self._is_frozen(insert, bool(within)):
                continue
            if (name := f"{len(self._chain)} {key_of(insert.dxf.name)}") in within:
                raise InputError(f"block {quoted(insert.dxf.name)} contains itself. Mend it.")
            if len(within) >= _DEEPEST:
                raise InputError(f"blocks are nested past the limit of {_DEEPEST}. Explode some.")
            if name not in self._sizes:
                self._sizes[name] = self._count(insert.block() or (), (*within, name))
                if other := self._reference(insert.block()):
                    self._sizes[name] += other.size((*within, name))
            total += math.prod(_grid_of(insert)) * (self._sizes[name] + 1) - 1
        if total > MOST_ENTITIES:
            raise InputError(
                f"it expands to over the limit of {MOST_ENTITIES:,} entities. Freeze the layers "
                "that are not needed."
            )
        return total

    def _is_frozen(self, insert: Any, is_nested: bool) -> bool:
        """Freezing hides all of a block. Turning its layer off hides only what takes that layer."""
        layer = key_of(insert.dxf.layer)
        return layer in self._frozen and not (is_nested and layer == "0")

    def _is_reference(self, block: Any) -> bool:
        """An overlay shows only in the drawing that has it, and not in one that refers to that."""
        flags = 0 if block is None else block.block.dxf.flags
        return len(self._chain) == 1 if flags & _OVERLAY else bool(flags & _REFERENCE)

    def _reference(self, block: Any) -> "Reader | None":
        """The drawing that a block stands for, if it stands for one that can be opened."""
        if not self._is_reference(block):
            return None
        if (name := key_of(block.name)) not in self._references:
            self._references[name] = None
            # The host's own layers say which of a reference's it shows.
            shown = {each.partition("|")[2] for each in self._shown if each.startswith(f"{name}|")}
            try:
                beside = self._chain[-1].resolve().parent
                path = self._documents.find(decoded(block.block.dxf.xref_path), beside)
                if path and any(map(path.samefile, self._chain)):
                    raise InputError(f"its references lead back to {path.name}. Detach one.")
                if path:
                    self._references[name] = Reader(self._documents, (*self._chain, path), shown)
            except (InputError, MemoryError):
                raise
            except Exception:
                pass
        return self._references[name]

    def _read(self, entities: Iterable[Any], tolerance: float, nested: bool = False) -> Contents:
        contents = Contents()
        for entity in entities:
            if (kind := entity.dxftype()) in _ANNOTATION:
                contents.left_out[kind] += 1
                if kind in ("TEXT", "MTEXT") and len(contents.texts) < _MOST_TEXTS:
                    contents.texts += texts_of(entity)
                continue
            # Of a kind that it does not know, ezdxf keeps only the tags.
            is_unknown = type(entity).__name__ == "DXFTagStorage"
            style = entity.graphic_properties() if is_unknown else vars(entity.dxf)
            layer = decoded(style.get("layer", "0"))
            if style.get("invisible"):
                contents.left_out["invisible"] += 1
            elif kind == "INSERT":
                self._place(entity, tolerance, contents, nested)
            elif layer != "0" and layer.lower() in self._hidden:
                contents.left_out[_HIDDEN] += 1
            elif (traces := traces_of(entity, tolerance)) is None:
                contents.unread[Unread(kind, layer)] += 1
            elif not traces:
                contents.left_out[f"empty {kind}"] += 1
            else:
                way = bool(_DASHED.search(style.get("linetype", ""))), _axle_of(entity)
                for trace in traces:
                    contents.grow(trace.size)
                    contents.strokes.append(Stroke(kind, style["handle"], layer, trace, (), *way))
        return contents

    def _place(self, insert: Any, tolerance: float, contents: Contents, nested: bool) -> None:
        if self._is_frozen(insert, nested):
            contents.left_out[_HIDDEN] += 1
            return
        block, dxf = insert.block(), insert.dxf
        name, host = decoded(dxf.name), decoded(dxf.layer)
        # A block is traced once for each doubling of scale at which it is placed.
        scale = max(abs(dxf.xscale), abs(dxf.yscale), 1e-9)
        key = (name.lower(), math.floor(math.log2(tolerance / scale)))
        if key not in self._blocks:
            self._blocks[key] = self._block(block, name, 2.0 ** key[1])
        if other := self._reference(block):
            self._check_scale(name, scale, other.unit_code)
            host = f"{name}|{host}" if host == "0" and not nested else host
        inner, copies = self._blocks[key], math.prod(_grid_of(insert))
        contents.grow(copies * inner.points)
        for kind, count in inner.left_out.items():
            contents.left_out[kind] += copies * count
        for each, count in inner.unread.items():
            unread = each._replace(layer=host) if each.layer == "0" else each
            contents.unread[unread] += copies * count
        matrix = np.array(list(insert.matrix44())).reshape(4, 4)[:, :3]
        place, clip = f"in {name} #{dxf.handle}", _clip_of(insert)
        for shift in _offsets(insert) + matrix[3]:
            for kind, handle, layer, trace, clips, is_dashed, axle in inner.strokes:
                handle = f"{handle.partition(' ')[0]} {place}"
                layer = host if layer == "0" else layer
                stroke = Stroke(kind, handle, layer, trace, clips + clip, is_dashed, axle)
                contents.strokes.append(_moved(stroke, matrix[:3], shift))
            for text in inner.texts if len(contents.texts) < _MOST_TEXTS and not clip else ():
                placed = text.moved(matrix[:3], shift)
                contents.texts.append(placed._replace(layer=host) if text.layer == "0" else placed)
        for attribute in insert.attribs if len(contents.texts) < _MOST_TEXTS else ():
            contents.texts += [] if attribute.is_invisible else texts_of(attribute)

    def _block(self, block: Any, name: str, tolerance: float) -> Contents:
        if other := self._reference(block):
            return other.as_block(name, tolerance)
        contents = self._read(block or (), tolerance, nested=True)
        if block is None:
            contents.unread[Unread("INSERT", "0", name)] += 1
        elif self._is_reference(block):
            file = PureWindowsPath(decoded(block.block.dxf.xref_path)).stem or name
            contents.unread[Unread("INSERT", "0", name, f"{file}.dxf")] += 1
        elif block.block.dxf.flags & _OVERLAY:
            contents.left_out["overlaid on a reference"] += 1
        return contents

    def _check_scale(self, name: str, scale: float, code: int) -> None:
        """CAD puts the ratio of two drawings' units into the scale at which it places one."""
        own, theirs = UNIT_CODES.get(self.unit_code), UNIT_CODES.get(code)
        if not (self._documents.trusts_units and own and theirs and own != theirs):
            return
        if not math.isclose(scale, LENGTHS[theirs] / LENGTHS[own], rel_tol=0.01):
            self._documents.doubts.append(
                Doubt(
                    f"The reference {one_line(name)} is in {theirs}, but is placed at a scale of "
                    f"{scale:g} in a drawing in {own}. If that is right, give --unit {own}."
                )
            )


def _axle_of(entity: Any) -> str:
    tags = entity.get_xdata(APPLICATION) if entity.xdata and entity.has_xdata(APPLICATION) else ()
    return str(tags[0].value) if tags else ""


def _clip_of(insert: Any) -> tuple[tuple[Array, bool], ...]:
    """A block's clipping boundary in its own coordinates, if it has one that is in use."""
    from ezdxf.xclip import XClip

    if not (insert.has_extension_dict and (clip := XClip(insert)).is_clipping_enabled):
        return ()
    path = clip.get_block_clipping_path()
    ring = np.array([(x, y, 0.0) for x, y in path.inner_polygon()])
    return ((ring, path.is_inverted_clip),) if len(ring) > 2 else ()


def _moved(stroke: Stroke, linear: Array, shift: Array) -> Stroke:
    clips = tuple((ring @ linear + shift, hides) for ring, hides in stroke.clips)
    return stroke._replace(trace=stroke.trace.moved(linear, shift), clips=clips)


def _grid_of(insert: Any) -> tuple[int, int]:
    """The columns and rows of a block that is placed as an array."""
    dxf = insert.dxf
    columns = max(dxf.column_count, 1) if dxf.column_spacing else 1
    return columns, max(dxf.row_count, 1) if dxf.row_spacing else 1


def _offsets(insert: Any) -> Array:
    if (grid := _grid_of(insert)) == (1, 1):
        return np.zeros((1, 3))
    dxf, plane = insert.dxf, insert.ocs()
    offsets = np.indices(grid).reshape(2, -1).T @ (dxf.column_spacing, 1j * dxf.row_spacing)
    offsets *= np.exp(1j * math.radians(dxf.rotation))
    return np.outer(offsets.real, plane.ux.xyz) + np.outer(offsets.imag, plane.uy.xyz)
