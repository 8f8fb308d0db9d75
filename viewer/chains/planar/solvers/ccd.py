"""Cyclic coordinate descent: one joint at a time, from the tip to the base."""

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.geometry import unit
from viewer.chains.planar.segments import confine, join, tip_of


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
