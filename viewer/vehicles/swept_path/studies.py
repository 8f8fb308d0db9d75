"""A sweep on a site, and all that can be found from the two. Every verdict is made here."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Gap, Obstacle, Site, listed, one_line
from viewer.vehicles.model.verdicts import Doubt, Verdict, deciding
from viewer.vehicles.swept_path import turns
from viewer.vehicles.swept_path.conflicts import Check, Encounter
from viewer.vehicles.swept_path.envelopes import (
    PRECISION,
    body_chains,
    swept_width,
    wheel_chains,
)
from viewer.vehicles.swept_path.following import other_readings
from viewer.vehicles.swept_path.routes import Route
from viewer.vehicles.swept_path.sweep import Sweep

LARGEST_MARGIN = 100  # metres
FAR, _TOO_FAR = 100, 1000  # metres from a route to its site, for a doubt and for a refusal
OVERSTEP = 0.05  # metres past the edge of the known ground that do not count as leaving it
FAR_FROM_SITE = Doubt(
    f"Nothing on the site is within {FAR} m of the route. Give both in the same coordinates and "
    "unit."
)
TRIPLE_WARNING = (
    "For a triple this model's inside radius is 0.15 m larger than AASHTO's, so it may understate "
    "the room needed."
)


@dataclass(frozen=True, eq=False)
class Study:
    """Each finding is worked out when it is first asked for."""

    vehicle: str
    sweep: Sweep
    site: Site | None = None
    margin: float = 0.0
    steps: tuple[str, ...] = ()  # a plan's directions
    failure: str = ""  # why it does not fit, though the sweep itself may: there is no way out
    more_doubts: tuple[Doubt, ...] = ()  # likewise
    way_out: "Study | None" = None  # which is drawn with it
    precision: float = PRECISION  # metres to which the swept ground is traced

    @property
    def coordinates(self) -> Coordinates:
        """Those of the input, in which the results are drawn."""
        return self.sweep.route.coordinates

    @cached_property
    def envelope(self) -> "shapely.Geometry":
        return self._walls.ground

    @cached_property
    def swept_width(self) -> float:
        return swept_width(self.sweep)

    @cached_property
    def radii(self) -> dict[str, Array]:
        return turns.radii_of(self.sweep)

    @cached_property
    def tail_swing(self) -> float | None:
        return turns.tail_swing_of(self.sweep)

    @cached_property
    def dimensions(self) -> list[turns.Dimension]:
        return turns.dimensions_of(self.sweep, self.radii)

    @property
    def keeps_to_the_ring(self) -> bool | None:
        return turns.keeps_to_the_ring(self.sweep, self.radii)

    @cached_property
    def encounters(self) -> list[Encounter]:
        """In the order met."""
        found = [each for check in self._checks for each in check.encounters(self.margin)]
        return sorted(found, key=lambda each: each.sample)

    @property
    def first_hit(self) -> Encounter | None:
        return next((each for each in self.encounters if each.conflict.hit), None)

    @cached_property
    def gap(self) -> Gap | None:
        """The least clearance, of bodies from walls and of tyres from kerbs."""
        gaps = (check.gap() for check in self._checks)
        return min(gaps, key=lambda gap: gap.width, default=None)

    @cached_property
    def outside(self) -> "shapely.Geometry | None":
        """The ground that it sweeps beyond the known ground, if it sweeps any."""
        if self._known is None or shapely.covers(self._known, self._walls.hulls).all():
            return None
        outside = shapely.difference(self.envelope, self._known)
        return None if outside.is_empty else outside

    @property
    def verdict(self) -> Verdict | None:
        """None where there is no site to fit."""
        if self.site is None or (not self.site and self.site.area is None):
            return None
        if not self._is_clear:
            return "does not fit"
        return "undecided" if self.doubts else "fits"

    @property
    def fits(self) -> bool:
        """With no site, whether it can follow its route."""
        return self.verdict == "fits" if self.verdict else self._is_clear

    @cached_property
    def doubts(self) -> list[str]:
        """Those that could change the verdict."""
        doubts = [*self._standing_doubts()]
        if not self._is_clear:
            worst = (each.depth + self.margin - each.clearance for each, *_ in self.encounters)
            return deciding(doubts, max(worst, default=math.inf))
        found = deciding(doubts, math.inf)
        if self.gap:
            found = self._against(self._checks, doubts, self.gap.width, self.margin)
        if self._known is not None and not self.outside:
            found += self._near_the_edge(self._known)
        return list(dict.fromkeys(found))

    @property
    def standing_doubts(self) -> list[str]:
        """Those that hold whatever the clearance is, which are quick to find."""
        return deciding(self._standing_doubts(), math.inf)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read and how it was taken. None of it can change the verdict."""
        site = Site(()) if self.site is None else self.site
        notes = [*(site.source.notes if site.source else ()), *self.sweep.route.notes]
        crossed = [
            name
            for name, line in zip(site.line_names, site.lines, strict=False)
            if name and shapely.intersects(self.envelope, shapely.LineString(line))
        ]
        if crossed:
            notes.append(f"It crosses {listed(crossed, 8)}. A line is paint, unless it is a kerb.")
        return tuple(dict.fromkeys(notes))

    @property
    def _is_clear(self) -> bool:
        return not (self.encounters or self.sweep.problem or self.failure)

    def _against(
        self, checks: list[Check], doubts: list[Doubt], gap: float, margin: float
    ) -> list[str]:
        """Those that could use up a `gap`, with the clearance that other readings would lose."""
        losses: dict[str, float] = {}
        for text, other in self._readings:
            least = min(check.gap(other).width for check in checks)
            losses[text] = max(losses.get(text, 0.0), gap - least)
        return deciding([*doubts, *starmap(Doubt, losses.items())], gap - margin)

    def _near_the_edge(self, known: "shapely.Geometry") -> list[str]:
        """The doubts of where the rig is that could put it off the known ground."""
        sized = (each for each in self._doubts_of_inputs() if 0 < each.size < math.inf)
        doubts = [each for each in sized if each.is_of_place]
        if not (doubts or self._readings):
            return []
        edge = self._walls.against(Site((Obstacle("the edge", shapely.boundary(known)),)))
        return self._against([edge], doubts, edge.gap().width, 0.0)

    def _doubts_of_inputs(self) -> Iterator[Doubt]:
        if self.site is not None:
            yield from doubts_of(self.site, self.sweep.rig)
        yield from (*self.sweep.route.doubts, *self.sweep.doubts)

    def _standing_doubts(self) -> Iterator[Doubt]:
        """Those that come with the site, the path and the rig."""
        yield from self._doubts_of_inputs()
        if is_triple(self.sweep.rig):
            yield Doubt(f"{TRIPLE_WARNING} Leave that much more.", 0.15)
        if self.sweep.route.noun == "path" and self.gap and self.gap.width > FAR:
            yield FAR_FROM_SITE
        if self.outside:
            yield self._doubt_of_leaving(self.outside)
        if self.precision > PRECISION:
            yield Doubt("It is too close to tell while it moves. Let go of it.", 2 * self.precision)
        yield from self.more_doubts

    def _doubt_of_leaving(self, outside: "shapely.Geometry") -> Doubt:
        assert self.site is not None
        corners = shapely.get_coordinates(shapely.segmentize(outside, 0.5))
        reaches = shapely.distance(self.site.area, shapely.points(corners))
        # Roughly, so that a plan and the run that drives it say the same.
        farthest = corners[reaches > 0.9 * reaches.max()]
        place = self.coordinates.describe(np.median(farthest, axis=0).round())
        return Doubt(
            f"The rig leaves the known ground near {place}, by up to {math.ceil(reaches.max())} m. "
            "Draw what is there, or give an area that takes it in."
        )

    @cached_property
    def _readings(self) -> list[tuple[str, Sweep]]:
        return list(other_readings(self.sweep))

    @cached_property
    def _known(self) -> "shapely.Geometry | None":
        if self.site is None or self.site.area is None:
            return None
        known = shapely.buffer(self.site.area, OVERSTEP, join_style="mitre")
        shapely.prepare(known)
        return known

    @cached_property
    def _walls(self) -> Check:
        site = Site(()) if self.site is None else self.site
        return Check(
            body_chains(self.sweep, self.precision),
            site.only(~site.kerbs) if site.kerbs.any() else site,
        )

    @cached_property
    def _checks(self) -> list[Check]:
        if not self.site:
            return []
        checks = [] if self.site.kerbs.all() else [self._walls]
        if self.site.kerbs.any():
            checks.append(
                Check(wheel_chains(self.sweep, self.precision), self.site.only(self.site.kerbs))
            )
        return checks


