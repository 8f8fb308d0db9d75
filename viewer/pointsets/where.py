"""The `where` filter, parsed by recursive descent and never run as Python.

either     = both {"or" both}
both       = negation {"and" negation}
negation   = "not" negation | "(" either ")" | comparison
comparison = operand sign operand {sign operand}
"""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, NoReturn

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.values import choose, fold
from viewer.pointsets.pointset import PointSet

LONGEST = 1000  # characters
_DEEPEST = 40  # brackets and nots, one inside another

_SIGNS: dict[str, Callable[[Any, Any], Array]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-"})
_MIRRORED = str.maketrans("<>", "><")
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?![\w.])
      | (?P<sign>[<>=!]=|[<>=])
      | (?P<word>[()]|(?:and|or|not)\b)
      | (?P<name>\w[\w.:/+-]*(?:\[\d+\])*)
      | (?P<quote>["'`])(?P<text>.*?)(?P=quote)
    )""",
    re.VERBOSE | re.IGNORECASE,
)


class _Token(NamedTuple):
    kind: str  # number, sign, word, name or end
    text: str


@dataclass(frozen=True)
class Comparison:
    quantity: str
    sign: str
    value: _Token

    def mask(self, points: PointSet) -> Array:
        quantity, sign, value = self._oriented(points)
        values, compare = points.values(quantity), _SIGNS[sign]
        if values.dtype.kind == "U":
            if sign not in ("==", "!="):
                raise InputError(f"{quantity} holds names, so compare it with == or !=.")
            names = np.unique(values).tolist()
            exact = [value.text] if value.text in names else []
            spellings = exact or [name for name in names if fold(name) == fold(value.text)]
            return compare(np.isin(values, spellings), True)
        with np.errstate(over="ignore"):
            # A point that lacks the attribute has NaN there, and passes no comparison.
            return compare(values, _number(value, quantity, points)) & (values == values)

    def check(self, points: PointSet) -> None:
        """Refuse a name that no point has, which is likely to be a slip."""
        quantity, _, value = self._oriented(points)
        if (values := points.values(quantity)).dtype.kind == "U":
            choose(value.text, np.unique(values).tolist(), quantity)

    def _oriented(self, points: PointSet) -> tuple[str, str, _Token]:
        """In `O == species`, only the points can tell which name is the attribute."""
        try:
            return points.named(self.quantity), self.sign, self.value
        except InputError:
            if self.value.kind != "name" or self.value.text not in points.quantities:
                raise
        return self.value.text, self.sign.translate(_MIRRORED), _Token("name", self.quantity)


def _number(value: _Token, quantity: str, points: PointSet) -> float:
    if value.kind == "number":
        return int(value.text) if re.fullmatch(r"[-+]?\d{1,19}", value.text) else float(value.text)
    labels = points.labels.get(quantity, {})
    codes = {name.replace(" ", "_"): code for code, name in labels.items()}
    if not codes and fold(value.text) not in ("true", "false"):
        raise InputError(f"{quantity} holds numbers, so compare it with one, not {value.text}.")
    codes = codes or {"true": 1, "false": 0}
    return codes[choose(value.text.replace(" ", "_"), codes, quantity)]


@dataclass(frozen=True)
class Filter:
    """Its parts, joined by `and` or `or`; or one part after `not`."""

    word: str
    parts: tuple["Filter | Comparison", ...]

    def mask(self, points: PointSet) -> Array:
        """Which points pass."""
        masks = (part.mask(points) for part in self.parts)
        if self.word == "not":
            return ~next(masks)
        return reduce(operator.and_ if self.word == "and" else operator.or_, masks)

    def check(self, points: PointSet) -> None:
        for part in self.parts:
            part.check(points)


def parse_where(text: str) -> Filter | None:
    """The filter that `text` states, or None if it is blank."""
    if len(text) > LONGEST:
        raise InputError(f"where takes {LONGEST:,} characters at most. Shorten it.")
    return _Parser(text).whole() if text.strip() else None


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [*self._scan(text.translate(_SPELLINGS).rstrip()), _Token("end", "")][::-1]

    def _scan(self, text: str) -> Iterator[_Token]:
        place = 0
        while place < len(text):
            if not (match := _TOKEN.match(text, place)):
                self._refuse(f"{quoted(text[place:].strip()[:12])} means nothing here")
            kind, place = match.lastgroup or "", match.end()
            if kind in ("text", "name"):
                yield _Token("name", match[kind])
            else:
                yield _Token(kind, "==" if match[kind] == "=" else match[kind].lower())

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(
            f"where cannot be {quoted(self._text)}: {cause}. "
            "Write comparisons such as: z < 450 and not type == 2"
        )

    def _expect(self, wanted: str, *kinds: str) -> _Token:
        if (token := self._tokens.pop()).kind not in kinds:
            self._refuse(f"{wanted} should come {f'before {token.text}' if token.text else 'next'}")
        return token

    def _takes(self, word: str) -> bool:
        if is_next := self._tokens[-1] == ("word", word):
            self._tokens.pop()
        return is_next

    def whole(self) -> Filter:
        result = self._either(0)
        self._expect("and or or", "end")
        return result

    def _either(self, depth: int) -> Filter:
        parts = [self._both(depth)]
        while self._takes("or"):
            parts.append(self._both(depth))
        return Filter("or", tuple(parts))

    def _both(self, depth: int) -> Filter:
        parts = [self._negation(depth)]
        while self._takes("and"):
            parts.append(self._negation(depth))
        return Filter("and", tuple(parts))

    def _negation(self, depth: int) -> Filter:
        if depth > _DEEPEST:
            self._refuse(f"it is nested more than {_DEEPEST} deep")
        if self._takes("not"):
            return Filter("not", (self._negation(depth + 1),))
        if not self._takes("("):
            return self._comparison()
        inner = self._either(depth + 1)
        if not self._takes(")"):
            self._refuse("a bracket is not closed")
        return inner

    def _comparison(self) -> Filter:
        left, parts = self._expect("an attribute", "name", "number"), list[Comparison]()
        while not parts or self._tokens[-1].kind == "sign":
            sign = self._expect("a sign such as < or ==", "sign").text
            right = self._expect("a number or a name", "name", "number")
            if left.kind == "name":
                parts.append(Comparison(left.text, sign, right))
            elif right.kind == "name":
                parts.append(Comparison(right.text, sign.translate(_MIRRORED), left))
            else:
                self._refuse("it compares two numbers")
            left = right
        return Filter("and", tuple(parts))
