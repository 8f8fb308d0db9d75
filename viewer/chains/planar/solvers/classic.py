"""The tutorial's two moves: dragging a loose chain, and reaching from a fixed base."""

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.geometry import scaled, unit
from viewer.chains.planar.segments import confine


@kernel
def drag(chain: Array, target: complex) -> None:
    """From tip to base, each segment turns to face its target and slides its pin onto it.

    Its start is then the target of the next. The base comes loose.
    """
    for index in range(len(chain) - 1, -1, -1):
        link = chain[index]
        direction = unit(target - link.start, link.direction)
        if index + 1 < len(chain):
            # Seen from the segment after it a joint turns the other way, hence the mirror.
            child = chain[index + 1].direction.conjugate()
            direction = confine(direction.conjugate(), child, chain, index + 1).conjugate()
        target -= scaled(direction, link.length)
        link.start, link.direction = target, direction


@kernel
def classic_pass(chain: Array, target: complex) -> None:
    """Drag the chain, then slide it back onto its base. Only a limit turns a segment on the way."""
    drag(chain, target)
    pin, parent = 0j, 1 + 0j
    for index in range(len(chain)):
        link = chain[index]
        parent = confine(link.direction, parent, chain, index)
        link.start, link.direction = pin, parent
        pin += scaled(parent, link.length)
