"""A red-eyed tree frog, seen from above. Points are complex numbers."""

import numpy as np

from viewer.base.arrays import Array
from viewer.chains.planar.poses import tree_angles_of
from viewer.draw import palette
from viewer.draw.grids import pairs_of, points_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.chains import look, soft_bodies
from viewer.scenes.chains.frog.anatomy import FEET, LIMBS, LIMITS, PARENTS, SHOULDERS, SIDES, SNOUT
from viewer.scenes.chains.soft_bodies import ACROSS

_GREEN, _LIME, _BLUE = from_text("#46c06a"), from_text("#9be564"), from_text("#3a7fe0")
_ORANGE, _RED, _CREAM = from_text("#ff9d42"), from_text("#f2402f"), from_text("#f4f6c4")
_EDGE = from_text("#0f3a2e")
_FALL = 4 - 7j  # px from a part to its shadow

# The body: px along the spine from the pelvis, and its half width there.
_OUTLINE = np.array(
    [(-13, 0), (-12, 4.5), (-9, 9), (-2, 14), (12, 21), (28, 27.5), (44, 29.5), (60, 27.5),
     (72, 25.5), (84, 28), (95, 28.5), (105, 24.5), (114, 17.5), (119, 10.5), (121.3, 5), (122, 0)]
).T  # fmt: skip
_ALONG = -13 + 135 * soft_bodies.stations(44)
_BLUR = np.outer(np.linspace(-6, 6, 9), np.sin(np.linspace(0, np.pi, 44)))  # rounds its corners
_WIDTHS = np.interp(_ALONG + _BLUR, *_OUTLINE).mean(axis=0)
_CUBIC = np.linalg.inv(np.vander([0, 34, 70, 110]))  # through the joints, which are that far along

_SHARES = np.linspace(0, 1, 9)
# Half widths at the start, the belly and the end of the three bones of a hind leg and a foreleg.
_MUSCLES = np.repeat(
    [
        [(11, 14, 7.5), (7.5, 10, 4.6), (4.8, 4.4, 5)],
        [(7, 6.4, 5), (5, 6, 3.8), (3.8, 4, 4.6)],
    ],
    2,
    axis=0,
)
_TOES = np.radians([(-48, -16, 14, 46), (-48, -16, 14, 46), (-64, -22, 20, 62), (-64, -22, 20, 62)])
_TOE_LENGTHS = np.array([(17, 23, 27, 21)] * 2 + [(13, 17, 19, 15)] * 2)
_SPOTS = np.array([(14, 7), (24, -12), (33, 3), (41, 15), (47, -7), (58, 9), (63, -12), (30, 16)]).T


def draw_frog(picture: Picture, joints: Array, watched: Array, tick: int) -> None:
    points = points_of(joints)
    middles, ahead = _along_spine(points, _ALONG)
    breath = 1 + 0.03 * np.sin(tick / 16) * np.exp(-(((_ALONG - 45) / 25) ** 2))
    _draw_shadow(picture, points)
    _draw_toes(picture, points)
    for bone in (2, 1, 0):
        _draw_limb_bones(picture, points, bone)
    flank = np.outer(np.exp(-(((_ALONG - 38) / 24) ** 4)), np.abs(ACROSS) > 0.9)
    back = mix(_LIME, _GREEN, np.add.outer((110 - _ALONG) / 260, 0.7 * ACROSS**2).clip(0, 1))
    colours = mix(back, _BLUE, flank)
    soft_bodies.draw_skins(
        picture, middles[np.newaxis], (_WIDTHS * breath)[np.newaxis], colours, _EDGE
    )

    middles, ahead = _along_spine(points, _SPOTS[0])
    spots = pairs_of(middles + 1j * ahead * _SPOTS[1])
    picture.discs(spots, 1.3 + _SPOTS[0] % 3 * 0.45, faded(_CREAM, 0.75))
    _draw_face(picture, points, complex(*watched), tick)


def draw_skeleton(picture: Picture, joints: Array) -> None:
    starts, angles = joints[PARENTS[1:]], tree_angles_of(joints, PARENTS)[1:]
    ranges = np.diff(LIMITS[1:])[:, 0]
    bends = (ranges > 0) & np.isfinite(ranges)
    zeros = np.angle(points_of(joints[1:] - starts)) - angles
    look.draw_fans(picture, starts[bends], zeros[bends], angles[bends], LIMITS[1:][bends], 19)
    picture.segments(starts, joints[1:], 2.4, faded(palette.NIGHT, 0.6))
    picture.segments(starts, joints[1:], 1.5, palette.TEXT)
    picture.discs(joints, 3.4, palette.NIGHT)
    picture.discs(joints, 2.4, palette.TEXT, gloss=1)


