"""What each kind of unit looks like from above. Sizes are shares of the unit's own dimensions."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.palette import Colour, faded, mix
from viewer.scenes.vehicles.parts import Body, Parts, Role

_INSET = 0.9  # bodies are this share of the width, which leaves the tyres in sight


def _shade(colour: ArrayLike, share: float) -> Array:
    return mix(colour, palette.NIGHT, share)


def _tint(colour: ArrayLike, share: float) -> Array:
    return mix(colour, palette.PANEL, share)


def _headlamps(parts: Parts, front: float, width: float) -> None:
    parts.pair(
        front - 0.09 * width, front - 0.02 * width, 0.17 * width, palette.HEADLAMP, width / 4
    )


def _cabin(parts: Parts, cabin: Body, roof: tuple[float, float], colour: ArrayLike) -> None:
    """Glass all round, under a roof that covers the given span of it."""
    rear, front, width = cabin.rear, cabin.front, cabin.width
    parts.box(rear, front, width, palette.GLASS, corner=0.55, gloss=1)
    glint = faded(palette.SNOW, 0.3)
    screen = Body(cabin.at(roof[1]), front, width)
    parts.box(screen.at(0.3), screen.at(0.7), 0.5 * width, glint, corner=1, softness=0.06 * width)
    parts.box(cabin.at(roof[0]), cabin.at(roof[1]), 0.8 * width, colour, corner=0.3, gloss=0.45)


def _car(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    width = _INSET * body.width
    parts.box(body.rear, body.at(0.6), width, paint, corner=0.45, gloss=0.8)
    parts.box(body.at(0.3), body.front, width, paint, corner=0.7, gloss=0.8)
    crease = faded(_shade(paint, 0.6), 0.3)
    parts.pair(body.at(0.77), body.at(0.93), 0.02 * width, crease, 0.2 * width)
    _cabin(parts, Body(body.at(0.1), body.at(0.73), 0.84 * width), (0.17, 0.72), _tint(paint, 0.12))
    parts.box(body.at(0.38), body.at(0.5), 0.42 * width, faded(palette.GLASS, 0.85), corner=0.25)
    _headlamps(parts, body.front - 0.02 * width, width)


def _digger(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    width = body.width
    hull = Body(body.rear, body.at(0.8), 0.84 * width)
    bucket = Body(body.at(0.87), body.front, width)
    parts.pair(
        hull.at(0.6), bucket.at(0.3), 0.07 * width, palette.STEEL, 0.2 * width, role=Role.BUCKET
    )
    parts.box(hull.at(0.5), hull.front, 0.56 * width, _shade(paint, 0.12), corner=0.4, gloss=0.8)
    parts.box(hull.rear, hull.at(0.74), hull.width, paint, corner=0.35, gloss=0.8)
    for share in (0.07, 0.12, 0.17, 0.22):
        parts.box(
            hull.at(share), hull.at(share + 0.02), 0.46 * width, _shade(paint, 0.62), corner=1
        )
    _cabin(parts, Body(hull.at(0.3), hull.at(0.72), 0.72 * width), (0.1, 0.7), palette.PANEL)
    parts.rod(hull.at(0.42), hull.at(0.42), 0.06 * width, paint, gloss=1)
    _headlamps(parts, hull.front, 0.62 * width)
    for aside in np.linspace(-0.42, 0.42, 5) * width:
        tooth = (bucket.at(0.6), bucket.front, 0.11 * width, palette.PANEL)
        parts.box(*tooth, aside=aside, front_width=0.04 * width, role=Role.BUCKET)
    for rear, front, share, colour, role in (
        (0.0, 0.76, 1.0, _tint(palette.STEEL, 0.35), Role.BUCKET),
        (0.16, 0.64, 0.9, palette.CHASSIS, Role.BUCKET),
        (0.1, 0.72, 0.8, palette.TIMBER, Role.LOAD),
    ):
        parts.box(bucket.at(rear), bucket.at(front), share * width, colour, gloss=0.6, role=role)


def _tug(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    width = _INSET * body.width
    parts.box(body.rear, body.front, width, paint, corner=0.4, gloss=0.7)
    for share in (0.76, 0.81, 0.86):
        parts.box(body.at(share), body.at(share + 0.02), 0.5 * width, _shade(paint, 0.6), corner=1)
    _cabin(parts, Body(body.at(0.12), body.at(0.68), 0.86 * width), (0.1, 0.72), palette.PANEL)
    parts.rod(body.at(0.34), body.at(0.34), 0.08 * width, paint, gloss=1)
    _headlamps(parts, body.front, width)


def _lorry_cab(parts: Parts, cab: Body, paint: Colour) -> None:
    """A long cab has its engine under a bonnet; a short one sits on it."""
    width = _INSET * cab.width
    house = Body(cab.rear, cab.at(0.62) if cab.length > 1.25 * cab.width else cab.front, width)
    parts.box(cab.at(0.3), cab.front, 0.68 * width, _shade(paint, 0.08), corner=0.45, gloss=0.9)
    parts.box(house.rear, house.front, width, paint, corner=0.3, gloss=0.7)
    _cabin(parts, Body(house.at(0.45), house.at(0.95), 0.88 * width), (0, 0.55), paint)
    fairing = (house.at(0.04), house.at(0.66), 0.84 * width, _tint(paint, 0.22))
    parts.box(*fairing, front_width=0.6 * width, corner=0.3, gloss=0.7)
    _headlamps(parts, cab.front, 0.9 * width)


def _truck(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    parts.box(body.rear, body.at(0.9), 0.4 * body.width, palette.CHASSIS)
    _lorry_cab(parts, Body(body.at(0.72), body.front, body.width), paint)
    _box(parts, Body(body.rear, body.at(0.7), body.width), paint)


def _tractor(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    width = body.width
    cab = Body(min(max(0.33 * wheelbase, 0.66 * width), 0.6 * wheelbase), body.front, width)
    parts.box(body.rear, cab.at(0.5), 0.42 * width, palette.CHASSIS)
    parts.box(body.rear, body.rear + 0.06 * width, 0.84 * width, palette.CHASSIS)
    parts.pair(0.3 * width, cab.at(0.3), 0.17 * width, palette.STEEL, 0.33 * width, corner=0.8)
    parts.rod(0, 0, 0.2 * width, palette.STEEL, gloss=0.6)
    _lorry_cab(parts, cab, paint)


def _saloon(parts: Parts, body: Body, paint: Colour) -> Body:
    """A bus's body, with windows down each side and a pod on the roof. Returns the roof."""
    width = 0.95 * body.width
    parts.box(body.rear, body.front, width, paint, corner=0.22, gloss=0.7)
    roof = Body(body.rear + 0.1 * width, body.front - 0.24 * width, 0.74 * width)
    panes = max(round(roof.length / (0.55 * width)), 1)
    for pane in range(panes):
        ends = roof.at((pane + 0.07) / panes), roof.at((pane + 0.93) / panes)
        parts.pair(*ends, 0.075 * width, palette.GLASS, 0.425 * width)
    parts.box(roof.rear, roof.front, roof.width, palette.PANEL, corner=0.15, gloss=0.35)
    pod = _shade(palette.PANEL, 0.22)
    parts.box(roof.at(0.38), roof.at(0.66), 0.52 * width, pod, corner=0.35, gloss=0.8)
    for share in (0.46, 0.58):
        parts.rod(roof.at(share), roof.at(share), 0.12 * width, _shade(palette.PANEL, 0.55))
    for share in (0.14, 0.84):
        parts.box(roof.at(share) - 0.14 * width, roof.at(share) + 0.14 * width, 0.3 * width, pod)
    return roof


