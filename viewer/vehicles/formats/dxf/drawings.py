"""A DXF file as features in plan and in metres, with what there is to say of its reading."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.formats.dxf.blocks import Reader, Stroke
from viewer.vehicles.formats.dxf.curves import solid_within
from viewer.vehicles.formats.dxf.documents import UNIT_CODES, Documents, key_of
from viewer.vehicles.formats.dxf.texts import labels_of
from viewer.vehicles.formats.features import Drawing, Feature, tally
from viewer.vehicles.formats.fields import FARTHEST, LENGTHS
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.sites import Source, listed, mended, one_line
from viewer.vehicles.model.verdicts import Doubt

_TOLERANCE = 0.001  # metres by which a chord may miss its curve
_ANTICLOCKWISE = {"ARC", "CIRCLE", "ELLIPSE"}


def read_dxf(path: Path, unit: str | None, assumed: str | None, shown: str | None) -> Drawing:
    """`unit` overrides the file's own, and `assumed` stands in where it has none.

    The layer `shown` is read even if it is off.
    """
    documents = Documents(path.resolve().parent, not unit)
    try:
        reader = Reader(documents, (path,), {key_of(shown or "")})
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
    notes = [f"Read {read} from {listed(documents.names)}, in {_spelled(coordinates)}{how}."]
    if contents.left_out:
        notes.append(f"Left out {tally(contents.left_out)}.")
    if not (unit or assumed or reader.unit_code):
        guess = f"{one_line(path.name)} names no unit, and metres are only a guess."
        documents.doubts.append(Doubt(f"{guess} Give the unit that it was drawn in with --unit."))
    span = None
    if features and not unit:
        low, high = shapely.total_bounds([each.shape for each in features]).reshape(2, 2)
        span = float((high - low).max())
    source = Source(path.name, (*notes,), (*dict.fromkeys(documents.doubts),), span)
    labels = tuple(labels_of(contents.texts, LENGTHS[name]))
    return Drawing(features, coordinates, source, contents.unread, labels)


def _spelled(coordinates: Coordinates) -> str:
    """Both as people say it and as --unit takes it."""
    unit, name = coordinates.unit, coordinates.unit_name
    return name if name == unit else f"{name} ({unit})"


def _unit_of(code: int, given: str | None, assumed: str | None) -> tuple[str, str]:
    """The unit's name, and how it was found."""
    if given:
        return given, " as asked"
    if not code:
        return (assumed, " as its site is") if assumed else ("m", ", which is a guess")
    if code not in UNIT_CODES:
        raise InputError(f"its unit, number {quoted(code)}, is not known here. Give --unit.")
    return UNIT_CODES[code], " as it declares"


def _features(strokes: list[Stroke], metres: float) -> list[Feature]:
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
        name = f"{kind.lower()} #{handle}" if layer == "0" else f"{layer} {kind.lower()} #{handle}"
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
