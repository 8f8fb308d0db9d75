"""DXF drawings: what a CAD program shows in model space, with blocks and references in place."""

import io
import logging
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.formats.dxf_curves import TRACERS, Trace, solid_within
from viewer.vehicles.formats.features import Drawing, Feature, Unread, tally
from viewer.vehicles.formats.fields import FARTHEST, LENGTHS
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.sites import Label, Source, listed, mended, one_line
from viewer.vehicles.model.verdicts import Doubt

UNIT_CODES = {1: "in", 2: "ft", 4: "mm", 5: "cm", 6: "m", 7: "km", 10: "yd", 14: "dm", 21: "usft"}

APPLICATION = "KINETOSCOPE"  # under which an overlay's route names its axle

_MOST_TEXTS = 20_000  # that are kept, to be shown under a plan
_LINE_PITCH = 5 / 3  # heights of a capital, between the lines of a paragraph
_DASHED = re.compile(r"dashed|hidden|rev|iso0[23]", re.IGNORECASE)  # names of line types
_LARGEST_FILE = 256 * 2**20  # bytes, of a drawing and all its references
_MOST_ENTITIES, _MOST_POINTS, _DEEPEST = 2_000_000, 20_000_000, 64  # with blocks expanded
_TOLERANCE = 0.001  # metres by which a chord may miss its curve
_REFERENCE, _OVERLAY = 4, 8  # flags of a block that stands for another file
_HIDDEN = "on layers that are off or frozen"
_ANTICLOCKWISE = {"ARC", "CIRCLE", "ELLIPSE"}
_ANNOTATION = {
    *("TEXT", "MTEXT", "ATTDEF", "ATTRIB", "TOLERANCE", "ACAD_TABLE", "LEADER", "MULTILEADER"),
    *("MLEADER", "DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION", "POINT", "XLINE", "RAY"),
    *("IMAGE", "WIPEOUT", "VIEWPORT", "OLE2FRAME", "OLEFRAME", "LIGHT", "SECTION", "SECTIONOBJECT"),
}


class _Stroke(NamedTuple):
    kind: str
    handle: str
    layer: str  # in a block, "0" stands for the layer of whatever places the block
    trace: Trace
    clips: tuple[tuple[Array, bool], ...] = ()  # rings, and whether each hides its inside
    is_dashed: bool = False  # by a line type of its own
    axle: str = ""


class _Text(NamedTuple):
    text: str
    layer: str
    ends: Array  # (2, 3): a place on its baseline, and the top of a capital there
    align: str

    def moved(self, linear: Array, shift: Array) -> "_Text":
        return self._replace(ends=self.ends @ linear + shift)


@dataclass
class _Contents:
    """Of a block or of model space."""

    strokes: list[_Stroke] = field(default_factory=list)
    texts: list[_Text] = field(default_factory=list)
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


@dataclass
class _Files:
    """A drawing and its references, which share one set of limits."""

    folder: Path
    trusts_units: bool  # that they declare, as none was given
    names: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    size: int = 0
    entities: int = 0

    def open(self, path: Path) -> tuple[Any, int]:
        """The document, and the code of the unit that it declares, or 0."""
        from ezdxf import recover
        from ezdxf.filemanagement import readfile

        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE - self.size + 1)
        self.size += len(data)
        if self.size > _LARGEST_FILE:
            raise InputError("it is over the limit of 256 MB. Save only the part that is needed.")
        self.entities += _entities_in(data)
        if self.entities > _MOST_ENTITIES:
            raise InputError(
                f"it is over the limit of {_MOST_ENTITIES:,} entities. Save a part of it."
            )
        logging.getLogger("ezdxf").setLevel(logging.CRITICAL)  # it quotes the file to the terminal
        try:
            document = readfile(path)
        except MemoryError:
            raise
        except Exception:  # recovery takes twice as long, and cannot read a binary file
            document, audit = recover.read(io.BytesIO(data))
            if audit.has_errors or audit.has_fixes or b"EOF" not in data[-1000:]:
                damage = f"{one_line(path.name)} is damaged, so some of it may be missing."
                self.doubts.append(Doubt(f"{damage} Audit it in a CAD program, and save it again."))
        self.names.append(one_line(path.name))
        # ezdxf fills in a header for a file that has none.
        return document, document.header.get("$INSUNITS", 0) if b"$INSUNITS" in data else 0

    def find(self, reference: str, beside: Path) -> Path | None:
        """At its own path, or else by its name alone, but never outside the drawing's folder.

        CAD writes paths as Windows does, and names the DWG from which a DXF was exported.
        """
        given = PureWindowsPath(reference)
        for parts in (given.parts, given.parts[-1:]) if given.name else ():
            path = beside
            for part in (*parts[:-1], f"{given.stem}.dxf"):
                if self._holds(path) and path.is_dir() and not os.path.lexists(path / part):
                    spellings = (each.name for each in path.iterdir())
                    part = next((each for each in spellings if each.lower() == part.lower()), part)
                path /= part
            if self._holds(path) and path.is_file():
                return path.resolve()
        return None

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.folder)