def _bus(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    roof, width = _saloon(parts, body, paint), 0.95 * body.width
    screen = (roof.front + 0.02 * width, body.front - 0.07 * width, 0.84 * width, palette.GLASS)
    parts.box(*screen, corner=0.6, gloss=1)
    _headlamps(parts, body.front, 1.15 * width)


def _bus_section(parts: Parts, body: Body, paint: Colour) -> None:
    """The rear of an articulated bus, behind its bellows."""
    width = 0.9 * body.width
    bellows = Body(max(body.front - 0.45 * width, body.at(0.5)), body.front, width)
    _saloon(parts, Body(body.rear, bellows.at(0.15), body.width), paint)
    parts.box(bellows.rear, bellows.front, width, palette.CHASSIS, corner=0.1)
    for share in (0.1, 0.32, 0.54, 0.76):
        parts.box(bellows.at(share), bellows.at(share + 0.11), width, palette.STEEL, corner=1)


def _flat_cab(parts: Parts, cab: Body, paint: ArrayLike, beacon: Colour) -> None:
    width = 0.93 * cab.width
    parts.box(cab.rear, cab.front, width, paint, corner=0.3, gloss=0.7)
    _cabin(parts, Body(cab.at(0.06), cab.at(0.94), 0.9 * width), (0, 0.76), _tint(paint, 0.12))
    parts.box(cab.at(0.55), cab.at(0.65), 0.66 * width, palette.CHASSIS, corner=1)
    parts.pair(cab.at(0.55), cab.at(0.65), 0.24 * width, beacon, 0.21 * width, corner=1)
    _headlamps(parts, cab.front, width)


def _refuse(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    """A ribbed compactor, and behind it the hopper with two bins on its lift."""
    width, green = 0.95 * body.width, mix(palette.LEAVES, palette.GOOD, 0.3)
    parts.box(body.at(0.05), body.at(0.9), 0.4 * body.width, palette.CHASSIS)
    _flat_cab(parts, Body(body.at(0.79), body.front, body.width), paint, palette.HEADLAMP)
    parts.box(body.at(0.25), body.at(0.77), width, green, corner=0.25, gloss=0.7)
    for share in np.linspace(0.32, 0.69, 5):
        parts.box(body.at(share), body.at(share + 0.012), width, _shade(green, 0.4), corner=0)
    hopper = (body.at(0.07), body.at(0.26), 0.86 * width, _shade(green, 0.25))
    parts.box(*hopper, front_width=width, corner=0.15, gloss=0.6)
    parts.box(body.at(0.085), body.at(0.17), 0.7 * width, palette.TYRE, corner=0.2)
    parts.pair(body.at(0.17), body.at(0.3), 0.05 * width, palette.STEEL, 0.3 * width)
    parts.box(body.rear, body.at(0.075), 0.9 * width, palette.CHASSIS, corner=0.1)
    parts.pair(body.at(0.015), body.at(0.07), 0.26 * width, paint, 0.17 * width, corner=0.3)


def _fire(parts: Parts, body: Body, wheelbase: float, paint: Colour) -> None:
    """Red whatever the paint, with a crew cab, and a ladder and hoses on its deck."""
    width, red = 0.95 * body.width, _shade(palette.BRAKE_LAMP, 0.18)
    parts.box(body.at(0.05), body.at(0.9), 0.4 * body.width, palette.CHASSIS)
    _flat_cab(parts, Body(body.at(0.63), body.front, body.width), red, palette.SNOW)
    parts.box(body.rear, body.at(0.615), width, red, corner=0.12, gloss=0.6)
    parts.box(body.at(0.03), body.at(0.59), 0.8 * width, _shade(palette.STEEL, 0.3), corner=0.08)
    for aside in (-0.29, -0.18):
        rear, front = (complex(body.at(share), aside * width) for share in (0.1, 0.52))
        parts.rod(rear, front, 0.04 * width, palette.TIMBER, gloss=0.6)
    rails = (body.at(0.05), body.at(0.74), 0.035 * width, palette.PANEL)
    for share in np.linspace(0.075, 0.71, 12):
        rung = (body.at(share), body.at(share + 0.009), 0.26 * width, palette.PANEL)
        parts.box(*rung, aside=0.14 * width, corner=0)
    for aside in (0.01, 0.27):
        parts.box(*rails, aside=aside * width)


def _box(parts: Parts, body: Body, paint: Colour) -> None:
    width = 0.95 * body.width
    parts.box(body.rear, body.front, width, _shade(palette.PANEL, 0.25), corner=0.1)
    roof = Body(body.rear + 0.04 * width, body.front - 0.04 * width, 0.92 * width)
    parts.box(roof.rear, roof.front, roof.width, palette.PANEL, corner=0.06, gloss=0.25)
    ribs = min(max(2, round(2 * body.length / width)), 12)
    for share in np.arange(1, ribs) / ribs:
        rib = roof.at(share)
        parts.box(rib, rib + 0.018 * width, roof.width, faded(palette.STEEL, 0.3), corner=0)
    parts.pair(roof.at(0.03), roof.at(0.97), 0.05 * width, paint, 0.37 * width)


def _caravan(parts: Parts, body: Body, paint: Colour) -> None:
    width = 0.95 * body.width
    parts.box(body.rear, body.at(0.7), width, palette.PANEL, corner=0.25, gloss=0.5)
    parts.box(body.at(0.3), body.front, width, palette.PANEL, corner=0.6, gloss=0.5)
    parts.pair(body.at(0.05), body.at(0.82), 0.035 * width, paint, 0.41 * width)
    parts.box(body.at(0.87), body.at(0.955), 0.62 * width, palette.GLASS, corner=0.6, gloss=1)
    for rear, front, share in ((0.56, 0.74, 0.4), (0.13, 0.22, 0.22)):
        frame = 0.025 * width
        around = (body.at(rear) - frame, body.at(front) + frame, share * width + 2 * frame)
        parts.box(*around, _shade(palette.PANEL, 0.25), corner=0.3)
        parts.box(body.at(rear), body.at(front), share * width, palette.GLASS, corner=0.25, gloss=1)
    parts.box(body.at(0.32), body.at(0.46), 0.3 * width, _shade(palette.PANEL, 0.15), gloss=0.8)


def _boat(parts: Parts, body: Body, paint: Colour) -> None:
    width = 0.84 * body.width
    parts.box(body.rear, body.rear + 0.07 * width, 0.94 * body.width, palette.STEEL)
    for inset, colour in ((0.0, palette.PANEL), (0.08 * width, palette.TIMBER)):
        hull = Body(body.at(0.08) + inset, body.front - 2.5 * inset, width - 2 * inset)
        parts.box(hull.rear, hull.at(0.56), hull.width, colour, corner=0.15)
        # Three tapers, each steeper than the last, make the curve of the bow.
        for rear, front, wide, narrow in (
            (0.54, 0.74, 1, 0.84),
            (0.73, 0.89, 0.85, 0.5),
            (0.88, 1, 0.52, 0.05),
        ):
            plank = (hull.at(rear), hull.at(front), wide * hull.width, colour)
            parts.box(*plank, front_width=narrow * hull.width, corner=0.02)
    parts.box(
        body.at(0.14), body.at(0.56), 0.68 * width, _shade(palette.CARGO[0], 0.55), corner=0.25
    )
    parts.box(body.at(0.15), body.at(0.23), 0.6 * width, palette.PANEL, corner=0.3, gloss=0.4)
    parts.pair(body.at(0.38), body.at(0.47), 0.24 * width, palette.PANEL, 0.17 * width)
    screen = (body.at(0.54), body.at(0.62), 0.76 * width, palette.GLASS)
    parts.box(*screen, front_width=0.6 * width, corner=0.4, gloss=1)
    parts.box(body.rear, body.at(0.13), 0.22 * width, palette.CHASSIS, corner=0.8, gloss=1)


def _tray(parts: Parts, body: Body, colour: ArrayLike) -> Body:
    """An open body. Returns its floor."""
    width = 0.86 * body.width
    wall = min(0.07 * width, body.length / 4)
    floor = Body(body.rear + wall, body.front - wall, width - 2 * wall)
    parts.box(body.rear, body.front, width, colour, corner=0.2, gloss=0.5)
    parts.box(floor.rear, floor.front, floor.width, _shade(palette.CHASSIS, 0.35), corner=0.12)
    return floor


def _cart(parts: Parts, body: Body, paint: Colour) -> None:
    """Logs, drums or crates, by its place in the train."""
    floor = _tray(parts, body, paint)
    cargo = palette.CARGO[parts.unit // 3 % len(palette.CARGO)]
    if parts.unit % 3 == 1:
        for index, aside in enumerate(np.linspace(-0.36, 0.36, 4) * floor.width):
            ends = floor.at(0.04 + 0.04 * (index % 2)), floor.at(0.96 - 0.03 * (index % 3))
            parts.box(*ends, 0.22 * floor.width, palette.TIMBER, aside=aside, corner=0.4, gloss=1)
    elif parts.unit % 3 == 2:
        radius = min(0.22 * floor.width, 0.15 * floor.length)
        for share in (0.18, 0.5, 0.82):
            for aside in (0.24, -0.24):
                centre = complex(floor.at(share), aside * floor.width)
                parts.rod(centre, centre, radius, cargo, gloss=0.8)
                parts.rod(centre, centre, 0.62 * radius, _shade(cargo, 0.25))
    else:
        parts.box(floor.at(0.05), floor.at(0.55), 0.86 * floor.width, cargo, gloss=0.5)
        parts.box(floor.at(0.27), floor.at(0.33), 0.86 * floor.width, _shade(cargo, 0.4), corner=0)
        crate = (floor.at(0.61), floor.at(0.95), 0.4 * floor.width)
        parts.pair(*crate, _tint(palette.TIMBER, 0.25), 0.23 * floor.width, corner=0.15)


def _baggage(parts: Parts, body: Body, paint: Colour) -> None:
    floor = _tray(parts, body, _tint(palette.STEEL, 0.4))
    for place in range(6):
        odd = (5 * place + 3 * parts.unit) % 7  # varies the cases without any randomness
        rear = 0.03 + 0.32 * (place // 2)
        parts.box(
            floor.at(rear),
            floor.at(rear + 0.24 + 0.01 * odd),
            (0.44 - 0.04 * (odd % 3)) * floor.width,
            palette.CARGO[odd % len(palette.CARGO)],
            aside=(0.48 * (place % 2) - 0.24) * floor.width,
            corner=0.35,
            gloss=0.6,
        )


def _dolly(parts: Parts, body: Body, paint: Colour) -> None:
    parts.box(body.rear, body.front, 0.5 * body.width, palette.CHASSIS)
    parts.rod(0, 0, min(0.2 * body.width, body.length / 2), palette.STEEL, gloss=0.6)


TOWING: dict[str, Callable[[Parts, Body, float, Colour], None]] = {
    "car": _car,
    "digger": _digger,
    "tug": _tug,
    "truck": _truck,
    "tractor": _tractor,
    "bus": _bus,
    "refuse": _refuse,
    "fire": _fire,
}
TOWED: dict[str, Callable[[Parts, Body, Colour], None]] = {
    "box": _box,
    "caravan": _caravan,
    "boat": _boat,
    "cart": _cart,
    "baggage": _baggage,
    "dolly": _dolly,
    "bus": _bus_section,
}
