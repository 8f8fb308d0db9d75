"""What explains the motion: the load, the forces, where the rig has been, and the plots."""

import math
from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.base.typeface import text_width
from viewer.base.units import KM_H, MPH
from viewer.draw import palette
from viewer.draw.palette import faded, mix
from viewer.draw.picture import Picture
from viewer.scenes.sway.cargo import Cargo
from viewer.scenes.sway.driver import TOP_SPEED
from viewer.vehicles.dynamics.chassis import CAUTION, GRAVITY, Chassis, units_of
from viewer.vehicles.dynamics.modes import FASTEST, Onset, damping_at, onset_of
from viewer.vehicles.model.outlines import axle_ends, outline_of, to_world
from viewer.vehicles.model.rig import Pose

_PLOTTED = np.arange(0, TOP_SPEED + 1, 3)  # km/h
_ARROW = 5.5  # metres of arrow for a force as great as the weight on the axle
_GHOSTS = slice(-7, -56, -6)  # ticks ago


@lru_cache(maxsize=16)
def outlook_of(chassis: Chassis) -> tuple[Onset | None, Array]:
    """The linear model's critical speed, and its damping at the plotted speeds."""
    return onset_of(chassis), damping_at(chassis, np.maximum(_PLOTTED / KM_H, 0.01))


def draw_wake(picture: Picture, chassis: Chassis, past: Pose, travelled: Array) -> None:
    """The tracks of the last unit's wheels, and where it has lately swung to."""
    width = units_of(chassis.rig)[-1].width
    axles = past.axles[:, -1] + np.outer(travelled - travelled[-1], (1, 0))
    tracks = axle_ends(axles, past.headings[:, -1], 0.85 * width).swapaxes(0, 1)
    fading = np.linspace(0, 1, len(axles) - 1) ** 2
    picture.path(tracks, faded(palette.VEHICLES, 0.1 * fading), width=0.3 / picture.point)
    picture.path(tracks, faded(palette.VEHICLES, 0.55 * fading), width=1.5)
    ghosts = outline_of(chassis.rig).bodies(past[_GHOSTS])[:, -1]
    apart = np.linalg.norm(ghosts - outline_of(chassis.rig).bodies(past[-1])[-1], axis=-1).max(1)
    opacity = np.linspace(0.4, 0.05, len(ghosts)) * np.minimum(apart / 0.4, 1)
    size, angles = (np.ptp(chassis.bodies[-1]), 0.95 * width), past.headings[_GHOSTS, -1]
    colours = faded(palette.SNOW, opacity)
    picture.boxes(ghosts.mean(1), size, colours, angle=angles, corner=0.15 * width, outline=1.25)


def draw_load(picture: Picture, cargo: Cargo, position: float, pose: Pose, *, held: bool) -> None:
    """A crate on a rail. A trailer's roof is cut away to show it."""
    rig, heading, length = cargo.usual.rig, pose.headings[-1], np.ptp(cargo.usual.bodies[-1])
    width = units_of(rig)[-1].width
    side = min(0.4 * width, 0.18 * length)
    places = [(cargo.place(each), 0.0) for each in (-1, 1, position)]
    back, front, crate = to_world(places, pose.axles[-1], heading)
    floor = (math.dist(back, front) + 0.21 * length, 0.64 * width)
    for colour, outline in ((palette.ROOF, 0.0), (palette.STEEL, 2.0)) if rig.trailers else ():
        style = {"angle": heading, "corner": 0.14 * width, "outline": outline}
        picture.boxes((back + front) / 2, floor, colour, **style)
    picture.segments(back, front, 0.06 * side, palette.NIGHT)
    glow = faded(palette.CHAINS, 0.6 if held else 0.25)
    picture.discs(crate, 0.7 * side, glow, softness=0.35 * side)
    picture.boxes(crate, (side, side), palette.CHAINS, angle=heading, corner=0.15 * side, gloss=0.5)
    chevron = side * np.array([(0.14, 0.17), (0.31, 0.0), (0.14, -0.17)])
    chevrons = to_world(np.array([chevron, -chevron]), crate, heading)
    picture.segments(chevrons[:, :-1], chevrons[:, 1:], 0.04 * side, palette.SURFACE)


def draw_weights(picture: Picture, cargo: Cargo, position: float, pose: Pose) -> None:
    """Labels for the load, and for the weight on its trailer's hitch."""
    chassis = cargo.chassis(position)
    width = units_of(chassis.rig)[-1].width
    crate = to_world((cargo.place(position), 0), pose.axles[-1], pose.headings[-1])
    rise = 0.5 * width + 1.3
    _call_out(picture, crate, 0.2 * width, -rise, f"Load {cargo.mass:,.0f} kg", palette.CHAINS)
    if chassis.rig.trailers:
        trailer, weight = chassis.rig.trailers[-1], chassis.hitch_loads[-1] / GRAVITY
        hitch = to_world((trailer.length, 0), pose.axles[-1], pose.headings[-1])
        text = f"Hitch {weight:z,.0f} kg".replace("-", "−")
        colour = palette.TEXT if weight > 0 else palette.DANGER
        _call_out(picture, hitch, 0.15, rise, text, colour)