def read_dxf(path: Path, unit: str | None, assumed: str | None, shown: str | None) -> Drawing:
    """`unit` overrides the file's own, and `assumed` stands in where it has none.

    The layer `shown` is read even if it is off.
    """
    files = _Files(path.resolve().parent, not unit)
    try:
        reader = _Reader(files, (path,), {_key(shown or "")})
        name, how = _unit_of(reader.unit_code, unit, assumed)
        with np.errstate(all="ignore"):  # what is not finite is refused at the end
            contents = reader.model(_TOLERANCE / LENGTHS[name])
            features = _features(contents.strokes, LENGTHS[name])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except MemoryError:
        raise
    except Exception as error:  # ezdxf meets damage with errors of every kind
        raise InputError(
            f"{path} is damaged, or is not a DXF file: "
            f"{quoted(str(error).strip() or type(error).__name__)}. "
            "Audit it in a CAD program, and save it again."
        ) from None
    read = tally(Counter(each.kind for each in contents.strokes)) or "nothing"
    coordinates = Coordinates(name, LENGTHS[name])
    notes = [f"Read {read} from {listed(files.names)}, in {_spelled(coordinates)}{how}."]
    if contents.left_out:
        notes.append(f"Left out {tally(contents.left_out)}.")
    if not (unit or assumed or reader.unit_code):
        guess = f"{one_line(path.name)} names no unit, and metres are only a guess."
        files.doubts.append(Doubt(f"{guess} Give the unit that it was drawn in with --unit."))
    span = None
    if features and not unit:
        low, high = shapely.total_bounds([each.shape for each in features]).reshape(2, 2)
        span = float((high - low).max())
    source = Source(path.name, (*notes,), (*dict.fromkeys(files.doubts),), span)
    labels = tuple(_labels(contents.texts, LENGTHS[name]))
    return Drawing(features, coordinates, source, contents.unread, labels)


def _spelled(coordinates: Coordinates) -> str:
    """Both as people say it and as --unit takes it."""
    unit, name = coordinates.unit, coordinates.unit_name
    return name if name == unit else f"{name} ({unit})"


def _entities_in(file: bytes) -> int:
    """Without the minute that ezdxf would take to read them. Each names its class or its layer."""
    return max(file.count(b"AcDbEntity"), file.count(b"\n  8\n") + file.count(b"\n  8\r"))


def _unit_of(code: int, given: str | None, assumed: str | None) -> tuple[str, str]:
    """The unit's name, and how it was found."""
    if given:
        return given, " as asked"
    if not code:
        return (assumed, " as its site is") if assumed else ("m", ", which is a guess")
    if code not in UNIT_CODES:
        raise InputError(f"its unit, number {quoted(code)}, is not known here. Give --unit.")
    return UNIT_CODES[code], " as it declares"


@lru_cache(maxsize=4096)
def _decoded(name: str) -> str:
    """Files older than 2007 spell out each letter that their code page lacks."""
    from ezdxf.lldxf.encoding import decode_dxf_unicode

    return decode_dxf_unicode(name)


def _key(name: str) -> str:
    """A layer or a block may be spelled in any letter case."""
    return _decoded(name).lower()


