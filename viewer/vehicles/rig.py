"""Where a Rig that release 1.0 pickled looks for its classes, so that such a file still opens."""

from viewer.vehicles.model.rig import Pose, Rig, Trailer

__all__ = ["Pose", "Rig", "Trailer"]
