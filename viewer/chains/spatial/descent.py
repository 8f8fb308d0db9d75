"""Levenberg and Marquardt's descent within bounds: damped least squares, with an active set.

A step is Jᵀ(JJᵀ + λ)⁻¹e. That system has a row for each number of the tasks, so its cost is linear
in the joints. The damping λ fades with the error, as Chan's does: steps are short far from the
target and at a singularity, and are Newton's in the end.
"""

import math

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import inner, inner_inlined
from viewer.chains.spatial.kinematics import Vector, dot, mix, place_node
from viewer.chains.spatial.tasks import measure_error, write_rows

_AIM = 0.2  # of the tolerance, so that a slow target is followed with no visible steps
_DAMPING = 0.1  # times the energy, which is the sum of the squares of the residuals
_LEAST_DAMPING = 1e-12
_ROUNDS = 3  # of handing the share of joints that meet a bound to the others
_MOST_ITERATIONS = 400
_SLOW = 0.7  # a step that leaves more of the energy than this is a stall
_NEAR = 1e-4  # the energy under which a stall counts for less
_NEAR_STALL = 0.2
_FLAT = 1e-11  # of the energy. A step that gains less is the last.
_MOMENTUM = 0.9  # of a step that the next one repeats, on the way to a nearest miss
_LEADING_DAMPING = 1e-7  # so that a move which is asked for stays short at a singularity


@inner
def descend(
    nodes: Array, variables: Array, tasks: Array, system: Array, tolerance: float, stalls: float
) -> tuple[float, bool]:
    """Lower the energy from the present values. Returns it, and whether every task is met.

    It gives up after that many `stalls`: 0 only measures, and infinity goes to the very bottom.
    The first step also makes each variable's `step`, as far as that costs the tasks nothing to
    first order. `system` is space to work in, of the shape (variables + rows + 2, rows).
    """
    count, is_led, is_settling = len(variables), False, stalls == math.inf
    jacobian, residual, factors = system[:count], system[count], system[count + 1 :]
    for index in range(count):
        is_led |= variables[index].step != 0
    # A step on trial must beat `energy`, which is infinite when there is none on trial.
    energy, caution, momentum, worst, is_last = math.inf, 1.0, 0.0, 0.0, False
    for iterations_left in range(_MOST_ITERATIONS, -1, -1):
        for index in range(1, len(nodes)):
            place_node(nodes, index, variables[nodes[index].variable].value)
        trial = worst = 0.0
        for number in range(len(tasks)):
            trial += measure_error(tasks[number], nodes)
            worst = max(worst, max(tasks[number].distance, tasks[number].angle))

        is_stall = trial > _SLOW * energy
        if is_stall:
            stalls -= 1.0 if energy > _NEAR else _NEAR_STALL
        if not trial < energy:
            for index in range(count):
                variables[index].value = variables[index].before
            caution = max((1.5 if momentum else 4.0) * caution, 0.1)
            energy, momentum, is_last = math.inf, 0.0, iterations_left < 2 or caution > 1e9
            continue
        is_last |= stalls <= 0 or iterations_left < 2 or energy - trial < _FLAT * trial
        if energy < math.inf:  # far off, bolder steps than Chan's would only overshoot
            caution = max(caution / 2, 1e-3 if is_settling or trial < _NEAR else 1.0)
        energy = trial
        if is_last or (worst <= (_AIM * tolerance) ** 2 and not is_led):
            break

        # Out of reach, the valley is curved in a way that J does not show, and steps would crawl.
        momentum = _MOMENTUM if is_settling and is_stall else 0.0
        for index in range(count if momentum else 0):
            each = variables[index]
            each.step = momentum * (each.value - each.before)
        write_rows(tasks, nodes, variables, jacobian, residual)
        damping = _DAMPING * caution * energy + _LEAST_DAMPING
        if is_led:
            damping, energy, is_led = damping + _LEADING_DAMPING, math.inf, False
        _step(variables, jacobian, residual, factors, damping)
    return energy, worst <= tolerance**2