class _Reader:
    """Of one file: the last of `chain`, in which each refers to the next."""

    def __init__(self, files: _Files, chain: tuple[Path, ...], shown: set[str]) -> None:
        self._files, self._chain = files, chain
        self._document, self.unit_code = files.open(chain[-1])
        layers = {_key(each.dxf.name): each for each in self._document.layers}
        self._frozen = {key for key, each in layers.items() if each.is_frozen()} - shown
        self._hidden = self._frozen | {key for key, each in layers.items() if each.is_off()} - shown
        self._shown = shown | layers.keys() - self._hidden
        self._spelling = {key: _decoded(each.dxf.name) for key, each in layers.items()}
        self._sizes: dict[str, int] = {}
        self._blocks: dict[tuple[str, int], _Contents] = {}
        self._references: dict[str, _Reader | None] = {}

    def model(self, tolerance: float) -> _Contents:
        self.size(())
        contents = self._read(self._document.modelspace(), tolerance)
        strokes, contents.strokes = contents.strokes, []
        for stroke in strokes:
            if (key := _key(stroke.layer)) in self._hidden:
                contents.left_out[_HIDDEN] += 1
            else:
                layer = self._spelling.setdefault(key, stroke.layer)
                contents.strokes.append(
                    stroke if layer == stroke.layer else stroke._replace(layer=layer)
                )
        contents.texts = [each for each in contents.texts if _key(each.layer) not in self._hidden]
        # What a block holds may be on other layers than the one that it is placed on.
        for each in [each for each in contents.unread if not each.block]:
            if _key(each.layer) in self._hidden:
                contents.left_out[_HIDDEN] += contents.unread.pop(each)
        return contents

    def size(self, within: tuple[str, ...]) -> int:
        """Its entities once blocks are expanded, found without expanding any."""
        return self._count(self._document.modelspace(), within)

    def as_block(self, name: str, tolerance: float) -> _Contents:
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
            if (name := f"{len(self._chain)} {_key(insert.dxf.name)}") in within:
                raise InputError(f"block {quoted(insert.dxf.name)} contains itself. Mend it.")
            if len(within) >= _DEEPEST:
                raise InputError(f"blocks are nested past the limit of {_DEEPEST}. Explode some.")
            if name not in self._sizes:
                self._sizes[name] = self._count(insert.block() or (), (*within, name))
                if other := self._reference(insert.block()):
                    self._sizes[name] += other.size((*within, name))
            total += math.prod(_grid_of(insert)) * (self._sizes[name] + 1) - 1
        if total > _MOST_ENTITIES:
            raise InputError(
                f"it expands to over the limit of {_MOST_ENTITIES:,} entities. Freeze the layers "
                "that are not needed."
            )
        return total

    def _is_frozen(self, insert: Any, is_nested: bool) -> bool:
        """Freezing hides all of a block. Turning its layer off hides only what takes that layer."""
        layer = _key(insert.dxf.layer)
        return layer in self._frozen and not (is_nested and layer == "0")

    def _is_reference(self, block: Any) -> bool:
        """An overlay shows only in the drawing that has it, and not in one that refers to that."""
        flags = 0 if block is None else block.block.dxf.flags
        return len(self._chain) == 1 if flags & _OVERLAY else bool(flags & _REFERENCE)

    def _reference(self, block: Any) -> "_Reader | None":
        """The drawing that a block stands for, if it stands for one that can be opened."""
        if not self._is_reference(block):
            return None
        if (name := _key(block.name)) not in self._references:
            self._references[name] = None
            # The host's own layers say which of a reference's it shows.
            shown = {each.partition("|")[2] for each in self._shown if each.startswith(f"{name}|")}
            try:
                beside = self._chain[-1].resolve().parent
                path = self._files.find(_decoded(block.block.dxf.xref_path), beside)
                if path and any(map(path.samefile, self._chain)):
                    raise InputError(f"its references lead back to {path.name}. Detach one.")
                if path:
                    self._references[name] = _Reader(self._files, (*self._chain, path), shown)
            except (InputError, MemoryError):
                raise
            except Exception:
                pass
        return self._references[name]

    def _read(self, entities: Iterable[Any], tolerance: float, nested: bool = False) -> _Contents:
        contents = _Contents()
        for entity in entities:
            if (kind := entity.dxftype()) in _ANNOTATION:
                contents.left_out[kind] += 1
                if kind in ("TEXT", "MTEXT") and len(contents.texts) < _MOST_TEXTS:
                    contents.texts += _texts_of(entity)
                continue
            is_unknown = hasattr(entity, "graphic_properties")  # ezdxf keeps only its tags
            style = entity.graphic_properties() if is_unknown else entity.dxf
            layer = _decoded(style.get("layer", "0"))
            if style.get("invisible"):
                contents.left_out["invisible"] += 1
            elif kind == "INSERT":
                self._place(entity, tolerance, contents, nested)
            elif layer != "0" and layer.lower() in self._hidden:
                contents.left_out[_HIDDEN] += 1
            elif kind not in TRACERS and kind != "MLINE":
                contents.unread[Unread(kind, layer)] += 1
            else:
                for part in entity.virtual_entities() if kind == "MLINE" else (entity,):
                    trace = TRACERS[part.dxftype()](part, tolerance)
                    if size := sum(map(len, trace.arrays)):
                        contents.grow(size)
                        way = _way_of(entity)
                        contents.strokes.append(
                            _Stroke(kind, entity.dxf.handle, layer, trace, (), *way)
                        )
                    elif kind == "MESH" or getattr(entity, "is_poly_face_mesh", False):
                        contents.unread[Unread(kind, layer)] += 1
                    else:
                        contents.left_out[f"empty {kind}"] += 1
        return contents

    def _place(self, insert: Any, tolerance: float, contents: _Contents, nested: bool) -> None:
        if self._is_frozen(insert, nested):
            contents.left_out[_HIDDEN] += 1
            return
        block, dxf = insert.block(), insert.dxf
        name, host = _decoded(dxf.name), _decoded(dxf.layer)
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
            contents.unread[each._replace(layer=host) if each.layer == "0" else each] += (
                copies * count
            )
        matrix = np.array(list(insert.matrix44())).reshape(4, 4)[:, :3]
        place, clip = f"in {name} #{dxf.handle}", _clip_of(insert)
        for shift in _offsets(insert) + matrix[3]:
            for kind, handle, layer, trace, clips, is_dashed, axle in inner.strokes:
                handle, layer = (
                    f"{handle.partition(' ')[0]} {place}",
                    host if layer == "0" else layer,
                )
                stroke = _Stroke(kind, handle, layer, trace, clips + clip, is_dashed, axle)
                contents.strokes.append(_moved(stroke, matrix[:3], shift))
            for text in inner.texts if len(contents.texts) < _MOST_TEXTS and not clip else ():
                placed = text.moved(matrix[:3], shift)
                contents.texts.append(placed._replace(layer=host) if text.layer == "0" else placed)
        for attribute in insert.attribs if len(contents.texts) < _MOST_TEXTS else ():
            contents.texts += [] if attribute.is_invisible else _texts_of(attribute)

    def _block(self, block: Any, name: str, tolerance: float) -> _Contents:
        if other := self._reference(block):
            return other.as_block(name, tolerance)
        contents = self._read(block or (), tolerance, nested=True)
        if block is None:
            contents.unread[Unread("INSERT", "0", name)] += 1
        elif self._is_reference(block):
            file = PureWindowsPath(_decoded(block.block.dxf.xref_path)).stem or name
            contents.unread[Unread("INSERT", "0", name, f"{file}.dxf")] += 1
        elif block.block.dxf.flags & _OVERLAY:
            contents.left_out["overlaid on a reference"] += 1
        return contents

    def _check_scale(self, name: str, scale: float, code: int) -> None:
        """CAD puts the ratio of two drawings' units into the scale at which it places one."""
        own, theirs = UNIT_CODES.get(self.unit_code), UNIT_CODES.get(code)
        if not (self._files.trusts_units and own and theirs and own != theirs):
            return
        if not math.isclose(scale, LENGTHS[theirs] / LENGTHS[own], rel_tol=0.01):
            self._files.doubts.append(
                Doubt(
                    f"The reference {one_line(name)} is in {theirs}, but is placed at a scale of "
                    f"{scale:g} in a drawing in {own}. If that is right, give --unit {own}."
                )
            )


