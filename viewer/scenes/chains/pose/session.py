"""The skeleton as the user last left it, apart from a drag that is under way or an idle sway."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.values import fold
from viewer.chains import forward
from viewer.chains.planar.skeleton_files import SKELETONS, Skeleton
from viewer.scene.scene import State
from viewer.scenes.chains.pose import edits
from viewer.scenes.editing.session import EditSession, digest_of

_MIDDLE, _ROOM = np.array([235.0, 205]), np.array([470.0, 320])  # px, for a skeleton as it opens
_LONGEST_OPENING = 110.0  # px, for its median bone
_REALS = ("lengths", "angles", "limits", "joints", "obstacles", "scale", "origin")


@dataclass(kw_only=True)
class Session(EditSession):
    noun = "skeleton"

    work: str = ""  # two lines of JSON: what a file would hold, in px, and then the pins
    opened: str = ""  # the table that it started from, as JSON
    names: str = ""  # of the bones in the state, by their numbers, as JSON

    @classmethod
    def on(cls, document: Document[Skeleton], state: State) -> "Session":
        """Put a skeleton in `state`, and begin a session on it."""
        skeleton = edits.within_one_turn(document.value)
        size = len(skeleton.parents)
        state.update(
            _placed(skeleton),
            parents=skeleton.parents.copy(),
            angles=skeleton.angles.copy(),
            limits=_finite(skeleton.limits),
            numbers=np.arange(size),  # a bone keeps its own as others are removed
            pinned=np.zeros(size, bool),
        )
        opened = json.dumps(document.table, default=lambda each: np.asarray(each).tolist())
        session = cls(opened=opened, names=json.dumps(dict(enumerate(skeleton.names))))
        session.work = session.snapshot(state)
        session.saved, session.stem = session.digest, document.name
        return session

    @property
    def text(self) -> str:
        return self.work

    def set_text(self, text: str) -> None:
        self.work = text

    @property
    def digest(self) -> str:
        return digest_of(self.work.partition("\n")[0])

    @property
    def title(self) -> str | None:
        return _skeleton_in(self.opened).name

    def snapshot(self, state: State) -> str:
        work = {name: (state[name] + 0.0).tolist() for name in _REALS}  # −0 becomes 0
        work |= {name: state[name].tolist() for name in ("parents", "numbers")}
        work["names"] = self.names_in(state)
        return f"{json.dumps(work)}\n{json.dumps(state['pinned'].tolist())}"

    def entries(self) -> State:
        """Its work, as entries of the state."""
        work, pinned = map(json.loads, self.work.splitlines())
        entries = {name: np.array(work[name]) for name in (*_REALS, "parents", "numbers")}
        entries["obstacles"] = entries["obstacles"].reshape(-1, 3)
        return entries | {"pinned": np.array(pinned)}

    def restore(self, state: State) -> None:
        state.update(self.entries())
        work = json.loads(self.work.partition("\n")[0])
        self.names = json.dumps(dict(zip(work["numbers"], work["names"], strict=True)))

    def names_in(self, state: State) -> tuple[str, ...]:
        names = json.loads(self.names)
        return tuple(names[str(number)] for number in state["numbers"])

    def rename(self, state: State, bone: int, name: str) -> None:
        self.names = json.dumps(json.loads(self.names) | {str(state["numbers"][bone]): name})

    def name_new_bone(self, state: State) -> None:
        self.rename(state, -1, "")
        taken, numbers = set(map(fold, self.names_in(state))), count(int(state["numbers"][-1]))
        names = (f"bone {number}" for number in numbers)
        self.rename(state, -1, next(name for name in names if name not in taken))

    def skeleton(self, state: State) -> Skeleton:
        """That in `state`, in the unit and the place of the one that it started from."""
        original, scale, origin = _skeleton_in(self.opened), state["scale"], state["origin"]
        angles, limits = edits.with_wide_ranges(state, original)
        return replace(
            original,
            names=self.names_in(state),
            parents=state["parents"],
            lengths=state["lengths"] / scale,
            angles=angles,
            limits=limits,
            base=(state["joints"][0] - origin) / scale,
            obstacles=(state["obstacles"] - (*origin, 0)) / scale,
        )

    def refit(self, state: State) -> None:
        """Bring the skeleton back onto the stage, at whatever scale that takes."""
        skeleton = replace(self.skeleton(state), angles=state["angles"], limits=state["limits"])
        state.update(_placed(skeleton))


@lru_cache(maxsize=4)
def _skeleton_in(text: str) -> Skeleton:
    return SKELETONS.open(json.loads(text)).value


def _finite(limits: Array) -> Array:
    return np.nan_to_num(limits, neginf=-np.pi, posinf=np.pi)


def _placed(skeleton: Skeleton) -> State:
    """At the scale and the origin that bring the obstacles, and most poses, onto the stage."""
    limits = _finite(skeleton.limits)
    angles = np.random.default_rng(0).uniform(limits[:, 0], limits[:, 1], (200, len(limits)))
    poses = forward(skeleton.lengths, angles, base=skeleton.base, parents=skeleton.parents)
    centres, radii = skeleton.obstacles[:, :2], skeleton.obstacles[:, 2:]
    places = np.vstack([*poses, skeleton.joints, centres - radii, centres + radii])
    low, high = places.min(axis=0), places.max(axis=0)
    scale = 1 / max(*(high - low) / _ROOM, np.median(skeleton.lengths[1:]) / _LONGEST_OPENING)
    origin = _MIDDLE - scale * (low + high) / 2
    return {
        "scale": np.array(scale),  # px to the skeleton's own unit
        "origin": origin,
        "joints": origin + scale * skeleton.joints,
        "lengths": scale * skeleton.lengths,
        "obstacles": scale * skeleton.obstacles + (*origin, 0),
    }