def _along_spine(points: Array, distances: Array) -> tuple[Array, Array]:
    """Places on the smooth curve through the spine's joints, and its direction at each."""
    curve = _CUBIC @ points[: SNOUT + 1]
    here, further = np.polyval(curve, np.add.outer((0, 0.1), distances))
    return here, (further - here) / np.abs(further - here)


def _draw_shadow(picture: Picture, points: Array) -> None:
    starts = np.append(points[LIMBS[:, :3]], points[0] + 0.6 * (points[1] - points[0]))
    ends = np.append(points[LIMBS[:, 1:]], (points[SHOULDERS] + points[SNOUT]) / 2)
    radii = np.append(_MUSCLES[..., 1], 27)
    shade = faded(palette.SHADOW, 0.7)
    picture.segments(pairs_of(starts + _FALL), pairs_of(ends + _FALL), radii, shade, softness=6)


def _draw_toes(picture: Picture, points: Array) -> None:
    feet, spans = points[FEET, np.newaxis], (points[FEET] - points[FEET - 1])[:, np.newaxis]
    tips = feet + spans / np.abs(spans) * _TOE_LENGTHS * np.exp(1j * _TOES * SIDES[:, np.newaxis])
    webs = feet + 0.62 * (tips - feet)
    corners = np.stack(np.broadcast_arrays(feet, webs[:, :-1], webs[:, 1:]), axis=-1)
    picture.triangles(pairs_of(corners[:2]), faded(mix(_ORANGE, _RED, 0.4), 0.7))
    feet, tips = pairs_of(feet), pairs_of(tips)
    picture.discs(tips + pairs_of(_FALL / 3), 4, faded(palette.SHADOW, 0.7), softness=2.5)
    picture.segments(feet, tips, 2.7, mix(_ORANGE, _RED, 0.15), end_radius=1.6, gloss=0.8)
    picture.discs(tips, 3.9, _ORANGE, gloss=1)


def _draw_limb_bones(picture: Picture, points: Array, bone: int) -> None:
    widths = soft_bodies.spindle(_SHARES, *_MUSCLES[:, bone].T)
    middles, widths = soft_bodies.muscles(
        points[LIMBS[:, bone]], points[LIMBS[:, bone + 1]], widths
    )
    along = np.linspace(0, 1, middles.shape[1])[:, np.newaxis]
    colours = mix(_LIME, _GREEN, (0.45 + 0.55 * ACROSS**2) * np.ones_like(along))
    if bone == 0:  # blue on the side that is hidden when the limb is folded
        inner = np.multiply.outer(SIDES * (1, 1, -1, -1), ACROSS) > 0.9
        colours = mix(
            colours, _BLUE, inner[:, np.newaxis] * np.sin(np.pi * along).clip(0, 1) ** 0.5
        )
    elif bone == 2:
        colours = mix(colours, _ORANGE, (2.2 * along - 0.7).clip(0, 1))
    edge = faded(_EDGE, (2.5 - 6.5 * np.abs(along[:, 0] - 0.5)).clip(0, 1))
    soft_bodies.draw_skins(picture, middles, widths, colours, edge)


def _draw_face(picture: Picture, points: Array, watched: complex, tick: int) -> None:
    middles, aheads = _along_spine(points, np.array([99.0, 115.0]))
    sides, ahead = np.array([1j, -1j]), aheads[0]
    picture.discs(pairs_of(middles[1] + aheads[1] * 5.5 * sides), 1.1, _EDGE)
    eyes = middles[0] + ahead * 21.5 * sides
    lids = pairs_of(eyes - ahead * (2.6 * sides + 1.4))
    picture.discs(lids, 12.6, faded(_EDGE, 0.45), softness=2.5)
    picture.discs(lids, 11.4, mix(_LIME, _GREEN, 0.3), gloss=1)
    picture.discs(pairs_of(eyes), 10.2, _EDGE)
    picture.discs(pairs_of(eyes), 9.4, _RED, gloss=1)
    pupils = eyes + 3.2 * (watched - eyes) / (np.abs(watched - eyes) + 25)
    slit = 3.2 * ahead
    picture.segments(pairs_of(pupils - slit), pairs_of(pupils + slit), 2.7, palette.NIGHT)
    picture.discs(pairs_of(eyes - 3.2 + 4.2j), 1.8, (1, 1, 1, 0.9))
    if (shut := 1 - abs(tick % 230 - 170) / 6) > 0:
        picture.discs(pairs_of(eyes), 9.8, faded(_GREEN, min(2 * shut, 1)), gloss=1)
