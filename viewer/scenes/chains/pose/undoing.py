"""Earlier skeletons, one after another in a flat array of the state, each followed by its sizes."""

import numpy as np

from viewer.base.arrays import Array
from viewer.scene.scene import State
from viewer.scenes.chains.pose.edits import BONE_ENTRIES

_ENTRIES = (*BONE_ENTRIES, "joints", "obstacles")
_ROOM = 8000  # numbers, which is over a hundred changes to an arm


def snapshot(state: State) -> Array:
    sizes = len(state["parents"]), len(state["obstacles"])
    return np.concatenate([*(state[name].ravel() for name in _ENTRIES), sizes])


def remember(state: State, before: Array) -> None:
    state["past"] = np.append(state["past"], before)[-_ROOM:]


def undo(state: State) -> bool:
    """False if there is nothing left to undo."""
    past = state["past"]
    if len(past) < 2:
        return False
    counts = [int(past[-2])] * (len(_ENTRIES) - 1) + [int(past[-1])]
    sizes = [
        count * int(np.prod(state[name].shape[1:]))
        for name, count in zip(_ENTRIES, counts, strict=True)
    ]
    if (first := len(past) - 2 - sum(sizes)) < 0:
        return False
    for name, numbers in zip(_ENTRIES, np.split(past[first:-2], np.cumsum(sizes)), strict=False):
        state[name] = numbers.reshape(-1, *state[name].shape[1:]).astype(state[name].dtype)
    state["past"] = past[:first]
    return True
