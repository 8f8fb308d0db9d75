"""Figures that are possible, but are more likely a slip of units or of where to measure from."""

from collections.abc import Iterator

import numpy as np

from viewer.vehicles.dynamics.chassis import (
    GRAVITY,
    Chassis,
    axle_name,
    is_semitrailer,
    unit_name,
    units_of,
)

_USUAL_TYRES = (1.0, 60.0)  # cornering stiffness for each newton of load, a radian; most are 4-15
_USUAL_SPREAD = (0.06, 0.7)  # radius of gyration over the body's diagonal; a slab's is 0.29
_HEAVIEST_DRAWBAR = 0.5  # of a trailer's weight


def warnings_about(chassis: Chassis) -> Iterator[str]:
    """A sentence or two for each."""
    for axle, ratio in enumerate(chassis.stiffnesses / chassis.axle_loads):
        if not _USUAL_TYRES[0] < ratio < _USUAL_TYRES[1]:
            yield (
                f"The cornering_stiffness of {axle_name(axle)} is {ratio:.2g} times its load, "
                "where 4 to 15 is usual. It is in newtons a radian, for the whole axle."
            )
    for index, unit in enumerate(units_of(chassis.rig)):
        radius = np.sqrt(chassis.inertias[index] / unit.mass)
        spread = radius / np.hypot(np.ptp(chassis.bodies[index]), unit.width)
        if not _USUAL_SPREAD[0] < spread < _USUAL_SPREAD[1]:
            yield (
                f"The yaw_inertia of {unit_name(index)} would put its mass {radius:.2g} m from its "
                "centre, which does not suit its size. It is in kg·m², whatever the file's unit."
            )
    for index, trailer in enumerate(chassis.rig.trailers):
        share = chassis.hitch_loads[index] / GRAVITY / trailer.mass
        is_given = trailer.centre_of_mass is not None
        if is_given and share > _HEAVIEST_DRAWBAR and not is_semitrailer(trailer):
            yield (
                f"The drawbar of {unit_name(index + 1)} carries {share:.0%} of its weight. "
                "centre_of_mass is measured forward from its axle, not back from its hitch."
            )
