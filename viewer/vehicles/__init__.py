"""Towing kinematics: a vehicle and its trailers, on wheels that never slip."""

from viewer.vehicles.rig import Pose, Rig, Trailer

__all__ = ["Pose", "Rig", "Trailer"]
