"""The benchmark's trials of real robots, against Robotics Toolbox and mink.

Each target is where a random pose within the limits puts a link, and each start is another such
pose. Pinocchio makes the targets and judges the answers, to 1 mm and 1 mrad.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import files, version
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from scripts.chain_peers import Entrant
from scripts.skeleton_trials import is_within, race
from viewer.base.arrays import Array
from viewer.base.threads import thread_count
from viewer.chains import load_robot

TOLERANCE = 1e-3
ROUNDS = 5
ARMS = {"panda.urdf": "panda_link8", "ur5_robot.urdf": "tool0"}
_FEET = ["LF_FOOT", "RF_FOOT", "LH_FOOT", "RH_FOOT"]
_HANDS_AND_FEET = ["l_wrist", "r_wrist", "l_ankle", "r_ankle"]
_MINK_STEPS, _MINK_STARTS = 12, 200
_RUNS, _TICKS = 40, 600  # of following a target


class Problems:
    """A robot, some of its links, and random targets and starts for them."""

    def __init__(self, path: Path, links: Sequence[str], count: int, poses: bool = True) -> None:
        import pinocchio

        self.robot, self.links, self.poses = load_robot(path), links, poses
        self._model = pinocchio.buildModelFromUrdf(str(path))
        self._data = self._model.createData()
        self._joints = [self._model.joints[self._model.getJointId(j)] for j in self.robot.joints]
        self.ranges = np.nan_to_num(self.robot.limits, neginf=-np.pi, posinf=np.pi)
        low, high = self.ranges.T
        goals, self.starts = np.random.default_rng(0).uniform(low, high, (2, count, len(low)))
        self.frames = self.place(goals)
        print(f"{self.robot.name}: {', '.join(links)}\n")

    def place(self, values: Array) -> Array:
        """(m, links, 4, 4) by Pinocchio, whose continuous joints take a cosine and a sine."""
        import pinocchio

        numbers = [self._model.getFrameId(link, pinocchio.BODY) for link in self.links]
        frames, own = [], pinocchio.neutral(self._model)
        for row in values:
            for joint, value in zip(self._joints, row, strict=True):
                parts = (np.cos(value), np.sin(value)) if joint.nq == 2 else value
                own[joint.idx_q : joint.idx_q + joint.nq] = parts
            pinocchio.framesForwardKinematics(self._model, self._data, own)
            frames.append([self._data.oMf[number].homogeneous for number in numbers])
        return np.array(frames)

    def targets(self, frames: Array) -> dict[str, Array]:
        aims = frames if self.poses else frames[..., :3, 3]
        axis = frames.ndim - 3
        return {link: aims.take(number, axis) for number, link in enumerate(self.links)}

    def are_met(self, found: Array, wanted: Array) -> Array:
        distances = np.linalg.norm(found[..., :3, 3] - wanted[..., :3, 3], axis=-1)
        cosines = ((found[..., :3, :3] * wanted[..., :3, :3]).sum(axis=(-1, -2)) - 1) / 2
        return (distances <= TOLERANCE) & ((cosines >= np.cos(TOLERANCE)) | (not self.poses))

    def is_right(self, values: Array, rows: Array) -> Array:
        are_met = self.are_met(self.place(values), self.frames[rows]).all(axis=1)
        return are_met & is_within(values, self.robot.limits)

    def singly(self, count: int) -> Entrant:
        pairs = [(self.targets(self.frames[row]), self.starts[row]) for row in range(count)]
        solve = self.robot.solve
        return Entrant(
            "solve, one call a target",
            np.arange(count),
            lambda: [solve(targets, start=start).values for targets, start in pairs],
            np.array,
        )

    def together(self) -> Entrant:
        return Entrant(
            f"solve, one batch on {thread_count()} cores",
            np.arange(len(self.starts)),
            partial(self.robot.solve, self.targets(self.frames), start=self.starts),
            lambda found: found.values,
        )

    def bare_urdf(self) -> ElementTree.Element:
        """Its links and joints alone, so that no peer looks for meshes."""
        robot = ElementTree.parse(self.robot.description.path).getroot()
        robot[:] = [each for each in robot if each.tag in ("link", "joint")]
        for link in robot.findall("link"):
            link[:] = []
        return robot


def find_urdf(name: str, folder: Path | None) -> Path:
    """In the folder that was given, or else in the package example-robot-data."""
    if folder is not None:
        return folder / name
    paths = [each for each in files("example-robot-data") or () if each.name == name]
    return Path(max(str(each.locate()) for each in paths))  # of two ANYmals, the later is C


def toolbox_peers(problems: Problems, count: int) -> list[Entrant]:
    """`ik_LM` with Chan's damping, at its default gain and at the two that are quickest."""
    import roboticstoolbox
    from roboticstoolbox.models.URDF.URDFRobot import URDF_read

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "arm.urdf")).write_bytes(ElementTree.tostring(problems.bare_urdf()))
        arm = roboticstoolbox.Robot(URDF_read(path)[0]).ets(end=problems.links[0])
    pairs = list(zip(problems.frames[:count, 0], problems.starts[:count, : arm.n], strict=True))
    others = problems.starts[:count, arm.n :]  # such as a gripper's

    def entrant(gain: float) -> Entrant:
        solve = partial(arm.ik_LM, tol=TOLERANCE**2 / 2, k=gain, method="chan")
        return Entrant(
            f"Robotics Toolbox {version('roboticstoolbox-python')}, k = {gain}",
            np.arange(count),
            lambda: [solve(pose, start).q for pose, start in pairs],
            lambda answers: np.column_stack([answers, others]),
        )

    return [entrant(gain) for gain in (1.0, 0.1, 0.01)]


