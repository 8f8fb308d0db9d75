"""A vehicle and its trailers: how they roll, park, sweep the ground and sway."""

from typing import TYPE_CHECKING

from viewer.base.lazy_names import lazy_names
from viewer.vehicles.model.rig import Pose, Rig, Trailer

if TYPE_CHECKING:
    from viewer.vehicles.dynamics.modes import critical_speed, sway_modes
    from viewer.vehicles.formats.site_loading import load_site
    from viewer.vehicles.formats.vehicle_files import load_rig
    from viewer.vehicles.planning.planner import plan
    from viewer.vehicles.swept_path.interface import sweep

__all__ = [
    "Pose",
    "Rig",
    "Trailer",
    "critical_speed",
    "load_rig",
    "load_site",
    "plan",
    "sway_modes",
    "sweep",
]

# Each is imported on first use, so that a program that only rolls a rig loads none of the rest.
_HOMES = {
    "critical_speed": "dynamics.modes",
    "load_rig": "formats.vehicle_files",
    "load_site": "formats.site_loading",
    "plan": "planning.planner",
    "sway_modes": "dynamics.modes",
    "sweep": "swept_path.interface",
}
__getattr__ = lazy_names(globals(), _HOMES)
