"""Robots for the tests, and forward kinematics for them that shares no code with the library's."""

import numpy as np


def joint(name, kind, parent, child, xyz="0 0 0", rpy="0 0 0", axis="0 0 1", limits=None, more=""):
    limit = f'<limit lower="{limits[0]}" upper="{limits[1]}"/>' if limits else ""
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>{limit}{more}</joint>\n'
    )


def urdf(links, *elements):
    named = "".join(f'<link name="{link}"/>\n' for link in links.split())
    return f'<?xml version="1.0"?>\n<robot name="test">\n{named}{"".join(elements)}</robot>\n'


def arm(axes, offsets, limits, base="base", prefix=""):
    """Its links' names, and its joints. The last link is `hand`."""
    links = [base, *(f"{prefix}link{number}" for number in range(len(axes))), f"{prefix}hand"]
    units = {"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}
    joints = [
        joint(
            f"{prefix}j{at}", "revolute", *links[at : at + 2], offset, axis=units[axis], limits=ends
        )
        for at, (axis, offset, ends) in enumerate(zip(axes, offsets, limits, strict=True))
    ]
    return " ".join(links[1:]), *joints, joint(f"{prefix}tool", "fixed", *links[-2:], "0 0 0.1")


def on_base(links, *joints):
    return urdf(f"base {links}", *joints)


_UP = ["0 0 0.2", "0 0 0.1", "0 0 0.4", "0 0 0.2", "0 0 0.2", "0 0 0.05"]
SIX = on_base(*arm("zyyzyz", _UP, [(-6.3, 6.3), (-2, 2), (-2.6, 2.6), *[(-3, 3)] * 3]))
_SEVEN = "zyzyzyz", ["0 0 0.3", "0 0 0", "0 0 0.2", "0.08 0 0.2", "0 0 0.2", "0 0 0.2", "0.05 0 0"]
_SEVEN_LIMITS = [
    (-2.9, 2.9),
    (-1.8, 1.8),
    (-2.9, 2.9),
    (0.1, 2.9),
    (-2.9, 2.9),
    (-2, 2),
    (-2.9, 2.9),
]
SEVEN = on_base(*arm(*_SEVEN, _SEVEN_LIMITS))

# Two arms on one waist, and a leg that shares nothing with them.
_LEFT, _RIGHT = (arm(*_SEVEN, _SEVEN_LIMITS, f"{side}mount", side) for side in ("l_", "r_"))
_LEG = arm("xyy", ["0 0 -0.1", "0 0.1 0", "0 0 0.3"], [(-1, 1), (-2, 2), (0.2, 2.5)], prefix="leg_")
BODY = on_base(
    f"chest l_mount r_mount {_LEFT[0]} {_RIGHT[0]} {_LEG[0]}",
    joint("waist", "revolute", "base", "chest", limits=(-1, 1)),
    joint("l_fix", "fixed", "chest", "l_mount", "0 0.2 0.4", "-1.2 0 0"),
    joint("r_fix", "fixed", "chest", "r_mount", "0 -0.2 0.4", "1.2 0 0"),
    *_LEFT[1:],
    *_RIGHT[1:],
    *_LEG[1:],
)

# Every kind of joint, listed before its parent, with the oddities of real files.
ODD = urdf(
    "tip finger slider wheel base post thumb",
    joint(
        "curl",
        "revolute",
        "finger",
        "tip",
        "0.1 0 0",
        limits=(-9, 9),
        more='<mimic joint="grip" multiplier="0.5" offset="0.1"/>',
    ),
    joint("slide", "prismatic", "wheel", "slider", "0.3 0 0.1", "0.2 0 1", "0 3 4", (0.1, 0.6)),
    joint("spin", "continuous", "post", "wheel", "0 0 0.2", "0.3 -0.4 0.5", "1 1 -1", (-1, 1)),
    joint(
        "bolt",
        "fixed",
        "base",
        "post",
        "0.1 0.2 0.3",
        "0 1 0",
        "0 0 0",
        more='<mimic joint="spin"/>',
    ),
    joint(
        "grip",
        "revolute",
        "slider",
        "finger",
        "0 0.1 0",
        axis="0 -1 0",
        limits=(-9, 9),
        more='<mimic joint="pinch" multiplier="-2" offset="0.3"/>',
    ),
    joint("pinch", "revolute", "slider", "thumb", "0 -0.1 0", limits=(-0.5, 1)),
    '<transmission name="t"><joint name="spin"/></transmission>\n',
    '<gazebo><sensor:camera/><link name="ghost"/></gazebo>\n',
)


def turn(axis, angle):
    """A (4, 4) rotation, from the power series of the exponential."""
    x, y, z = np.multiply(axis, angle / np.linalg.norm(axis) / 64)
    small, term, total = (
        np.array([[0, -z, y, 0], [z, 0, -x, 0], [-y, x, 0, 0], [0] * 4]),
        np.eye(4),
        np.eye(4),
    )
    for power in range(1, 14):
        term = term @ small / power
        total = total + term
    return np.linalg.matrix_power(total, 64)


def shift(*position):
    return np.eye(4) + np.outer([*position, 0], (0, 0, 0, 1))


def odd_poses(slide, spin, pinch):
    x, y, z = np.eye(3)
    post = shift(0.1, 0.2, 0.3) @ turn(y, 1)
    wheel = (
        post
        @ shift(0, 0, 0.2)
        @ turn(z, 0.5)
        @ turn(y, -0.4)
        @ turn(x, 0.3)
        @ turn((1, 1, -1), spin)
    )
    slider = (
        wheel @ shift(0.3, 0, 0.1) @ turn(z, 1) @ turn(x, 0.2) @ shift(0, 0.6 * slide, 0.8 * slide)
    )
    grip = 0.3 - 2 * pinch
    finger = slider @ shift(0, 0.1, 0) @ turn(-y, grip)
    return {
        "tip": finger @ shift(0.1, 0, 0) @ turn(z, 0.1 + grip / 2),
        "finger": finger,
        "slider": slider,
        "wheel": wheel,
        "base": np.eye(4),
        "post": post,
        "thumb": slider @ shift(0, -0.1, 0) @ turn(z, pinch),
    }