def study_of(vehicle: str, sweep: Sweep, site: Site | None, margin: float = 0.0) -> Study:
    """Refuses a route that is nowhere near its site, as that would always fit."""
    if site:
        _require_near(sweep.route, site)
    elif site is not None and site.area is not None:
        _require_near(sweep.route, Site((Obstacle("the area", site.area),)))
    return Study(vehicle, sweep, site, margin)


def is_triple(rig: Rig) -> bool:
    return sum(trailer.hitch <= 0 for trailer in rig.trailers) > 2


def doubts_of(site: Site, rig: Rig) -> list[Doubt]:
    """Those that hold wherever on the site the rig goes."""
    doubts = list(site.source.doubts if site.source else ())
    if too_small := doubt_about_unit(site, rig):
        doubts.append(Doubt(f"{too_small} Give the unit that it was drawn in."))
    return doubts


def _require_near(route: Route, site: Site) -> None:
    def distance_to(points: Array) -> float:
        return site.gap(np.array([shapely.linestrings(points)])).width

    points = np.concatenate([route.points, route.beyond])
    points = points[np.linspace(0, len(points) - 1, 50).astype(int)]
    if (distance := distance_to(points)) > _TOO_FAR + route.stations[-1] / 50:
        cure = "Give both in the same coordinates and unit."
        if route.turn:
            cure = "A turn is about the origin: draw it as a path, or move the site there."
        elif distance_to(points[:, ::-1]) < FAR:
            cure = "Its x and y seem to be swapped: head its columns x and y."
        kilometres = f"{distance / 1000:,.{0 if distance > 1e4 else 1}f}"
        noun = "turn" if route.turn else route.noun
        raise InputError(f"The {noun} is {kilometres} km from the site. {cure}")


def doubt_about_unit(site: Site, rig: Rig) -> str | None:
    """A drawing's header often names another unit than the one that it was drawn in."""
    length, source = outline_of(rig).length, site.source
    if not (source and source.declared_span and source.declared_span < length):
        return None
    return (
        f"Taken in its own unit, all of {one_line(source.name)} is {source.declared_span:.2f} m "
        f"across, which is smaller than the rig's {length:.2f} m."
    )
