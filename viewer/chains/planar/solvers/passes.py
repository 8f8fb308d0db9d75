"""Methods that take one joint at a time: the tutorial's, FABRIK and cyclic coordinate descent."""

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.geometry import scaled, unit
from viewer.chains.planar.segments import confine, join, tip_of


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


@kernel
def ccd_pass(chain: Array, target: complex) -> None:
    """From tip to base, turn each joint so that the tip comes as near the target as it can.

    Only the tip is carried round at each joint. The segments catch up in one pass at the end,
    which keeps the cost linear in their number.
    """
    tip = tip_of(chain)
    for index in range(len(chain) - 1, -1, -1):
        link = chain[index]
        lever = tip - link.start
        wanted = link.direction * unit((target - link.start) * lever.conjugate(), 1 + 0j)
        parent = chain[index - 1].direction if index else 1 + 0j
        link.vector = confine(wanted, parent, chain, index) * link.direction.conjugate()
        tip = link.start + lever * link.vector
    turn = 1 + 0j
    for index in range(len(chain)):
        link = chain[index]
        turn *= link.vector
        link.direction = unit(link.direction * turn, link.direction)
    join(chain)