def draw_brakes(picture: Picture, chassis: Chassis, pose: Pose, heat: float) -> None:
    """A glow at the trailers' wheels, for when they brake and the towing unit does not."""
    if heat > 0.01:
        widths = outline_of(chassis.rig).widths[1:]
        wheels, radii = axle_ends(pose.axles[1:], pose.headings[1:], widths), np.c_[widths] / 4
        picture.discs(wheels, radii, faded(palette.BRAKE_LAMP, 0.8 * heat), softness=0.9 * radii)


def draw_forces(picture: Picture, chassis: Chassis, pose: Pose, forces: Array, grip: float) -> None:
    """An arrow from each axle, which reddens as its grip is used up."""
    units, shares = chassis.axle_units, forces / np.c_[chassis.axle_loads]
    axles = to_world(np.outer(chassis.axle_places, (1, 0)), pose.axles[units], pose.headings[units])
    tips, sizes = axles + _ARROW * shares, np.hypot(*shares.T)
    alarm = np.clip(2 * sizes / grip - np.c_[[0, 1]], 0, 1)
    colours = mix(mix(palette.GOOD, palette.WARNING, alarm[0]), palette.DANGER, alarm[1])
    opacity = np.clip(30 * sizes - 0.4, 0, 1)
    bearings = np.arctan2(shares[:, 1], shares[:, 0])
    barb = np.minimum(11 * picture.point, 0.6 * _ARROW * sizes)
    barbs = (to_world(np.outer(barb, (-0.8, side)), tips, bearings) for side in (0.6, -0.6))
    tails = np.stack([axles, *barbs])
    for points, colour in ((3.4, faded(palette.NIGHT, 0.8)), (1.9, colours)):
        picture.segments(tails, tips, points * picture.point, faded(colour, opacity))
        picture.discs(axles, (points + 2) * picture.point, faded(colour, opacity))


def draw_plots(picture: Picture, chassis: Chassis, angles: Array, speed: float) -> None:
    """`angles` are a tick apart, and end with the present."""
    degrees, seconds = np.degrees(angles[2::3]), np.linspace(-len(angles) / 60, 0, len(angles[::3]))
    reach = 3 * max(math.ceil(np.abs(degrees).max() / 3), 1)
    title = "Hitch angle" if chassis.rig.trailers else "Heading"
    _plot(picture, f"{title}, ° · last {-seconds[0]:.0f} s", seconds, degrees, (-reach, reach))
    damping = 100 * outlook_of(chassis)[1]
    mark = min(KM_H * speed, TOP_SPEED)
    low = min(10 * math.floor(damping.min() / 10), -20)
    _plot(picture, "Damping, % · against km/h", _PLOTTED, damping, (low, 100), mark)


def note_speeds(picture: Picture, name: str, speed: float, onset: Onset | None) -> None:
    picture.note(f"{name} · {KM_H * speed:.0f} km/h · {MPH * speed:.0f} mph", colour=palette.TEXT)
    if onset is None:
        picture.note(f"No critical speed up to {KM_H * FASTEST:.0f} km/h", colour=palette.GOOD)
    else:
        picture.note(
            f"Critical speed {KM_H * onset.speed:.0f} km/h, above which it {onset.kind}s",
            colour=palette.GOOD if speed < onset.speed else palette.DANGER,
        )


def draw_caution(picture: Picture) -> None:
    """One line above the window's key hints and timeline, smaller where the frame is narrow."""
    left, bottom, right, _ = picture.visible
    place = np.array(((left + right) / 2, bottom + 80 * picture.point))
    size = min(12, (right - left) / picture.point / 60)
    _label(picture, place, CAUTION, palette.MUTED, size)


def _plot(
    picture: Picture,
    title: str,
    xs: Array,
    ys: Array,
    span: tuple[float, float],
    mark: float | None = None,
) -> None:
    """Two values that have no place are not drawn, but they hold the scale still."""
    places = np.append(xs, (math.nan, math.nan))
    picture.plot(title, {title: np.append(ys, span)}, x=places, mark=mark)


def _call_out(
    picture: Picture, point: Array, gap: float, rise: float, text: str, colour: palette.Colour
) -> None:
    side = math.copysign(1, rise)
    start, end = point + np.array([(0, side * gap), (0, rise)])
    picture.lines(start, end, faded(colour, 0.6), width=1)
    _label(picture, end + np.array((0, side * 11 * picture.point)), text, colour, 13)


def _label(picture: Picture, place: Array, text: str, colour: palette.Colour, size: float) -> None:
    """On a dark plate, because the road's markings pass beneath it."""
    width = text_width(text, size + 0.5)  # type is rounded to whole pixels
    plate = np.array((width + 16, size + 9)) * picture.point
    picture.boxes(place, plate, faded(palette.NIGHT, 0.85), corner=6 * picture.point)
    picture.text(place, text, colour=colour, size=size)
