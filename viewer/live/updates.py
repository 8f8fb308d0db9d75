"""An update that is held back, uncopied, while the viewer is busy with an earlier one.

It may turn out to be the last for a long time, or for good, and must then be shown after all. By
that time the loop may have written its next step into the same arrays. So a small array is copied
at once, and of a large one a few rows are kept, which tell whether it is still what was given.
"""

from typing import Any

import numpy as np

from viewer.base.foreign import is_tensor

_MOST_COPIED = 128 * 1024  # bytes, which take about 5 µs
_ROWS_COMPARED = 16  # each is a miss in the processor's cache, straight after a step


class Update:
    """It is made in almost every call of `update`, so NumPy's arrays take the shortest way."""

    __slots__ = ("_marks", "_room", "attributes", "can_be_checked", "number", "positions")

    def __init__(self, number: int, positions: Any, attributes: dict[str, Any]) -> None:
        """It takes over the dictionary of `attributes`."""
        self.number = number
        self._room = _MOST_COPIED
        self._marks: list[tuple[Any, object]] = []
        self.can_be_checked = True  # whether a change to any of its arrays would be noticed
        self.positions, self.attributes = self._held(positions), attributes
        for name in attributes:
            attributes[name] = self._held(attributes[name])

    @property
    def has_changed(self) -> bool:
        return any(_mark_of(array) != mark for array, mark in self._marks)

    def _held(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return self._held_foreign(value)
        if value.nbytes <= self._room or not value.ndim:
            self._room -= value.nbytes
            return value.copy("K")
        self._marks.append((value, _mark_of(value)))
        return value

    def _held_foreign(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._held(each) for name, each in value.items()}
        if is_tensor(value):
            value = value.detach()  # or its graph of gradients would be held too
            if type(value).__name__ == "Tensor" and value.is_cpu and value.element_size() >= 4:
                return self._held(value.numpy(force=True))  # the same memory
            if not value.is_inference():
                self._marks.append((value, _mark_of(value)))
                return value
        is_immutable = np.isscalar(value) or type(value).__module__.startswith("jax")
        self.can_be_checked &= is_immutable
        return value


def _mark_of(value: Any) -> object:
    """Something cheap that changes when an array or a tensor does."""
    if isinstance(value, np.ndarray):
        return value[:: (len(value) - 1) // (_ROWS_COMPARED - 1) or 1].tobytes()
    return value._version  # noqa: SLF001 - PyTorch's count of the writes to a tensor
