"""The skeleton under edit, its region and its handles. Points are complex numbers."""

import numpy as np

from viewer.chains.planar.poses import bones_above, tree_headings_of
from viewer.draw import palette
from viewer.draw.grids import pairs_of
from viewer.draw.palette import faded, mix
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.chains import look, pulling
from viewer.scenes.chains.pose import edits, handles, region
from viewer.scenes.chains.pose.cards import show_degrees
from viewer.scenes.chains.pose.handles import BUTTON, TRAY, TRAY_RADIUS, Handle, Kind

_CHOSEN = palette.WARNING
_ROCK = mix(palette.LINE, palette.CONCRETE, 0.55)
_INSET = 7.0  # px inside an obstacle's true rim that it is drawn, since bones are drawn thick
_MOST_LABELLED = 8
# Strokes for a button of radius 1 whose bone points along +x.
_ICONS = {
    Kind.ADD: [(-0.5, 0.5), (-0.5j, 0.5j)],
    Kind.REMOVE: [(-0.36 - 0.36j, 0.36 + 0.36j), (-0.36 + 0.36j, 0.36 - 0.36j)],
    Kind.STRETCH: [
        (-0.6, 0.6),
        *((0.6 * end, 0.3 * end + side) for end in (1, -1) for side in (0.3j, -0.3j)),
    ],
}


def draw_region(picture: Picture, state: State, name: str, *, is_changing: bool) -> None:
    """Its dots take a moment to check against the obstacles, so they wait for a drag to end."""
    tip, base = int(state["tip"]), complex(*state["joints"][0])
    chain = region.chain_to(tip, state["parents"], state["lengths"], state["limits"])
    if not (found := region.region_of(chain)):
        picture.note(f"No region is shown for a limb of over {region.MOST_BONES} bones")
        return
    picture.note(f"Shaded: where the end of “{name}” can go")
    if len(state["obstacles"]):
        picture.note("Dotted: clear of the obstacles too")
    picture.triangles(pairs_of(base + found.triangles), faded(palette.CHAINS, 0.065))
    picture.path(pairs_of(base + found.outline), faded(palette.CHAINS, 0.5), width=1.2)
    picture.discs(pairs_of(base + found.dots), 0.8, faded(palette.CHAINS, 0.13))
    if not is_changing:
        discs = state["obstacles"] - (base.real, base.imag, 0)
        reached = region.dots_reached(chain, tuple(map(tuple, discs.tolist())))
        picture.discs(pairs_of(base + reached), 1.05, faded(palette.CHAINS, 0.45))


def draw_obstacles(picture: Picture, state: State, hot: Handle) -> None:
    tray = pairs_of(TRAY)
    picture.discs(
        tray, TRAY_RADIUS, palette.TEXT if hot.kind == Kind.TRAY else palette.LINE, outline=1.5
    )
    picture.discs(tray, TRAY_RADIUS - _INSET, _ROCK, gloss=1)
    size = min(12, 0.85 * TRAY_RADIUS / picture.point)  # small trays lie near the frame's edge
    place = tray - (0, TRAY_RADIUS + size * picture.point)
    picture.text(place, "Obstacles", colour=palette.MUTED, size=size)

    centres, radii = state["obstacles"][:, :2], state["obstacles"][:, 2]
    is_hit = edits.depths(state["joints"], state["parents"], state["obstacles"]) > 0.01
    is_hot = (np.arange(len(radii)) == hot.row) & (hot.kind in (Kind.DISC, Kind.RIM))
    cores = np.maximum(radii - _INSET, radii / 2)
    picture.discs(centres + np.array([3, -5]), cores, palette.SHADOW, softness=6)
    picture.discs(centres, cores, mix(_ROCK, palette.DANGER, 0.6 * is_hit), gloss=1)
    rims = mix(faded(palette.MUTED, 0.45), palette.TEXT, is_hot)[:, np.newaxis]
    widths = np.where(is_hot & (hot.kind == Kind.RIM), 3, 1.2)[:, np.newaxis]
    look.draw_arcs(picture, centres, radii, 0, 2 * np.pi, rims, width=widths, pieces=48)


