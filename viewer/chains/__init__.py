"""Planar inverse kinematics, for one chain, a hundred thousand, or a skeleton that branches."""

from typing import TYPE_CHECKING

from viewer.base.lazy_names import lazy_names
from viewer.chains.planar.interface import Solution, follow, forward, solve
from viewer.chains.planar.trees import TreeSolution, solve_tree

if TYPE_CHECKING:
    from viewer.chains.planar.skeleton_files import Skeleton, load_skeleton

__all__ = [
    "Skeleton",
    "Solution",
    "TreeSolution",
    "follow",
    "forward",
    "load_skeleton",
    "solve",
    "solve_tree",
]
__getattr__ = lazy_names(
    globals(), dict.fromkeys(("Skeleton", "load_skeleton"), "planar.skeleton_files")
)
