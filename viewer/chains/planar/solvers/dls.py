"""Damped least squares, downhill to the nearest minimum of the error. Alone, this is `dls`."""

from viewer.base.arrays import Array
from viewer.base.kernels import inlined, kernel
from viewer.chains.planar.geometry import angle_between, cross, norm, scaled, unit, wrapped
from viewer.chains.planar.segments import place, tip_of

_DAMPING = 0.03  # times the segments and the squared error, so it fades as the tip closes in
_SLOW = 0.7  # a joint step that leaves more of the error than this is followed by a bar step
_FLAT = 1e-13  # a gain this small, in reaches, is rounding

_ROUNDS = 3  # of handing the share of joints that meet a limit to the others


@kernel
def descend(
    chain: Array, target: complex, tolerance: float, budget: int, with_bars: bool
) -> tuple[float, int]:
    """Lower the error of a placed chain until it is within tolerance or will fall no further.

    No step that raises it is kept, so a target out of reach causes no jitter. Returns the error
    and the iterations used.
    """
    error = norm(target - tip_of(chain))
    caution, slow, iterations = 1.0, False, 0
    while error > tolerance and iterations < budget:
        iterations += 1
        before = error
        if slow:
            plan_bar_step(chain, target)
            error, _ = _advance(chain, target, error, 1 / 100)
            slow = False
            continue
        damping = _DAMPING * caution * len(chain) * error * min(error, 1.0)
        promise = plan_joint_step(chain, target, damping) / error
        flat = _FLAT * max(min(error * 1e3, 1.0), error / 100)
        error, share = _advance(chain, target, error, max(flat / abs(promise), 1e-9))
        if not share:
            break
        trusted = share == 1 and before - error > promise / 4
        caution = max(caution / 2, 0.25) if trusted else caution * 3 / share**0.5
        slow = with_bars and error > before * _SLOW
    return error, iterations


@kernel
def _advance(chain: Array, target: complex, error: float, least: float) -> tuple[float, float]:
    """Take the planned step, or a share of it down to `least`, if that lowers the error.

    Returns the new error and the share, which is 0 if the chain stayed where it was.
    """
    for index in range(len(chain)):
        chain[index].kept = chain[index].angle
    share = 1.0
    while share >= least:
        for index in range(len(chain)):
            link = chain[index]
            link.angle = min(max(link.kept + link.step * share, link.low), link.high)
        reached = place(chain, target)
        if reached < error:
            return reached, share
        share /= 4
    for index in range(len(chain)):
        chain[index].angle = chain[index].kept
    return place(chain, target), 0.0


@kernel
def plan_joint_step(chain: Array, target: complex, damping: float) -> float:
    """Damped least squares: the steps are Jᵀ(JJᵀ + damping)⁻¹ miss.

    A column of J is a joint's lever to the tip, turned a quarter, so JJᵀ is only 2×2. Its solution
    is a force on the tip, and each joint turns by the torque that it feels. Returns miss · J steps,
    which is the error times the fall that the steps promise.
    """
    tip = tip_of(chain)
    miss = remaining = target - tip
    for index in range(len(chain)):
        link = chain[index]
        link.vector, link.step = tip - link.start, 0.0
        link.held = _is_pressed(chain, index, cross(link.vector, miss))
    promise = 0.0
    for _ in range(_ROUNDS):
        xx = xy = yy = 0.0
        for index in range(len(chain)):
            if not chain[index].held:
                x, y = -chain[index].vector.imag, chain[index].vector.real
                xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
        force = _force(xx, xy, yy, damping, remaining)
        blocked, promise = False, 0.0
        for index in range(len(chain)):
            link = chain[index]
            if not link.held:
                wanted = cross(link.vector, force)
                link.step = min(max(wanted, link.low - link.angle), link.high - link.angle)
                if link.step != wanted:
                    link.held = blocked = True
                    remaining -= scaled(link.vector * 1j, link.step)
            promise += link.step * cross(link.vector, miss)
        if not blocked:
            break
    return promise


@kernel
def plan_bar_step(chain: Array, target: complex) -> None:
    """Weld the joints that are pressed against a limit, and turn each rigid bar on its own.

    Out of the bars' reach this is exact: they come nearest to a target too far away in a line
    toward it, and to one too near with the longest toward it and the others folded back. Within
    their reach it is least squares on their headings, which can pull a tangle straight where least
    squares on the joints only crawls.
    """
    tip = hinge = tip_of(chain)
    miss = target - tip
    total, longest, longest_index = 0.0, 0.0, 0
    xx = xy = yy = 0.0
    for index in range(len(chain) - 1, -1, -1):
        link = chain[index]
        link.held = _is_pressed(chain, index, cross(tip - link.start, miss))
        if not link.held:
            link.vector, hinge = hinge - link.start, link.start
            length = max(norm(link.vector), 1e-100)
            x, y = -link.vector.imag, link.vector.real
            xx, xy, yy = xx + x * x / length, xy + x * y / length, yy + y * y / length
            total += length
            if length > longest:
                longest, longest_index = length, index
    distance = norm(target - hinge)
    aim = unit(target - hinge, chain[longest_index].vector)
    force = _force(xx, xy, yy, norm(miss) / 4, miss)
    turned = 0.0  # by the joints so far. What a limit refuses of one bar's turn, the next makes up.
    for index in range(len(chain)):
        link = chain[index]
        link.step = 0.0
        if not link.held:
            if 2 * longest - total < distance < total:
                wanted = cross(unit(link.vector, 0j), force) - turned
            else:
                heading = aim if distance >= total or index == longest_index else -aim
                wanted = wrapped(angle_between(link.vector, heading) - turned)
            link.step = min(max(wanted, link.low - link.angle), link.high - link.angle)
            turned += link.step


@inlined
def _is_pressed(chain: Array, index: int, torque: float) -> bool:
    """Whether the pull toward the target holds a joint against a limit."""
    link = chain[index]
    at_low, at_high = link.angle <= link.low + 1e-14, link.angle >= link.high - 1e-14
    return (at_low and torque <= 0) or (at_high and torque >= 0)


@inlined
def _force(xx: float, xy: float, yy: float, damping: float, miss: complex) -> complex:
    """Solve (JJᵀ + damping) force = miss, from the three entries of JJᵀ."""
    determinant = max(xx * yy - xy * xy, 0.0) + damping * (xx + yy + damping)
    x, y = miss.real, miss.imag
    force = complex((yy + damping) * x - xy * y, (xx + damping) * y - xy * x)
    return scaled(force, 1 / determinant)
