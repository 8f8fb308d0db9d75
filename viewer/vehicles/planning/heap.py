"""A binary heap for kernels. It lives in an array, so that a search can stop and go on."""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel

# The heap begins at entry 1. The item of entry 0 is the number of entries.
ENTRY = np.dtype([("priority", "f8"), ("item", "i8")])


@kernel
def push(queue: Array, priority: float, item: int) -> None:
    queue[0]["item"] += 1
    place = queue[0]["item"]
    while place > 1 and queue[place // 2]["priority"] > priority:
        queue[place] = queue[place // 2]
        place //= 2
    queue[place]["priority"], queue[place]["item"] = priority, item


@kernel
def pop(queue: Array) -> int:
    """Take out the item with the lowest priority."""
    item, count = queue[1]["item"], queue[0]["item"] - 1
    queue[0]["item"] = count
    place, child = 1, 2
    while child <= count:
        child += child < count and queue[child + 1]["priority"] < queue[child]["priority"]
        if queue[child]["priority"] >= queue[count + 1]["priority"]:
            break
        queue[place] = queue[child]
        place, child = child, 2 * child
    queue[place] = queue[count + 1]
    return item