def mink_peer(problems: Problems, count: int) -> Entrant:
    """Steps of its quadratic program. It has no restarts, so it is given ours, limb by limb."""
    import mink
    import mujoco

    robot, tree = problems.robot, problems.bare_urdf()
    settings = {"fusestatic": "false", "boundmass": "1", "boundinertia": "1"}
    ElementTree.SubElement(ElementTree.SubElement(tree, "mujoco"), "compiler", settings)
    model = mujoco.MjModel.from_xml_string(ElementTree.tostring(tree, "unicode"))
    order = [model.joint(name).qposadr[0] for name in robot.joints]
    bodies = [model.body(link).id for link in problems.links]
    limbs = [sorted(robot.tree.variables_of(link)) for link in problems.links]
    configuration, bounds = mink.Configuration(model), [mink.ConfigurationLimit(model, gain=1.0)]
    turn_cost = 0.3 if problems.poses else 0.0
    tasks = [
        mink.FrameTask(link, "body", 1.0, turn_cost, lm_damping=0.05) for link in problems.links
    ]

    def solve(frames: Array, start: Array) -> Array:
        random, values, found = np.random.default_rng(0), start.copy(), frames.copy()
        for task, frame in zip(tasks, frames, strict=True):
            task.set_target(mink.SE3.from_matrix(frame))
        for _ in range(_MINK_STARTS):
            configuration.update(values[np.argsort(order)])
            for _ in range(_MINK_STEPS):
                step = mink.solve_ik(configuration, tasks, 1.0, "daqp", 1e-9, limits=bounds)
                configuration.integrate_inplace(step, 1.0)
                found[:, :3, 3] = configuration.data.xpos[bodies]
                found[:, :3, :3] = configuration.data.xmat[bodies].reshape(-1, 3, 3)
                are_met = problems.are_met(found, frames)
                if are_met.all():
                    return configuration.q[order]
            values = configuration.q[order]
            for number in np.flatnonzero(~are_met):
                values[limbs[number]] = random.uniform(*problems.ranges[limbs[number]].T)
        return values

    pairs = list(zip(problems.frames[:count], problems.starts[:count], strict=True))
    name = f"mink {version('mink')}"
    return Entrant(name, np.arange(count), lambda: [solve(*pair) for pair in pairs], np.array)


