"""What the pointer can take hold of, and where. Points are complex numbers, in the stage's px."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.grids import points_of
from viewer.scene.scene import State
from viewer.scenes.chains.pose import edits

TRAY = -28 + 66j  # which holds the next obstacle
TRAY_RADIUS = 17.0
BUTTON = 7.5  # radius

_GRIP = 11.0
# Places for four buttons, from the end of a bone that points along +x.
_OFFSETS = np.add.outer(np.outer((27j, 42j, 60j, 85j), (1, -1)), (-48, -84, -12))
_ROWS = np.add.outer(_OFFSETS.ravel(), 19 * np.arange(4))


class Kind(IntEnum):
    NOTHING = 0
    JOINT = auto()
    BONE = auto()
    BASE = auto()
    LOW = auto()
    HIGH = auto()
    STRETCH = auto()
    ADD = auto()
    REMOVE = auto()
    PIN = auto()
    DISC = auto()
    RIM = auto()
    TRAY = auto()


class Handle(NamedTuple):
    kind: Kind = Kind.NOTHING
    row: int = 0  # of its joint, bone or obstacle


ADVICE = {
    Kind.JOINT: "Drag to pull this joint",
    Kind.BONE: "Drag to turn this bone alone, or click to edit it",
    Kind.BASE: "Drag to move the base, or click to add a bone there",
    Kind.LOW: "Drag to move the low limit",
    Kind.HIGH: "Drag to move the high limit",
    Kind.STRETCH: "Drag to change the length",
    Kind.ADD: "Drag out a new bone",
    Kind.REMOVE: "Click to remove this bone, and those that hang from it",
    Kind.PIN: "Click to pin its end while you pull another, or to unpin it",
    Kind.DISC: "Drag to move it. To remove it, drop it on the tray or press Delete",
    Kind.RIM: "Drag to change its size",
    Kind.TRAY: "Drag out an obstacle",
}


def span_of(state: State, bone: int) -> tuple[complex, complex]:
    """A bone's start, and the way from there to its end."""
    start, end = points_of(state["joints"][[state["parents"][bone], bone]])
    return start, end - start


def arc_radius(state: State, bone: int) -> float:
    return float(np.clip(0.5 * state["lengths"][bone], 30, 52))


def is_on_tray(place: Array) -> bool:
    return abs(complex(*place) - TRAY) < 2 * TRAY_RADIUS


def buttons(state: State) -> dict[Kind, complex]:
    """The handles of the chosen bone."""
    if not (bone := int(state["chosen"])):
        return {Kind.ADD: complex(*state["joints"][0]) - 34j}
    start, span = span_of(state, bone)
    ends = edits.zero_of(state, bone) + state["limits"][bone]
    low, high = start + arc_radius(state, bone) * np.exp(1j * ends)
    # The rest are in a row beside its end: the nearest row that lies on nothing else.
    rows = start + span / abs(span) * (abs(span) + _ROWS)
    discs = np.vstack([state["obstacles"], (low.real, low.imag, 0), (high.real, high.imag, 0)])
    others = (np.abs(rows[..., np.newaxis] - points_of(discs[:, :2])) - discs[:, 2]).min(axis=2)
    bones = edits.distances(state["joints"], state["parents"], rows.ravel()).min(axis=0)
    row = rows[np.minimum(others, bones.reshape(rows.shape)).min(axis=1).clip(0, 15).argmax()]
    kinds = Kind.REMOVE, Kind.PIN, Kind.STRETCH, Kind.ADD
    return {Kind.LOW: low, Kind.HIGH: high} | dict(zip(kinds, row, strict=True))


def handle_at(state: State, pointer: complex) -> Handle:
    """Small things are taken before the large ones that they lie on."""
    joints, parents = points_of(state["joints"]), state["parents"]
    near = [
        (abs(place - pointer), Handle(kind, int(state["chosen"])))
        for kind, place in buttons(state).items()
    ]
    near += [
        (abs(place - pointer), Handle(Kind.JOINT, row)) for row, place in enumerate(joints) if row
    ]
    near.append((max(abs(joints[0] - pointer) - 7, 0), Handle(Kind.BASE)))
    if (nearest := min(near))[0] < _GRIP:
        return nearest[1]

    distances = edits.distances(state["joints"], parents, np.array([pointer]))
    if distances.min() < _GRIP:
        return Handle(Kind.BONE, 1 + int(distances.argmin()))
    if abs(pointer - TRAY) < TRAY_RADIUS + 4:
        return Handle(Kind.TRAY)
    for row, (x, y, radius) in reversed(list(enumerate(state["obstacles"]))):
        if (beyond := abs(complex(x, y) - pointer) - radius) < 5:
            return Handle(Kind.RIM if beyond > -min(7, radius / 3) else Kind.DISC, row)
    return Handle()
