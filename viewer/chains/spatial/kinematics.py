"""Forward kinematics of a tree of joints, in the form that kernels take.

Fixed joints are folded into their neighbours, and each moving joint's frame is turned so that it
acts along z. A joint then costs one product of frames and one turn in a plane. A frame is twelve
numbers: its x, y and z axes, then its position.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inner_inlined, kernel
from viewer.chains.planar.geometry import rotor
from viewer.chains.spatial.transforms import z_along
from viewer.chains.spatial.urdf import Description

# A moving joint. Node 0 is the root link, and every other comes after its parent.
NODE = np.dtype(
    [
        ("parent", "i8"),
        ("variable", "i8"),  # its value is multiplier × this variable's + offset
        ("multiplier", "f8"),
        ("offset", "f8"),
        ("slides", "?"),
        ("origin", "f8", 12),  # in its parent's frame, at a value of 0
        ("frame", "f8", 12),  # in the root's frame, at the present value
    ],
    align=True,
)
# A link, which is fixed to a node.
MOUNT = np.dtype([("node", "i8"), ("origin", "f8", 12)], align=True)

Vector = tuple[float, float, float]
Frame = Any  # twelve numbers


class Tree:
    """A robot's moving joints as NODE records, and where each link is mounted on them."""

    def __init__(self, description: Description, variables: Sequence[str]) -> None:
        numbers = {name: number for number, name in enumerate(variables)}
        mounts = {description.root: (0, np.eye(4))}
        rows = [(0, 0, 0.0, 0.0, False, as_frame(np.eye(4)), as_frame(np.eye(4)))]
        for joint in description.outward:
            parent, origin = mounts[joint.parent]
            if joint.kind == "fixed":
                mounts[joint.child] = parent, origin @ joint.origin
                continue
            turned = z_along(joint.axis)
            mounts[joint.child] = len(rows), turned.T
            frame, slides = as_frame(origin @ joint.origin @ turned), joint.kind == "prismatic"
            drive = numbers[joint.leader], joint.multiplier, joint.offset
            rows.append((parent, *drive, slides, frame, frame))
        self.nodes = np.array(rows, NODE)
        kinds = {joint.name: joint.kind for joint in description.joints}
        self.slides = np.array([kinds[name] == "prismatic" for name in variables], bool)
        self._parents: list[int] = self.nodes["parent"].tolist()
        self._mounts = {link: (node, as_frame(pose)) for link, (node, pose) in mounts.items()}

    def node_of(self, link: str) -> int:
        """The one that a link is fixed to."""
        return self._mounts[link][0]

    def path_to(self, link: str) -> list[int]:
        """The nodes that move a link, from the root outward."""
        node, path = self.node_of(link), []
        while node:
            path.append(node)
            node = self._parents[node]
        return path[::-1]

    def variables_of(self, link: str) -> set[int]:
        return set(self.nodes["variable"][self.path_to(link)].tolist())

    def pruned(self, links: Iterable[str]) -> tuple[Array, Array]:
        """Only the nodes that move `links`, and the MOUNT of each link on those."""
        kept = sorted({0}.union(*map(self.path_to, links)))
        nodes, mounts = self.nodes[kept], np.array([self._mounts[link] for link in links], MOUNT)
        nodes["parent"] = np.searchsorted(kept, nodes["parent"])
        mounts["node"] = np.searchsorted(kept, mounts["node"])
        return nodes, mounts


def as_frame(pose: Array) -> Array:
    return pose[:3].T.ravel()


@inner_inlined
def mix(a: float, u: Vector, b: float, v: Vector) -> Vector:
    return a * u[0] + b * v[0], a * u[1] + b * v[1], a * u[2] + b * v[2]


@inner_inlined
def dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@inner_inlined
def cross(u: Vector, v: Vector) -> Vector:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@inner_inlined
def rotated(frame: Frame, v: Vector) -> Vector:
    return (
        frame[0] * v[0] + frame[3] * v[1] + frame[6] * v[2],
        frame[1] * v[0] + frame[4] * v[1] + frame[7] * v[2],
        frame[2] * v[0] + frame[5] * v[1] + frame[8] * v[2],
    )


@inner_inlined
def composed(outer: Frame, inner: Frame) -> tuple[Vector, Vector, Vector, Vector]:
    """The axes and the position of `inner`, which is given in the frame `outer`."""
    x, y, z = rotated(outer, (inner[9], inner[10], inner[11]))
    return (
        rotated(outer, (inner[0], inner[1], inner[2])),
        rotated(outer, (inner[3], inner[4], inner[5])),
        rotated(outer, (inner[6], inner[7], inner[8])),
        (outer[9] + x, outer[10] + y, outer[11] + z),
    )


@inner_inlined
def place_node(nodes: Array, index: int, variable: float) -> None:
    """Set a node's frame from its parent's, and from the value of its variable."""
    node = nodes[index]
    x, y, z, position = composed(nodes[node.parent].frame, node.origin)
    value = node.multiplier * variable + node.offset
    if node.slides:
        position = mix(1.0, position, value, z)
    else:
        turn = rotor(value)
        x, y = mix(turn.real, x, turn.imag, y), mix(-turn.imag, x, turn.real, y)
    frame = node.frame
    frame[0], frame[1], frame[2], frame[3], frame[4], frame[5] = x + y
    frame[6], frame[7], frame[8], frame[9], frame[10], frame[11] = z + position


@kernel
def place_links(nodes: Array, mounts: Array, values: Array, poses: Array) -> None:
    """Fill (m, links, 4, 4) `poses` from (m, variables) `values`."""
    nodes = nodes.copy()  # other threads have them
    for row in range(len(values)):
        for index in range(1, len(nodes)):
            place_node(nodes, index, values[row, nodes[index].variable])
        for link in range(len(mounts)):
            columns = composed(nodes[mounts[link].node].frame, mounts[link].origin)
            for across in range(4):
                for down in range(3):
                    poses[row, link, down, across] = columns[across][down]
                poses[row, link, 3, across] = across == 3
