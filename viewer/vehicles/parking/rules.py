"""The parking game's rules: where a rig starts, where contact stops it, and what a park scores."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from viewer.vehicles.control.driving import TICK, Halt, Motion
from viewer.vehicles.model.outlines import footprint_of, outline_of, to_world
from viewer.vehicles.model.rig import Pose, Rig
from viewer.vehicles.model.sites import OPEN_GROUND, Gap, Site
from viewer.vehicles.parking.levels import Level

TOP_SPEED = 3.2  # m/s
SKIN = 0.01  # metres: nearer than this to an obstacle is contact

_CLEAR = 0.05  # metres that end a bump, so that leaning on a wall counts once
_SETTLING = 20  # ticks at rest in the bay, so that a change of gear there does not end the attempt


@dataclass(frozen=True)
class Tally:
    """How an attempt is going. Its clock starts when the rig first moves."""

    ticks: int = 0
    direction: int = 0  # of the last movement
    direction_changes: int = 0
    bumps: int = 0
    touching: bool = False
    least_clearance: float = OPEN_GROUND
    settled: int = 0  # ticks

    @property
    def parked(self) -> bool:
        return self.settled >= _SETTLING

    @property
    def is_clean_win(self) -> bool:
        return self.parked and not self.bumps

    @property
    def score(self) -> int:
        penalty = 5 * self.ticks * TICK + 25 * self.direction_changes + 100 * self.bumps
        return max(0, round(1000 - penalty))

    def after(self, motion: Motion, clearance: float, *, resting_in_bay: bool) -> "Tally":
        direction = int(np.sign(motion.speed)) or self.direction
        touching = motion.halt == Halt.CONTACT or (self.touching and clearance < _CLEAR)
        return Tally(
            self.ticks + bool(direction),
            direction,
            self.direction_changes + (direction * self.direction < 0),
            self.bumps + (touching and not self.touching),
            touching,
            min(self.least_clearance, clearance),
            self.settled + 1 if resting_in_bay and direction else 0,
        )


def gap_at(site: Site, rig: Rig, pose: Pose) -> Gap:
    """The least of the bodies' gap to a wall and the wheels' gap to a kerb."""
    walls, kerbs = _walls_and_kerbs(site)
    gap = walls.gap(outline_of(rig).polygons(pose))
    if not kerbs:
        return gap
    footprint = footprint_of(rig, with_wheels=True)
    return min(
        gap, kerbs.gap(footprint.polygons(pose)[footprint.is_wheels]), key=lambda gap: gap.width
    )


@lru_cache(maxsize=8)
def _walls_and_kerbs(site: Site) -> tuple[Site, Site]:
    walls, kerbs = (tuple(each for each in site if each.kerb == kerb) for kerb in (False, True))
    return Site(walls), Site(kerbs)


def _under(site: Site, rig: Rig, pose: Pose) -> set[int]:
    """The obstacles that the rig stands on."""
    footprint = footprint_of(rig, with_wheels=True)
    parts, obstacles = site.touches(footprint.polygons(pose))
    return set(obstacles[footprint.is_wheels[parts] == site.kerbs[obstacles]].tolist())


def stop_at_contact(
    site: Site, rig: Rig, start: Pose, clearance: float, motion: Motion
) -> tuple[Motion, Gap]:
    """Cut short the tick that led from `start`, with that `clearance`, to `motion`.

    The rig goes on in steps that move no point of it further than the clearance, so it cannot pass
    through anything, however thin.
    """
    outline = outline_of(rig)
    sweep = np.linalg.norm(outline.at(motion.pose) - outline.at(start), axis=-1).max()
    reached, share = start, 0.0
    while True:
        share += max(clearance - SKIN, SKIN / 2) / max(sweep, 1e-12)
        distance = share * motion.speed * TICK
        pose = motion.pose if share >= 1 else rig.advance(start, motion.steer, distance)
        gap = gap_at(site, rig, pose)
        if gap.width < min(0.9 * SKIN, clearance):
            stopped = replace(motion, pose=reached, speed=0.0, halt=Halt.CONTACT)
            return stopped, gap_at(site, rig, reached)
        if share >= 1:
            return motion, gap
        reached, clearance = pose, gap.width


@lru_cache(maxsize=8)
def line_up(level: Level, rig: Rig) -> tuple[Pose, Site]:
    """Where `rig` starts, and the obstacles that count.

    A rig that is larger than the level's own may not fit on its mark. It starts at the nearest
    place that is clear, and where there is none, the obstacles under it are left out.
    """
    outline, site = outline_of(rig), level.site
    along, across = np.meshgrid(np.linspace(-0.5, 1, 25), np.linspace(-1, 1, 5))
    offsets = np.stack(
        [along.ravel() * min(outline.length, 40), across.ravel() * rig.width], axis=1
    )
    offsets = offsets[np.argsort(np.hypot(*offsets.T), kind="stable")]
    on_mark = rig.start(position=level.position, heading=level.heading)
    for shift in to_world(offsets, (0.0, 0.0), level.heading):
        shifted = replace(on_mark, axles=on_mark.axles + shift)
        if not _under(site, rig, shifted):
            return shifted, site
    under = _under(site, rig, on_mark)
    others = (each for index, each in enumerate(site.obstacles) if index not in under)
    return on_mark, replace(site, obstacles=tuple(others))
