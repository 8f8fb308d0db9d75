"""A rig's model: the running gear that all units share, under the bodywork of each one's look."""

from functools import lru_cache

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.palette import Colour, faded, mix
from viewer.scenes.vehicles.bodywork import TOWED, TOWING
from viewer.scenes.vehicles.parts import Body, Parts, Role, Tier
from viewer.vehicles.model.outlines import BAR_WIDTH, DRAWBAR_SPREAD, outline_of
from viewer.vehicles.model.rig import Rig, Trailer

_OPEN_LOOKS = {"dolly": 0.5, "boat": 0.7}  # the share of their width that casts a shadow
_DIPPED_BEAM = faded(mix(palette.HEADLAMP, palette.VEHICLES, 0.55), 0.075)


@lru_cache(maxsize=64)
def model_of(rig: Rig, paint: Colour = palette.VEHICLES) -> Array:
    """The parts of a rig, in the order of painting. None reaches outside its outline at rest."""
    parts = Parts()
    outline = outline_of(rig)
    bodies = [
        Body(corners[1, 0], corners[0, 0], width)
        for corners, width in zip(outline.corners, outline.widths, strict=False)
    ]
    for unit, body in enumerate(bodies):
        parts.unit = unit
        trailer = rig.trailers[unit - 1] if unit else None
        look = trailer.look if trailer else rig.look
        is_last = unit == len(rig.trailers)

        parts.tier = Tier.GROUND
        _shadow(parts, body, _OPEN_LOOKS.get(look, 1.0))
        if not unit:
            _beam(parts, body.front, 1, body.width, _DIPPED_BEAM, Role.HEADLAMP)
        if is_last:
            _beam(parts, body.rear, -0.45, body.width, faded(palette.TEXT, 0.12), Role.REVERSE)

        parts.tier = Tier.UNDERSIDE
        _wheels(parts, 0.0, body.width, Role.FIXED)
        if trailer:
            _drawbar(parts, body, trailer)
        else:
            _wheels(parts, rig.wheelbase, body.width, Role.STEERED)
        if not is_last:
            _tow_bar(parts, body, rig.trailers[unit].hitch)

        parts.tier = Tier.BODY
        if trailer:
            TOWED.get(look, TOWED["box"])(parts, body, paint)
        else:
            TOWING.get(look, TOWING["car"])(parts, body, rig.wheelbase, paint)
        if look != "dolly":
            _tail_lamps(parts, body)
    return parts.parts()


def _shadow(parts: Parts, body: Body, share: float) -> None:
    width = share * body.width
    style = {"corner": 0.4, "softness": 0.22 * width}
    parts.box(body.rear, body.front, width, palette.SHADOW, role=Role.SHADOW, **style)


def _beam(
    parts: Parts, start: float, throw: float, width: float, colour: Array, role: Role
) -> None:
    """A pool of light on the ground, as two that overlap so that it fades with distance."""
    for share in (1.0, 0.55):
        far = start + 2.6 * width * throw * share
        near_width, far_width = 0.7 * width, (0.7 + 0.9 * share * abs(throw)) * width
        (rear, rear_width), (front, front_width) = sorted([(start, near_width), (far, far_width)])
        style = {"front_width": front_width, "corner": 0.9, "softness": 0.45 * width * share}
        parts.box(rear, front, rear_width, colour, role=role, **style)


def _wheels(parts: Parts, axle: float, width: float, role: Role) -> None:
    radius, tread = 0.21 * width, 0.15 * width
    aside = (width - tread) / 2
    parts.box(axle - 0.03 * width, axle + 0.03 * width, 0.9 * width, palette.CHASSIS)
    parts.pair(axle - radius, axle + radius, tread, palette.STEEL, aside, role=role)
    rim = 0.012 * width  # a lit edge, or a tyre would be lost against the asphalt
    inner = radius - rim
    parts.pair(axle - inner, axle + inner, tread - 2 * rim, palette.TYRE, aside, role=role)


def _tow_bar(parts: Parts, body: Body, hitch: float) -> None:
    if -hitch < body.rear:
        parts.box(-hitch, body.at(0.1), BAR_WIDTH * body.width, palette.STEEL)


def _drawbar(parts: Parts, body: Body, trailer: Trailer) -> None:
    if trailer.length <= body.front:
        return
    radius = BAR_WIDTH * body.width / 2
    for side in (1, -1):
        root = complex(body.front, side * (DRAWBAR_SPREAD * body.width / 2 - radius))
        parts.rod(root, trailer.length, 0.8 * radius, palette.STEEL)
        parts.rod(root, complex(0, root.imag), 0.8 * radius, palette.STEEL)
    parts.rod(trailer.length, trailer.length, 1.9 * radius, palette.PANEL, gloss=1)


def _tail_lamps(parts: Parts, body: Body) -> None:
    width, rear = body.width, body.rear
    front = rear + 0.055 * width
    unlit = mix(palette.BRAKE_LAMP, palette.TYRE, 0.35)
    parts.pair(rear, front, 0.17 * width, unlit, 0.3 * width)
    for role, colour, aside in (
        (Role.BRAKE, palette.BRAKE_LAMP, 0.3 * width),
        (Role.REVERSE, palette.HEADLAMP, 0.14 * width),
    ):
        glow = faded(colour, 0.5)
        parts.pair(
            rear - 0.13 * width, front, 0.24 * width, glow, aside, softness=width / 7, role=role
        )
        parts.pair(rear, front, 0.15 * width, mix(colour, palette.HEADLAMP, 0.3), aside, role=role)
