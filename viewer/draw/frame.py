"""A picture with its camera, its neighbouring layers joined and its readouts laid out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import readouts
from viewer.draw.buffers import Snapshot
from viewer.draw.camera import Camera
from viewer.draw.layers import Label, Layer, Particles, Rods, Shapes
from viewer.draw.palette import Colour
from viewer.draw.picture import Picture, contents_of
from viewer.draw.precision import piles_up_faintly

_MOST_SORTED = 64  # calls of translucent rods that stay apart, to be drawn from back to front


@dataclass(frozen=True, eq=False)
class Frame:
    camera: Camera
    background: Colour | None  # None draws over what is there
    layers: tuple[Layer, ...]
    labels: tuple[Label, ...]
    readouts: "Frame | None"  # notes, the banner and cards, placed on the screen
    is_faint: bool  # whether eight bits a channel would lose its faint shapes
    in_use: Mapping[str, Any]  # the values of settings that are on auto
    contest: str | None
    has_notes: bool = False
    snapshot: Snapshot = field(default_factory=Snapshot)
    handles: tuple[tuple[Array, Array], ...] = ()  # centres and radii, of what the user may drag

    def has_handle_at(self, pixel: tuple[float, float]) -> bool:
        place = self.camera.to_world(pixel)
        for centres, radii in self.handles:
            if centres.shape[1] == 3:
                centres, magnified = self.camera.projection.place(centres)
                radii = radii * magnified
            if (np.hypot(*(centres - place).T) <= radii).any():
                return True
        return False


def freeze(picture: Picture, camera: Camera, headroom: float = 0.0) -> Frame:
    """The window's title takes `headroom` points at the top left."""
    contents, laid_out = contents_of(picture), None
    if contents.notes or contents.cards or contents.banner:
        on_screen = Camera.on_screen(camera.viewport, camera.scale)
        screen = on_screen.blank_picture()
        readouts.lay_out(contents, screen, headroom)
        laid_out = overlay(screen, on_screen)
    frame = overlay(picture, camera)
    return replace(
        frame,
        background=contents.background,
        readouts=laid_out,
        is_faint=piles_up_faintly(frame.layers, camera),
        has_notes=bool(contents.notes),
        handles=tuple(contents.handles),
    )


def overlay(picture: Picture, camera: Camera) -> Frame:
    """A picture's shapes and text alone, to draw over another frame."""
    contents = contents_of(picture)
    layers, labels = tuple(_joined(contents.layers, camera)), tuple(contents.labels)
    return Frame(camera, None, layers, labels, None, False, contents.in_use, contents.contest)


def _joined(layers: Sequence[Layer], camera: Camera) -> Iterator[Layer]:
    """Neighbours that can be drawn as one become one layer."""
    are_sorted = (
        sum(isinstance(each, Rods) and not each.is_opaque for each in layers) <= _MOST_SORTED
    )

    def kinship(layer: Layer) -> object:
        match layer:
            case Particles():
                return layer.look, layer.method, layer.has_depth and bool(camera.orbit)
            case Shapes():
                return layer.origin
            case Rods() if layer.is_opaque or not are_sorted:
                return layer.origin, layer.is_opaque
        return layer

    for _, neighbours in groupby(layers, kinship):
        group: list[Any] = list(neighbours)
        first = group[0]
        if isinstance(first, Particles):
            clouds = tuple(cloud for each in group for cloud in each.clouds)
            yield replace(first, clouds=clouds, has_depth=first.has_depth and bool(camera.orbit))
        elif isinstance(first, Shapes | Rods):
            # Joined as plain floats: NumPy compares every field's type when it joins records.
            numbers = np.concatenate([each.rows.view("f4") for each in group])
            rows = numbers.view(first.rows.dtype)
            if not (finite := np.isfinite(numbers)).all():
                rows = rows[finite.reshape(len(rows), -1).all(axis=1)]
            if len(rows):
                yield replace(first, rows=rows)
        else:
            yield from group
