"""How the robot looks: its floor and shadow, its links, the ball, the gizmo and the workspace."""

from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.base.typeface import text_width
from viewer.chains.spatial.transforms import moved
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.chains.pulling import PIN
from viewer.scenes.chains.robot import posing
from viewer.scenes.chains.robot.chasing import CIRCLE, TRAIL, Pad
from viewer.scenes.chains.robot.model import Grip, Model, grip_name, gripped
from viewer.scenes.chains.robot.posing import Kind
from viewer.scenes.chains.robot.shapes import FAR_CELLS, frozen

BACKGROUND = palette.from_text("#0a101d")
CLOUD_RAMP = "#3a3fb8", "#3f8fe8", "#4fd6c0", "#c8ec8c", "#ffd166"

_FLOOR, _GRID = palette.from_text("#293d63"), palette.from_text("#6f8fc8")
_SHADE = palette.from_text("#0e1627")
_BALL = palette.from_text("#ffb347")
_AXES = np.array([palette.from_text(each) for each in ("#ff7f8e", "#8be28f", "#7fb2ff")])
_SUN = np.array([0.38, 0.3])  # how far a shadow falls along x and y, for each metre of height
_FLOOR_RADIUS = 1.35  # of the view's
_FINEST = 3.0  # points. Cells that look larger than this call for the full meshes.
_RIPPLE = 45  # ticks


def draw_floor(picture: Picture, centre: tuple[float, ...], radius: float) -> None:
    """A pool of light with a grid on it. The pool is a backdrop, and so it hides nothing."""
    corners, colours, starts, ends, inks = _floor(centre, _FLOOR_RADIUS * radius)
    picture.triangles(_on_screen(picture, corners), colours)
    picture.lines(starts, ends, inks, width=1)


@lru_cache(maxsize=4)
def _floor(centre: tuple[float, ...], radius: float) -> tuple[Array, ...]:
    """The pool's triangles and their colours, then the grid's lines and theirs."""

    def glow(points: Array) -> Array:
        shares = np.linalg.norm((points - centre)[..., :2], axis=-1) / radius
        return np.cos(np.pi / 2 * shares.clip(0, 1)) ** 2

    rings = np.multiply.outer(np.linspace(0, radius, 13), CIRCLE[::2]) + centre
    quads = np.stack([rings[:-1, :-1], rings[1:, :-1], rings[1:, 1:], rings[:-1, 1:]], axis=2)
    corners = quads[:, :, (0, 1, 2, 0, 2, 3)].reshape(-1, 3, 3)

    # The grid's squares are 1, 2 or 5 times a power of ten metres, about nine to the radius.
    pitches = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(radius / 9))
    pitch, steps = pitches[np.abs(np.log(9 * pitches / radius)).argmin()], np.arange(-14, 15)
    nodes = np.stack(np.meshgrid(steps, steps, [0]), axis=-1)[:, :, 0] * pitch
    nodes += np.append(np.round(np.divide(centre[:2], pitch)) * pitch, centre[2] + 0.001 * radius)
    starts = np.concatenate([nodes[:-1].reshape(-1, 3), nodes[:, :-1].reshape(-1, 3)])
    ends = np.concatenate([nodes[1:].reshape(-1, 3), nodes[:, 1:].reshape(-1, 3)])
    light = glow((starts + ends) / 2)
    is_seen = light > 0.05
    colours = palette.mix(BACKGROUND, _FLOOR, glow(corners))
    inks = palette.faded(_GRID, 0.2 * light)
    return corners, colours, starts[is_seen], ends[is_seen], inks[is_seen]


def draw_robot(picture: Picture, model: Model, poses: Array) -> None:
    flatten = _flattening(model.floor)
    is_above = picture.eye is None or picture.eye[2] > model.floor
    is_far = model.size / FAR_CELLS < _FINEST * picture.point
    for shape in model.shapes if is_above else ():
        picture.mesh(*shape.shadow, _SHADE, poses=flatten @ poses[shape.link], lit=False)
    for shape in model.shapes:
        picture.mesh(*(shape.far if is_far else shape.near), poses[shape.link])


def _flattening(floor: float) -> Array:
    """The matrix that takes a point to its shadow."""
    matrix = np.eye(4)
    matrix[:3, 2], matrix[:3, 3] = (*_SUN, 0), (*-floor * _SUN, floor)
    return matrix


def draw_ball(picture: Picture, state: State, pad: Pad) -> None:
    ball, centre = state["ball"], np.add(pad.centre, (0, 0, 0.01 * pad.radius))
    fan = np.stack([0 * CIRCLE[1:], CIRCLE[:-1], CIRCLE[1:]], axis=1)
    picture.triangles(
        centre + pad.radius * fan, palette.faded(palette.CHAINS, [(0.01, 0.13, 0.13)])
    )
    picture.path(centre + pad.radius * CIRCLE, palette.faded(palette.CHAINS, 0.7), width=1.6)
    *spot, age = state["bounce"]
    if age < _RIPPLE:
        share = age / _RIPPLE
        ripples = np.multiply.outer(pad.ball * (1 + 4 * share**0.6 * np.array([0.6, 1])), CIRCLE)
        picture.path(
            np.add(ripples, (*spot, centre[2])), palette.faded(_BALL, 0.8 * (1 - share) ** 2)
        )
    shadow = moved(ball, _flattening(pad.centre[2]))
    picture.triangles(shadow + pad.ball * fan, _SHADE)
    ages = np.linspace(0, 1, TRAIL)[1:]
    trail = state["trail"]
    picture.lines(trail[:-1], trail[1:], palette.faded(_BALL, 0.55 * ages**2), width=0.5 + 4 * ages)
    picture.discs(ball, pad.ball, _BALL, gloss=1)
    picture.discs(ball, 1.7 * pad.ball, palette.faded(_BALL, 0.16), softness=pad.ball)


