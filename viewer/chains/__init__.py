"""Planar inverse kinematics, for one chain or a hundred thousand."""

from viewer.chains.interface import Solution, follow, solve

__all__ = ["Solution", "follow", "solve"]