def draw_skeleton(picture: Picture, state: State, hot: Handle) -> None:
    joints, parents, chosen = state["joints"], state["parents"], int(state["chosen"])
    paths = state["lengths"].copy()
    for bone in range(1, len(paths)):
        paths[bone] += paths[parents[bone]]
    along = paths / paths.max()
    radii = min(12.0, 0.2 * np.median(state["lengths"][1:])) * (1 - 0.6 * along)
    starts, ends, first, last = joints[parents[1:]], joints[1:], radii[parents[1:]], radii[1:]

    look.draw_mount(picture, joints[0], radii[0])
    fall = np.array([3, -5])
    picture.segments(
        starts + fall, ends + fall, first, faded(palette.SHADOW, 0.7), end_radius=last, softness=5
    )
    lit = [(hot.row, palette.TEXT)] if hot.kind == Kind.BONE else []
    for bone, colour in [*lit, (chosen, _CHOSEN)]:
        if bone:
            start, near, far = joints[parents[bone]], radii[parents[bone]] + 3, radii[bone] + 3
            picture.segments(
                start, joints[bone], near, faded(colour, 0.85), end_radius=far, outline=1.5
            )
    picture.segments(starts, ends, first, look.rod_colours(along[1:]), end_radius=last, gloss=0.9)
    look.draw_joint_pins(picture, joints, radii)
    pulling.draw_pins(picture, joints[state["pinned"]])
    if hot.kind in (Kind.JOINT, Kind.BASE):
        picture.discs(joints[hot.row], radii[hot.row] + 5, faded(palette.TEXT, 0.8), outline=1.5)


def draw_ranges(picture: Picture, state: State) -> None:
    """Every joint's, as a small fan."""
    joints, parents = state["joints"], state["parents"]
    zeros = tree_headings_of(joints, parents)[bones_above(parents)]
    look.draw_fans(
        picture, joints[parents[1:]], zeros[1:], state["angles"][1:], state["limits"][1:], 22
    )


def draw_angles(picture: Picture, state: State, buttons: dict[Kind, complex]) -> None:
    """On the outside of each bend. A crowded skeleton shows only the chosen bone's."""
    parents, chosen = state["parents"], int(state["chosen"])
    is_only_child = np.bincount(parents[1:])[parents.clip(0)] == 1
    has_room = is_only_child & (len(parents) - 1 <= _MOST_LABELLED)
    for bone in range(1, len(parents)):
        if bone == chosen or has_room[bone]:
            start, span = handles.span_of(state, bone)
            angle = state["angles"][bone]
            outward = span / abs(span) * np.exp(-0.5j * angle) * (1j if angle < 0 else -1j)
            away = outward if parents[bone] else -span / abs(span) * 1.3
            place = start + away * (15 + 15 * picture.point)
            colour = _CHOSEN if bone == chosen else palette.TEXT
            if all(abs(place - each) > BUTTON + 16 * picture.point for each in buttons.values()):
                picture.text(pairs_of(place), show_degrees(angle), colour=colour, size=13)


def draw_handles(picture: Picture, state: State, buttons: dict[Kind, complex], hot: Handle) -> None:
    places, bone, ahead = dict(buttons), int(state["chosen"]), 1 + 0j
    if bone:
        start, span = handles.span_of(state, bone)
        ahead, limits = span / abs(span), state["limits"][[bone]]
        radius = handles.arc_radius(state, bone)
        zero = np.array([edits.zero_of(state, bone)])
        look.draw_fans(picture, pairs_of([start]), zero, state["angles"][[bone]], limits, radius)
        for kind, limit in zip((Kind.LOW, Kind.HIGH), limits[0], strict=True):
            place = places.pop(kind)
            picture.discs(pairs_of(place), 6 if hot.kind == kind else 4.6, palette.NIGHT)
            picture.discs(pairs_of(place), 5 if hot.kind == kind else 3.6, _CHOSEN, gloss=0.6)
            if hot.kind == kind:
                label = place + (place - start) / radius * (6 + 20 * picture.point)
                picture.text(pairs_of(label), show_degrees(limit), colour=_CHOSEN, size=13)
    for kind, place in places.items():
        ink = palette.DANGER if kind == Kind.REMOVE and hot.kind == kind else palette.TEXT
        picture.discs(
            pairs_of(place), BUTTON, palette.LINE if hot.kind == kind else palette.SURFACE
        )
        picture.discs(
            pairs_of(place), BUTTON, ink if hot.kind == kind else palette.CONCRETE, outline=1.2
        )
        if kind == Kind.PIN:
            picture.discs(pairs_of(place), 0.45 * BUTTON, pulling.PIN, gloss=1)
        else:
            turned = ahead if kind == Kind.STRETCH else 1
            strokes = pairs_of(place + BUTTON * turned * np.array(_ICONS[kind], complex))
            picture.segments(strokes[:, 0], strokes[:, 1], 0.65, ink)