def draw_pins(picture: Picture, state: State, model: Model) -> None:
    places, point = _on_screen(picture, state["targets"][state["pinned"], :3, 3]), picture.point
    picture.discs(places, 14 * point, palette.faded(PIN, 0.25), softness=7 * point)
    picture.discs(places, 8 * point, palette.NIGHT)
    picture.discs(places, 6.5 * point, PIN, gloss=1)


def draw_hover(picture: Picture, place: Array, name: str) -> None:
    spot, point = _on_screen(picture, place), picture.point
    picture.discs(spot, 9 * point, palette.faded(palette.NIGHT, 0.55))
    picture.discs(spot, 8 * point, palette.CHAINS, outline=2)
    label = spot + np.array([0, 24]) * point
    picture.boxes(
        label,
        np.array([text_width(name, 12) + 14, 20]) * point,
        palette.faded(palette.NIGHT, 0.85),
        corner=6 * point,
    )
    picture.text(label, name, size=12)


def draw_gizmo(
    picture: Picture, state: State, model: Model, held: Array, lit: tuple[int, int]
) -> None:
    """Over everything, as a tool is. `held` is the pose of the point that the target is for."""
    target, point, is_missed = state["targets"][state["chosen"]], picture.point, state["miss"].any()
    centre, size = target[:3, 3], model.size
    spot = _on_screen(picture, centre)
    accent = palette.DANGER if is_missed else palette.TEXT

    # A plumb line shows how far away it is.
    foot = np.array([*centre[:2], model.floor + 0.003 * size])
    picture.lines(centre, foot, palette.faded(accent, 0.25), width=1)
    picture.path(foot + 0.018 * size * CIRCLE, palette.faded(accent, 0.5), width=1.2)
    if is_missed:
        start = _on_screen(picture, held[:3, 3])
        count = int(np.nan_to_num(np.hypot(*(spot - start)) / (8 * point)))
        picture.discs(np.linspace(start, spot, min(count, 200) + 2), 1.6 * point, palette.DANGER)
        picture.discs(spot, 20 * point, palette.faded(palette.DANGER, 0.3), softness=14 * point)

    eye = centre if picture.eye is None else picture.eye
    for axis in range(3):
        colour = palette.mix(_AXES[axis], palette.DANGER, 0.75 * is_missed)
        ring = posing.RING * size * posing.RINGS[axis]
        is_lit, is_near = lit == (Kind.RING, axis), ring[1:] @ (eye - centre) >= 0
        ink = palette.faded(
            palette.TEXT if is_lit else colour, np.where(is_near | is_lit, 0.95, 0.3)
        )
        picture.path(_on_screen(picture, centre + ring), ink, width=3.5 if is_lit else 2)
    for axis in range(3):
        colour = palette.mix(_AXES[axis], palette.DANGER, 0.75 * is_missed)
        shaft = np.outer((0.2, 0.86, 1), posing.ARROW * size * np.eye(3)[axis])
        start, neck, tip = _on_screen(picture, centre + shaft)
        ink = np.array(palette.TEXT) if lit == (Kind.ARROW, axis) else colour
        picture.lines(start, neck, ink, width=2.5)
        picture.segments(neck, tip, 5.5 * point, ink, end_radius=0.6 * point, roundness=0.3)
    if state["is_turned"][state["chosen"]]:  # its own axes, which turn with it
        tips = _on_screen(picture, centre + 0.6 * posing.RING * size * target[:3, :3].T)
        picture.lines(spot, tips, palette.faded(accent, 0.8), width=1.2)
    radius = (7 if lit[0] == Kind.CENTRE else 5.5) * point
    picture.discs(spot, radius + 1.5 * point, palette.NIGHT)
    picture.discs(spot, radius, PIN if state["pinned"][state["chosen"]] else accent)


def draw_cloud(picture: Picture, model: Model, grip: Grip, base: Array, count: int) -> None:
    """Cut open toward the eye, so that the robot and the inside both show."""
    points, freedom, span, middle, extent = _cloud(model, grip, base.tobytes(), count)
    normal = picture.projection.axes[2] * (1, 1, 0) + (0, -1e-9, 0)
    normal /= np.linalg.norm(normal)
    cut = float(middle @ normal)
    opacity = min(0.45 * (1e6 / count) ** 0.7, 0.9)
    picture.particles(
        points,
        0.008 * extent,
        CLOUD_RAMP,
        freedom,
        opacity,
        span=span,
        slab=(normal, cut - 0.4 * extent, cut),
    )


@lru_cache(maxsize=2)
def _samples(model: Model, grip: Grip, count: int) -> tuple[Array, Array]:
    return gripped(model, (grip,)).workspace(grip_name(grip), count)


@lru_cache(maxsize=2)
def _cloud(
    model: Model, grip: Grip, base: bytes, count: int
) -> tuple[Array, Array, tuple[float, float], Array, float]:
    """The points in the world, their freedom and its span, and their middle and extent."""
    points, freedom = _samples(model, grip, count)
    points = moved(points, np.frombuffer(base).reshape(4, 4).astype(np.float32))
    some = points[:20_000]
    low, high = some.min(axis=0), some.max(axis=0)
    middle, extent = (low + high) / 2, float((high - low).max()) / 2
    points[points[:, 2] < model.floor] = np.nan
    span = 0.0, max(float(np.quantile(freedom[:20_000], 0.97)), 1e-9)
    return frozen(points), frozen(freedom), span, middle, max(extent, 0.1 * model.size)


def _on_screen(picture: Picture, points: Array) -> Array:
    return picture.projection.place(points)[0]