def _way_of(entity: Any) -> tuple[bool, str]:
    """Whether it is dashed, and any axle that it names."""
    tags = entity.get_xdata(APPLICATION) if entity.xdata and entity.has_xdata(APPLICATION) else ()
    return bool(_DASHED.search(entity.dxf.linetype)), str(tags[0].value) if tags else ""


def _texts_of(entity: Any) -> list[_Text]:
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
    layer, align = _decoded(dxf.layer), ("left", "center", "right")[column]
    return [
        _Text(_decoded(line[:200]), layer, place + np.outer([-depth, 1 - depth], up), align)
        for line, depth in zip(lines, drop + _LINE_PITCH * np.arange(len(lines)), strict=True)
        if line.strip()
    ]


def _labels(texts: list[_Text], metres: float) -> Iterator[Label]:
    for text, _, ends, align in texts:
        if (np.abs(ends) * metres <= FARTHEST).all():
            place, top = (metres * ends[:, :2] @ (1, 1j)).tolist()
            yield Label(text, place, top - place, align)


def _clip_of(insert: Any) -> tuple[tuple[Array, bool], ...]:
    """A block's clipping boundary in its own coordinates, if it has one that is in use."""
    from ezdxf.xclip import XClip

    if not (insert.has_extension_dict and (clip := XClip(insert)).is_clipping_enabled):
        return ()
    path = clip.get_block_clipping_path()
    ring = np.array([(x, y, 0.0) for x, y in path.inner_polygon()])
    return ((ring, path.is_inverted_clip),) if len(ring) > 2 else ()


