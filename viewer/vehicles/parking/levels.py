"""A level: a site with a vehicle, a start, a bay, and perhaps a run that wins it."""

import math
from dataclasses import dataclass

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.vehicles.model.outlines import outline_of, quadrilateral, to_world
from viewer.vehicles.model.rig import Pose, Rig
from viewer.vehicles.model.sites import Site
from viewer.vehicles.planning.waypoints import Waypoint


@dataclass(frozen=True, eq=False)
class Bay:
    centre: Array
    size: tuple[float, float]  # length, width
    heading: float  # the way that what is parked in it faces
    tolerance: float
    whole_rig: bool  # or else only the last unit must be in it

    @property
    def corners(self) -> Array:
        length, width = self.size
        local = quadrilateral(length / 2, -length / 2, width, width)
        return to_world(local, self.centre, self.heading)

    def overhangs(self, rig: Rig, pose: Pose) -> Array:
        """How far the rig sticks out of the front, left, back and right. Negative is inside."""
        corners = self.counted(outline_of(rig).bodies(pose)).reshape(-1, 2)
        local = to_world(corners - self.centre, (0.0, 0.0), -self.heading)
        return np.concatenate([local.max(axis=0), -local.min(axis=0)]) - np.tile(self.size, 2) / 2

    def contains(self, rig: Rig, pose: Pose) -> bool:
        return bool((self.overhangs(rig, pose) <= 0).all())

    def skew(self, pose: Pose) -> float:
        """How far the worst unit is from facing the bay's way."""
        errors = (self.counted(pose.headings) - self.heading + math.pi) % math.tau - math.pi
        return float(np.abs(errors).max())

    def holds(self, rig: Rig, pose: Pose) -> bool:
        """Whether a rig at rest in this pose is parked."""
        return self.skew(pose) <= self.tolerance and self.contains(rig, pose)

    def spare_room(self, rig: Rig) -> Array:
        """The length and the width that a straight rig leaves free."""
        corners = self.counted(outline_of(rig).bodies(rig.start())).reshape(-1, 2)
        return self.size - np.ptp(corners, axis=0)

    def has_room_for(self, rig: Rig) -> bool:
        return bool((self.spare_room(rig) > 0).all())

    def counted(self, by_unit: Array) -> Array:
        """The rows of the units that must be in it."""
        return by_unit if self.whole_rig else by_unit[-1:]


@dataclass(frozen=True, eq=False)
class Mark:
    """A place for a straight rig."""

    position: Array  # of the towing unit's rear axle
    heading: float

    def pose_of(self, rig: Rig) -> Pose:
        return rig.start(position=self.position, heading=self.heading)


@dataclass(frozen=True, eq=False)
class Run:
    """Keys to hold, one set after another."""

    assist: bool
    held: tuple[frozenset[str], ...]
    ends: Array  # the tick at which each set is let go

    def keys_at(self, tick: int) -> frozenset[str]:
        move = int(np.searchsorted(self.ends, tick, side="right"))
        return self.held[move] if tick >= 0 and move < len(self.held) else frozenset()


@dataclass(frozen=True, eq=False)
class Level:
    name: str
    fingerprint: str  # of its obstacles, start and bay
    hint: str
    site: Site
    vehicle: Document[Rig]
    position: Array  # of the towing unit's rear axle
    heading: float
    bay: Bay
    view: Array  # (2, 2): the bottom left and the top right
    run: Run | None
    exit: Mark | None = None
    has_view: bool = False  # that its file gives
    has_area: bool = False  # likewise, which is then its site's
    via: tuple[Waypoint, ...] = ()
    has_bay: bool = True  # or else it is a route, and `bay` lies round the end of that
