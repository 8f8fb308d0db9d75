"""Inverse kinematics: for chains and skeletons in the plane, and for robots in three dimensions."""

from typing import TYPE_CHECKING

from viewer.base.lazy_names import lazy_names
from viewer.chains.planar.interface import Solution, follow, forward, solve
from viewer.chains.planar.trees import TreeSolution, solve_tree

if TYPE_CHECKING:
    from viewer.chains.planar.skeleton_files import Skeleton, load_skeleton
    from viewer.chains.spatial.robot import Robot, RobotSolution, load_robot

__all__ = [
    "Robot",
    "RobotSolution",
    "Skeleton",
    "Solution",
    "TreeSolution",
    "follow",
    "forward",
    "load_robot",
    "load_skeleton",
    "solve",
    "solve_tree",
]
__getattr__ = lazy_names(
    globals(),
    dict.fromkeys(("Skeleton", "load_skeleton"), "planar.skeleton_files")
    | dict.fromkeys(("Robot", "RobotSolution", "load_robot"), "spatial.robot"),
)
