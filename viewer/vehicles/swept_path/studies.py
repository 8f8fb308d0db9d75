"""A sweep on a site, and all that can be found from the two."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.model.coordinates import Coordinates
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Gap, Site, one_line
from viewer.vehicles.swept_path import turns
from viewer.vehicles.swept_path.conflicts import Check, Encounter
from viewer.vehicles.swept_path.envelopes import (
    Chain,
    axle_chains,
    body_chains,
    ground_of,
    swept_width,
    tyre_chains,
)
from viewer.vehicles.swept_path.routes import Route
from viewer.vehicles.swept_path.sweep import Sweep

LARGEST_MARGIN = 100  # metres
_FAR, _TOO_FAR = 100, 1000  # metres from a route to its site, for a note and for a refusal


@dataclass(frozen=True, eq=False)
class Study:
    """Each finding is worked out when it is first asked for."""

    vehicle: str
    sweep: Sweep
    site: Site | None = None
    margin: float = 0.0
    full_name: str = ""  # the `name` in the vehicle's file

    @property
    def coordinates(self) -> Coordinates:
        """Those of the input, in which the results are drawn."""
        return self.sweep.route.coordinates

    @cached_property
    def envelope(self) -> "shapely.Geometry":
        return ground_of(self._bodies)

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
        found = [
            each for check, ground in self._checks for each in check.encounters(self.margin, ground)
        ]
        return sorted(found, key=lambda each: each.sample)

    @property
    def first_hit(self) -> Encounter | None:
        return next((each for each in self.encounters if each.conflict.hit), None)

    @cached_property
    def gap(self) -> Gap | None:
        """The least clearance, of bodies from walls and of tyres from kerbs."""
        gaps = (check.gap() for check, _ in self._checks)
        return min(gaps, key=lambda gap: gap.width, default=None)

    @property
    def fits(self) -> bool:
        return not (self.encounters or self.sweep.problem)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read, and what had to be assumed."""
        notes = (self.site.source.notes if self.site and self.site.source else ()) + (
            self.sweep.route.notes
        )
        if self.gap and self.gap.width > _FAR:
            notes += ("Nothing is near the route. Check that it has the site's coordinates.",)
        return tuple(dict.fromkeys(notes))

    @cached_property
    def _bodies(self) -> list[Chain]:
        return body_chains(self.sweep)

    @cached_property
    def _checks(self) -> list[tuple[Check, Callable[[], "shapely.Geometry"]]]:
        """Bodies against walls and tyres against kerbs, each with the ground that it sweeps."""
        checks, site = [], self.site or Site(())
        if not site.kerbs.all():
            walls = site.only(~site.kerbs) if site.kerbs.any() else site
            checks.append((Check(self._bodies, walls), lambda: self.envelope))
        if site.kerbs.any():
            tyres = Check(tyre_chains(self.sweep), site.only(site.kerbs))
            checks.append((tyres, lambda: ground_of(axle_chains(self.sweep))))
        return checks


def study_of(
    vehicle: str, sweep: Sweep, site: Site | None, margin: float = 0.0, full_name: str = ""
) -> Study:
    """Refuses a route that is nowhere near its site, as that would always fit."""
    if site:
        _require_near(sweep.route, site)
    return Study(vehicle, sweep, site, margin, full_name)


def _require_near(route: Route, site: Site) -> None:
    def distance_to(points: Array) -> float:
        return site.gap(np.array([shapely.linestrings(points)])).width

    points = np.concatenate([route.points, route.beyond])
    points = points[np.linspace(0, len(points) - 1, 50).astype(int)]
    if (distance := distance_to(points)) > _TOO_FAR + route.stations[-1] / 50:
        cure = "Give both in the same coordinates and unit."
        if route.turn:
            cure = "A turn is about the origin: draw it as a path, or move the site there."
        elif distance_to(points[:, ::-1]) < _FAR:
            cure = "Its x and y seem to be swapped: head its columns x and y."
        kilometres = f"{distance / 1000:,.{0 if distance > 1e4 else 1}f}"
        noun = "turn" if route.turn else route.noun
        raise InputError(f"The {noun} is {kilometres} km from the site. {cure}")


def doubt_about_unit(site: Site, rig: Rig) -> str | None:
    """A drawing's header often names another unit than the one that it was drawn in."""
    length = outline_of(rig).length
    if not site.source or (site.source.declared_span or math.inf) >= length:
        return None
    return (
        f"Taken in {site.coordinates.unit_name}, all of {one_line(site.source.name)} is "
        f"{site.source.declared_span:.2f} m across, which is smaller than the rig's {length:.2f} m."
    )
