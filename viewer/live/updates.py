"""A loop's updates: one that is held back while the viewer is busy, and one that is ready to send.

A held-back update may turn out to be the last for a long time, or for good, and must then be shown
after all. By that time the loop may have written its next step into the same arrays. So as many
bytes as there is time for are copied at once. Of any other array a few rows are kept, which tell
whether it is still what was given.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.foreign import is_tensor
from viewer.pointsets.arrays import as_array, as_columns, collected

_ROWS_COMPARED = 16  # each is a miss in the processor's cache, straight after a step


class Update(NamedTuple):
    """As the viewer takes it."""

    number: int
    columns: Mapping[str, Array]
    facts: Mapping[str, Any]

    @classmethod
    def of(cls, number: int, positions: Any, attributes: Mapping[str, Any]) -> "Update":
        """It refuses what the viewer would, and copies nothing."""
        columns, facts = as_columns(positions, attributes)
        collected({name: np.atleast_1d(each)[:0] for name, each in columns.items()}, facts)
        return cls(number, columns, facts)


class HeldUpdate:
    """One is made in almost every call of `update`, so NumPy's arrays take the shortest way."""

    can_be_checked = True  # whether a change to any of its arrays would be noticed
    _secured: Update | None = None

    def __init__(
        self, number: int, positions: Any, attributes: dict[str, Any], room: float
    ) -> None:
        """It copies up to `room` bytes, and takes over the dictionary of `attributes`."""
        self.number, self._room = number, room
        self._marks: list[tuple[Any, object]] = []
        self._positions, self._attributes = self._held(positions), attributes
        for name in attributes:
            attributes[name] = self._held(attributes[name])

    @property
    def is_copy(self) -> bool:
        """Whether nothing that the loop does can change it."""
        return self.can_be_checked and not self._marks

    @property
    def has_changed(self) -> bool:
        return any(_mark_of(array) != mark for array, mark in self._marks)

    def secured(self) -> Update | None:
        """With arrays of its own, or None if the loop has changed them, even during this call."""
        if self._secured or self.has_changed:
            return self._secured
        update = Update.of(self.number, self._positions, self._attributes)
        if not self.is_copy:
            given, copies = update.columns, {k: each.copy() for k, each in update.columns.items()}
            if any(copies[k].tobytes() != given[k].tobytes() for k in copies) or self.has_changed:
                return None
            update = update._replace(columns=copies)
        self._secured = update
        return update

    def _held(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return self._held_tensor(value) if is_tensor(value) else self._held_other(value)
        if value.nbytes <= self._room or not value.ndim:
            self._room -= value.nbytes
            return value.copy("K")
        self._marks.append((value, _mark_of(value)))
        return value

    def _held_tensor(self, tensor: Any) -> Any:
        is_plain = type(tensor).__name__ in ("Tensor", "Parameter")
        if is_plain and tensor.is_cpu and tensor.itemsize >= 4:
            return self._held(tensor.numpy(force=True))  # which NumPy may write to, uncounted
        tensor = tensor.detach()  # or its graph of gradients would be held too
        if tensor.nbytes <= self._room or tensor.is_inference():
            self._room -= tensor.nbytes
            return tensor.clone()  # on its own device
        self._marks.append((tensor, _mark_of(tensor)))
        return tensor

    def _held_other(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: self._held(each) for name, each in value.items()}
        if np.isscalar(value) or type(value).__module__.startswith("jax"):  # they never change
            return value
        if isinstance(value, list | tuple):
            return as_array(value)
        if hasattr(value, "copy"):  # a data frame, or CuPy's array, which stays on its device
            return value.copy()
        self.can_be_checked = False
        return value


def _mark_of(value: Any) -> object:
    """Something cheap that changes when an array or a tensor does."""
    if not isinstance(value, np.ndarray):
        return value._version  # noqa: SLF001 - PyTorch's count of the writes to a tensor
    step = (len(value) - 1) // (_ROWS_COMPARED - 1) or 1
    try:
        return value.data[::step].tobytes()  # less code to fetch than NumPy's slicing
    except ValueError:  # a type that no buffer describes, such as a date
        return value[::step].tobytes()
