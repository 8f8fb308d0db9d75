"""An update that is held back, uncopied, while the viewer is busy with an earlier one.

It may turn out to be the last for a long time, or for good, and must then be shown after all. By
that time the loop may have written its next step into the same arrays. So a small array is copied
at once, and of a large one a few rows are kept, which tell whether it is still what was given.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from viewer.base.foreign import is_tensor

_MOST_COPIED = 128 * 1024  # bytes, which take about 5 µs
_ROWS_COMPARED = 48  # each is a miss in the processor's cache


class Update:
    def __init__(self, number: int, positions: Any, attributes: Mapping[str, Any]) -> None:
        self.number = number
        self._room = _MOST_COPIED
        self._marks: list[tuple[Any, object]] = []
        self.can_be_checked = True  # whether a change to any of its arrays would be noticed
        self.positions = self._held(positions)
        self.attributes = {name: self._held(each) for name, each in attributes.items()}

    @property
    def has_changed(self) -> bool:
        return any(_mark_of(array) != mark for array, mark in self._marks)

    def _held(self, value: Any) -> Any:
        if is_tensor(value):
            value = value.detach()  # or its graph of gradients would be held too
            if type(value).__name__ == "Tensor" and value.is_cpu and value.element_size() >= 4:
                value = value.numpy(force=True)  # the same memory
        if isinstance(value, np.ndarray) and value.nbytes <= self._room:
            self._room -= value.nbytes
            return value.copy("K")
        if isinstance(value, dict):
            return {name: self._held(each) for name, each in value.items()}
        if (mark := _mark_of(value)) is not None:
            self._marks.append((value, mark))
        elif not (np.isscalar(value) or type(value).__module__.startswith("jax")):  # immutable
            self.can_be_checked = False
        return value


def _mark_of(value: Any) -> object:
    """Something cheap that changes when `value` does, or None if it has nothing of the kind."""
    if isinstance(value, np.ndarray) and value.ndim:
        stride = len(value) // _ROWS_COMPARED | 1
        return value[::stride].tobytes(), value[-1:].tobytes()
    if is_tensor(value) and not value.is_inference():
        return value._version  # noqa: SLF001 - PyTorch's count of the writes to a tensor
    return None