def _solved(problems: Problems, entrant: Entrant) -> float:
    return problems.is_right(entrant.angles(entrant.run()), entrant.rows).mean()


def arms(find: Callable[[str], Path]) -> bool:
    is_met = True
    for name, link in ARMS.items():
        problems = Problems(find(name), [link], 10_000)
        entrants = [problems.singly(2000), problems.together(), *toolbox_peers(problems, 2000)]
        ratios = race(entrants, problems.is_right, "Robotics Toolbox", ROUNDS)
        is_met &= bool(
            ratios[0] >= 5 and ratios[1] >= 12 and _solved(problems, entrants[1]) >= 0.999
        )
        print()
    print("The targets are 99.9% solved, and 5 and 12 times Robotics Toolbox at its best.")
    return is_met


def limbs(find: Callable[[str], Path]) -> bool:
    is_met = True
    bodies: list[tuple[Any, ...]] = [
        ("anymal.urdf", _FEET, False, 100),
        ("simple_humanoid.urdf", _HANDS_AND_FEET, True, 20),
    ]
    for name, links, poses, count in bodies:
        problems = Problems(find(name), links, 2000, poses)
        entrants = [problems.singly(2000), mink_peer(problems, count)]
        ratios = race(entrants, problems.is_right, "mink", 3)
        is_met &= bool(ratios[0] >= 20 and _solved(problems, entrants[0]) >= 0.99)
        print()
    print("The targets are 99% solved, and 20 times mink.")
    return is_met


def following(find: Callable[[str], Path]) -> bool:
    """The target is the hand of a twin whose joints each swing with a period of 6 to 21 s."""
    is_met = True
    for name, link in ARMS.items():
        problems = Problems(find(name), [link], 1)
        problems.robot.solve({link: problems.frames[0, 0]})
        print("| Share of each range | max_turn | Ticks on target | Largest turn | µs a tick |")
        print("|--:|--:|--:|--:|--:|")
        for share, max_turn in ((0.5, 0.1), (0.9, 0.1), (0.9, 0.3)):
            twins = _twins(problems, share)
            frames = problems.place(twins.reshape(_RUNS * _TICKS, -1))
            runs = zip(twins[:, 0], frames.reshape(_RUNS, _TICKS, 4, 4), strict=True)
            began = time.perf_counter()
            moves = np.array([_follow(problems, *run, max_turn) for run in runs])
            micros = 1e6 * (time.perf_counter() - began) / len(frames)
            hits = problems.are_met(problems.place(moves.reshape(len(frames), -1)), frames).mean()
            turn = np.abs(np.diff(moves, axis=1)).max()
            print(f"| {share:.0%} | {max_turn} | {hits:.2%} | {turn:.3f} | {micros:.0f} |")
            is_met &= bool(turn <= max_turn + 1e-9 and hits >= 0.99)
        print()
    print("The targets, in every row, are 99% of ticks and no turn over max_turn.")
    return is_met


def _twins(problems: Problems, share: float) -> Array:
    """(runs, ticks, joints) values, which use that share of each range, or of a full turn."""
    middles, halves = problems.ranges.mean(axis=1), np.ptp(problems.ranges, axis=1) / 2
    draws = np.random.default_rng(0).uniform((0, 0.3), (7, 1), (len(halves), _RUNS, 2))
    phases, speeds = draws.T[:, :, np.newaxis]
    swings = np.sin(phases + speeds * np.arange(_TICKS)[:, np.newaxis] / 60)
    return middles + share * np.minimum(halves, np.pi) * swings


def _follow(problems: Problems, values: Array, path: Array, max_turn: float) -> Array:
    moves = []
    for pose in path:
        found = problems.robot.solve({problems.links[0]: pose}, start=values, max_turn=max_turn)
        values = found.values
        moves.append(values)
    return np.array(moves)
