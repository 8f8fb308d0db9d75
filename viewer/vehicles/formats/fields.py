"""Kinds of value that vehicle, site and level files share."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator, Field

from viewer.base import units
from viewer.base.documents import Number
from viewer.base.values import choose

# Metres in each unit of length that a drawing or a survey may have, and that a TOML file may.
LENGTHS = {symbol: metres for symbol, metres in units.METRES.items() if 0.001 <= metres <= 1000}
METRES = {symbol: LENGTHS[symbol] for symbol in ("m", "ft")}
FARTHEST = 1e8  # from the origin: past any survey grid, and still exact to a micrometre


def one_of(names: Iterable[str], kind: str) -> BeforeValidator:
    """A name from a list, in any letter case."""
    return BeforeValidator(lambda name: choose(name, names, kind))


Unit = Annotated[str, one_of(METRES, "unit")]
Name = Annotated[str, Field(max_length=200, coerce_numbers_to_str=True)]
FileName = Annotated[str, Field(pattern="^[^\x00]+$")]
Length = Annotated[Number, Field(ge=0.001, le=100_000)]
Degrees = Annotated[Number, Field(ge=-360, le=360)]
_Coordinate = Annotated[Number, Field(ge=-FARTHEST, le=FARTHEST)]
Point = tuple[_Coordinate, _Coordinate]
