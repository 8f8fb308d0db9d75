"""Plain rows of decimals, parsed by a kernel that is several times as quick as `numpy.loadtxt`.

It takes Clinger's fast path: digits that a float holds exactly, scaled once by a power of ten that
it also holds exactly, are correctly rounded. Text that needs anything more is left to NumPy.
"""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import kernel

_POWERS = np.array([float(10**power) for power in range(23)])
_LARGEST_EXACT = 2**53
_TAB, _LINE_FEED, _RETURN, _SPACE, _COMMA, _MINUS, _POINT, _ZERO, _E = b"\t\n\r ,-.0e"
_LOWER_CASE = 32  # the bit that a capital lacks
# The parts of a number, in the order that they come.
_BETWEEN, _WHOLE, _FRACTION, _EXPONENT_SIGN, _EXPONENT_START, _EXPONENT = range(6)


def parse_decimals(text: str, width: int, separator: str | None) -> list[Array] | None:
    """`width` columns of float64, or None. With no `separator`, spaces and tabs part them."""
    letters = np.frombuffer(f"{text}\n".encode(errors="replace"), "u1")
    lines = int(np.count_nonzero(letters == _LINE_FEED))
    columns = np.empty((width, min(lines, len(letters) // (2 * width))))
    count = _parse(letters, ord(separator or " "), _POWERS, columns)
    return None if count < 0 else list(columns[:, :count])


@kernel
def _parse(letters: Array, separator: int, powers: Array, columns: Array) -> int:
    """The number of rows, or −1. It takes a letter at a time, and the last is a line feed."""
    width, most_rows = columns.shape
    row = column = separators = 0  # `separators` counts those in this row
    part, sign, direction = _BETWEEN, 1, 1  # `direction` is the exponent's sign
    whole = digits = decimals = exponent = 0
    for letter in letters:
        is_sign = abs(letter - _COMMA) == 1  # + and − lie to each side of it
        is_space = letter == _SPACE or _TAB <= letter <= _RETURN
        if _ZERO <= letter < _ZERO + 10:
            if part >= _EXPONENT_SIGN:
                part, exponent = _EXPONENT, min(exponent, 999) * 10 + (letter - _ZERO)
            else:
                whole = min(whole, _LARGEST_EXACT) * 10 + (letter - _ZERO)  # so it cannot overflow
                part, digits = max(part, _WHOLE), digits + 1
                decimals += part == _FRACTION
        elif letter == _POINT and part < _FRACTION:
            part = _FRACTION
        elif letter == separator or is_space:
            if part != _BETWEEN:
                power = direction * exponent - decimals
                is_whole = digits > 0 and part != _EXPONENT_SIGN and part != _EXPONENT_START
                is_exact = whole <= _LARGEST_EXACT and abs(power) < len(powers)
                is_parted = separator == _SPACE or separators == column
                if not (is_whole and is_exact and is_parted and column < width and row < most_rows):
                    return -1
                size = whole / powers[-power] if power < 0 else whole * powers[power]
                columns[column, row] = sign * size
                column += 1
                part, sign, direction = _BETWEEN, 1, 1
                whole = digits = decimals = exponent = 0
            separators += letter == separator
            if letter == _LINE_FEED:
                if 0 < column < width:
                    return -1
                row, column, separators = row + (column > 0), 0, 0
        elif is_sign and part == _BETWEEN:
            part, sign = _WHOLE, -1 if letter == _MINUS else 1
        elif is_sign and part == _EXPONENT_SIGN:
            part, direction = _EXPONENT_START, -1 if letter == _MINUS else 1
        elif letter | _LOWER_CASE == _E and _BETWEEN < part <= _FRACTION:
            part = _EXPONENT_SIGN
        else:
            return -1
    return row