def _moved(stroke: _Stroke, linear: Array, shift: Array) -> _Stroke:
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


def _features(strokes: list[_Stroke], metres: float) -> list[Feature]:
    """In plan, and in metres. The lines are made in one call, as there may be a million."""
    runs = [each.trace.line for each in strokes if each.trace.line is not None]
    rings = [ring for each in strokes for ring in (*each.trace.rings, *each.trace.faces)]
    points = np.concatenate([np.empty((0, 3)), *runs, *rings])[:, :2] * metres
    if not (np.abs(points) <= FARTHEST).all():
        raise InputError(
            f"a point is not a number, or is past the limit of {FARTHEST / 1000:,.0f} km from the "
            "origin. Remove it, or give the right --unit."
        )
    owners = np.repeat(np.arange(len(runs)), [len(each) for each in runs])
    lines = iter(mended(shapely.linestrings(points[: len(owners)], indices=owners)) if runs else ())
    features = []
    for kind, handle, layer, trace, clips, is_dashed, axle in strokes:
        shape = course = None if trace.line is None else next(lines)
        if trace.rings:
            shape = solid_within(ring[:, :2] * metres for ring in trace.rings)
            if course is not None and not shapely.covers(shape, course):  # it has thin stretches
                shape = shapely.union(shape, course)
        elif trace.faces:
            shape = shapely.union_all(_footprints(trace.faces, metres))
        for ring, hides in clips:
            cut = shapely.difference if hides else shapely.intersection
            shape = cut(shape, solid_within([ring[:, :2] * metres]))
        if (clips or trace.rings) and shapely.is_empty(shape):
            continue
        assert shape is not None
        name = f"{layer} {kind.lower()} #{handle}".removeprefix("0 " if layer == "0" else "")
        is_directed = kind not in _ANTICLOCKWISE
        features.append(
            Feature(name, layer, shape, course, is_directed, axle=axle, is_dashed=is_dashed)
        )
    return features


def _footprints(faces: Sequence[Array], metres: float) -> Array:
    """The ground under each face, which is a line under one that stands upright."""
    closed = [face[np.arange(max(len(face), 3)) % len(face), :2] for face in faces]
    owners = np.repeat(np.arange(len(closed)), list(map(len, closed)))
    rings = shapely.linearrings(np.concatenate(closed) * metres, indices=owners)
    return np.asarray(mended(shapely.polygons(rings)))