@inner_inlined
def _step(
    variables: Array, jacobian: Array, residual: Array, factors: Array, damping: float
) -> None:
    """Move the variables. One that meets a bound stays there, and the others take on its share."""
    for index in range(len(variables)):
        each = variables[index]
        each.before = each.value
        is_held = False
        if each.value <= each.low or each.value >= each.high:
            pull = _dot(jacobian, index, residual)
            is_held = each.value <= each.low if pull < 0 else each.value >= each.high
        if each.step or is_held:
            value = min(max(each.value + each.step, each.low), each.high)
            _take(jacobian, index, residual, (value - each.value) / each.unit, 1.0 - is_held)
            each.value = value

    force = factors[len(residual)]
    for _ in range(_ROUNDS):
        _form_normal_matrix(jacobian, factors)
        if len(residual) == 6:  # the commonest size, whose loops the compiler can then unroll
            _solve_by_ldl(factors, residual, force, damping, np.int64(6))  # type: ignore[arg-type]
        else:
            _solve_by_ldl(factors, residual, force, damping, len(residual))
        is_blocked = False
        for index in range(len(variables)):
            each = variables[index]
            each.step = _dot(jacobian, index, force) * each.unit
            if not each.low <= each.value + each.step <= each.high:
                bound = each.low if each.step < 0 else each.high
                is_blocked = True
                _take(jacobian, index, residual, (bound - each.value) / each.unit, 0.0)
                each.value, each.step = bound, 0.0
        if not is_blocked:
            break
    for index in range(len(variables)):
        each = variables[index]
        each.value, each.step = each.value + each.step, 0.0


@inner_inlined
def _dot(jacobian: Array, index: int, vector: Array) -> float:
    total = 0.0
    for block in range(len(vector) // 3):
        total += dot(
            _three(jacobian, index, block),
            (vector[3 * block], vector[3 * block + 1], vector[3 * block + 2]),
        )
    return total


@inner_inlined
def _three(jacobian: Array, index: int, block: int) -> Vector:
    return (
        jacobian[index, 3 * block],
        jacobian[index, 3 * block + 1],
        jacobian[index, 3 * block + 2],
    )


@inner_inlined
def _take(jacobian: Array, index: int, residual: Array, move: float, kept: float) -> None:
    """Allow for a move that is already made, and keep a variable's column (1) or drop it (0)."""
    for row in range(len(residual)):
        residual[row] -= jacobian[index, row] * move
        jacobian[index, row] *= kept


@inner_inlined
def _form_normal_matrix(jacobian: Array, matrix: Array) -> None:
    """The lower half of JJᵀ, in blocks of 3×3 that are summed in registers."""
    for down in range(jacobian.shape[1] // 3):
        for across in range(down + 1):
            x = y = z = 0.0, 0.0, 0.0
            for index in range(len(jacobian)):
                u, v = _three(jacobian, index, down), _three(jacobian, index, across)
                x, y, z = mix(1.0, x, u[0], v), mix(1.0, y, u[1], v), mix(1.0, z, u[2], v)
            for each in range(3):
                matrix[3 * down, 3 * across + each] = x[each]
                matrix[3 * down + 1, 3 * across + each] = y[each]
                matrix[3 * down + 2, 3 * across + each] = z[each]


@inner_inlined
def _solve_by_ldl(matrix: Array, known: Array, unknown: Array, damping: float, rows: int) -> None:
    """Solve (matrix + damping) unknown = known.

    `matrix` is left with L below its diagonal, the reciprocals of D on it, and DLᵀ above.
    """
    for row in range(rows):
        value, pivot = known[row], matrix[row, row]
        for other in range(row):
            entry = matrix[row, other]
            for earlier in range(other):
                entry -= matrix[earlier, row] * matrix[other, earlier]
            lower = entry * matrix[other, other]
            matrix[other, row], matrix[row, other] = entry, lower
            value, pivot = value - lower * unknown[other], pivot - lower * entry
        matrix[row, row], unknown[row] = 1 / (max(pivot, 0.0) + damping), value
    for back in range(rows):
        row = rows - 1 - back
        value = unknown[row] * matrix[row, row]
        for later in range(row + 1, rows):
            value -= matrix[later, row] * unknown[later]
        unknown[row] = value
