"""Arrays as buffers with an identity and a revision, so that what has not changed is not resent.

NumPy does not record writes, so an array has a revision only if nothing can write to it, or if it
is part of a scene's state between two ticks. Any other is taken to have changed in every frame.
"""

import itertools
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.sampling import sample

T = TypeVar("T")

_CHECKED = 256  # numbers of an immutable array that its revision is a hash of
_MOST_DERIVED = 8  # results kept for the views of one array


class Snapshot(NamedTuple):
    """Arrays that are written only when `revision` changes, such as the state of a paused scene."""

    arrays: tuple[Array, ...] = ()
    revision: Hashable = None


class Version(NamedTuple):
    """Two arrays of equal versions hold the same numbers."""

    identity: Hashable
    revision: Hashable
    is_immutable: bool


@dataclass
class _Owner:
    """An array that has memory of its own. Addresses are used again, and its serial is not."""

    serial: int
    derived: dict[Hashable, Any] = field(default_factory=dict)


_owners: dict[int, _Owner] = {}
_serials = itertools.count()


def version_of(array: Array, snapshot: Snapshot = Snapshot()) -> Version | None:  # noqa: B008
    """None if the array may have changed since it was last seen."""
    views = _views(array)
    root = views[-1]
    if not (root.flags.owndata or isinstance(root.base, bytes)):  # shared, or mapped from a file
        return None
    is_immutable = not any(view.flags.writeable for view in views)
    if is_immutable:
        # The flag can be lifted and set again. A sample notices most of what is done meanwhile.
        revision: Hashable = hash(array.flat[sample(array.size, _CHECKED)].tobytes())
    elif any(root is _views(each)[-1] for each in snapshot.arrays):
        revision = snapshot.revision
    else:
        return None
    layout = array.ctypes.data, array.shape, array.strides, array.dtype
    return Version((_owner(root).serial, *layout), revision, is_immutable)


def frozen(array: Array) -> Array:
    """A copy that nothing can change."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy


def derive(array: Array, convert: Callable[[Array], T]) -> T:
    """`convert(array)`, worked out once if the array is immutable, and then immutable too.

    The result must be no view of the array, which it would keep alive for good.
    """
    if array.flags.writeable or not (version := version_of(array)):
        return convert(array)
    derived, key = _owner(_views(array)[-1]).derived, (version, convert)
    if (result := derived.pop(key, None)) is None:
        result = convert(array)
        for view in _views(result) if isinstance(result, np.ndarray) else ():
            view.flags.writeable = False
    derived[key] = result
    for oldest in list(derived)[:-_MOST_DERIVED]:
        derived.pop(oldest, None)
    return result


def _views(array: Array) -> list[Array]:
    """The array, what it is a view of, and so on."""
    views = [array]
    while isinstance(views[-1].base, np.ndarray):
        views.append(views[-1].base)
    return views


def _owner(root: Array) -> _Owner:
    if id(root) not in _owners:
        _owners[id(root)] = _Owner(next(_serials))
        weakref.finalize(root, _owners.pop, id(root), None)
    return _owners[id(root)]
