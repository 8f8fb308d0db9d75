"""FABRIK: forward and backward reaching, one segment at a time."""

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.geometry import scaled, unit
from viewer.chains.planar.segments import confine
from viewer.chains.planar.solvers.classic import drag


@kernel
def fabrik_pass(chain: Array, target: complex) -> None:
    """Drag the tip to the target, then drag the base back home."""
    drag(chain, target)
    pin, parent = 0j, 1 + 0j
    for index in range(len(chain)):
        link = chain[index]
        dragged_pin = link.start + scaled(link.direction, link.length)
        parent = confine(unit(dragged_pin - pin, link.direction), parent, chain, index)
        link.start, link.direction = pin, parent
        pin += scaled(parent, link.length)
