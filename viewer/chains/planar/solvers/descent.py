"""Downhill from a pose to the nearest minimum of the error. Alone, this is the `dls` method."""

from viewer.base.arrays import Array
from viewer.base.kernels import kernel
from viewer.chains.planar.geometry import norm
from viewer.chains.planar.segments import place, tip_of
from viewer.chains.planar.solvers.steps import plan_bar_step, plan_joint_step

_DAMPING = 0.03  # times the segments and the squared error, so it fades as the tip closes in
_SLOW = 0.7  # a joint step that leaves more of the error than this is followed by a bar step
_FLAT = 1e-13  # a gain this small, in reaches, is rounding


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
