"""Other libraries, set up to solve the same planar problems. Each returns the joints' angles."""

import math
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.threads import thread_count
from viewer.chains.planar.poses import bones_above
from viewer.chains.planar.segments import HEADING_TOLERANCE

INSTALL = "pip install optik-py ikpy mink pin roboticstoolbox-python example-robot-data"

_MINK_STEPS = 50


class Entrant(NamedTuple):
    name: str
    rows: Array  # the problems that it is timed on
    run: Callable[[], Any]  # the part that is timed
    angles: Callable[..., Array]  # from what `run` returned


def optik_peers(
    start: Array, limit: float, tolerance: float, targets: Array, headings: Array | None = None
) -> list[Entrant]:
    """An arm of unit segments, to our tolerances, on one thread and on all."""
    import optik

    count = len(start)
    parts = ['<robot name="arm"><link name="link0"/>']
    for index in range(count + 1):
        parts.append(
            f'<link name="link{index + 1}"/>'
            f'<joint name="joint{index}" type="{"revolute" if index < count else "fixed"}">'
            f'<parent link="link{index}"/><child link="link{index + 1}"/>'
            f'<origin xyz="{min(index, 1)} 0 0"/><axis xyz="0 0 1"/>'
            f'<limit lower="{-limit}" upper="{limit}" effort="1" velocity="1"/></joint>'
        )
    frames = np.tile(np.eye(4), (len(targets), 1, 1))
    frames[:, :2, 3] = targets
    weight = 0.0
    if headings is not None:
        cosines, sines = np.cos(headings), np.sin(headings)
        frames[:, :2, :2] = np.array([[cosines, -sines], [sines, cosines]]).transpose(2, 0, 1)
        weight = tolerance / HEADING_TOLERANCE
    goals, first = frames.tolist(), start.tolist()  # lists are its fastest input
    config = optik.SolverConfig(tol_f=tolerance**2, angular_weight=[weight] * 3)

    def entrant(threads: int) -> Entrant:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "arm.urdf")).write_text("".join(parts) + "</robot>")
            robot = optik.Robot.from_urdf_file(str(path), "link0", f"link{count + 1}")
        robot.set_parallelism(threads)
        return Entrant(
            f"optik-py {version('optik-py')}, parallelism {threads}",
            np.arange(len(targets)),
            lambda: [robot.ik(config, goal, first) for goal in goals],
            lambda answers: np.array([answer[0] if answer else first for answer in answers]),
        )

    return [entrant(threads) for threads in sorted({1, thread_count()})]


def ikpy_peer(start: Array, limit: float, targets: Array) -> Entrant:
    from ikpy.chain import Chain
    from ikpy.link import OriginLink, URDFLink

    links = [OriginLink()]
    for index in range(len(start)):
        origin = [min(index, 1), 0, 0]
        links.append(URDFLink(str(index), origin, [0, 0, 0], [0, 0, 1], bounds=(-limit, limit)))
    links.append(URDFLink("tip", [1, 0, 0], [0, 0, 0], joint_type="fixed"))
    chain = Chain(links, active_links_mask=[False, *[True] * len(start), False])
    first = [0, *start, 0]
    return Entrant(
        f"ikpy {version('ikpy')}",
        np.arange(len(targets)),
        lambda: [chain.inverse_kinematics([x, y, 0], initial_position=first) for x, y in targets],
        lambda answers: np.array(answers)[:, 1:-1],
    )


def mink_peer(
    parents: Array, lengths: Array, limits: Array, start: Array, tips: list[int], tolerance: float
) -> Callable[[Array], Array | None]:
    """A function from the tips' targets to angles, or None where its steps do not arrive."""
    import mink
    import mujoco

    above, spec = bones_above(parents), mujoco.MjSpec()
    spec.compiler.degree = False
    bodies = [spec.worldbody]
    for bone in range(1, len(parents)):
        offset = lengths[parents[bone]] if parents[bone] else 0
        bodies.append(body := bodies[above[bone]].add_body(pos=[offset, 0, 0]))
        body.add_joint(name=str(bone), axis=[0, 0, 1], range=limits[bone])
        body.add_geom(size=[0.01, 0, 0], contype=0, conaffinity=0)
        body.add_site(name=str(bone), pos=[lengths[bone], 0, 0])
    model = spec.compile()
    order = [model.joint(str(bone)).qposadr[0] for bone in range(1, len(parents))]
    sites = [model.site(str(tip)).id for tip in tips]
    first = start[1:][np.argsort(order)]
    configuration, bounds = mink.Configuration(model), [mink.ConfigurationLimit(model)]
    tasks = [mink.FrameTask(str(tip), "site", 1.0, 0.0, lm_damping=1.0) for tip in tips]

    def solve(targets: Array) -> Array | None:
        configuration.update(first)
        for task, (x, y) in zip(tasks, targets, strict=True):
            task.set_target(mink.SE3.from_translation(np.array([x, y, 0])))
        for _ in range(_MINK_STEPS):
            places = configuration.data.site_xpos[sites, :2]
            if max(map(math.dist, places, targets)) <= tolerance:
                return np.append(0, configuration.q[order])
            velocity = mink.solve_ik(configuration, tasks, 1.0, "daqp", 1e-6, limits=bounds)
            configuration.integrate_inplace(velocity, 1.0)
        return None

    return solve
