"""The obstacles that a level takes from a drawing. They are kept whole, and never edited.

There may be a hundred thousand, so they stay packed, and a digest stands for them in each tick.
"""

import hashlib
import json
import zlib
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Table
from viewer.base.toml_writing import lines_of
from viewer.vehicles.formats.level_grounds import ShapeTable
from viewer.vehicles.model.sites import Site


@dataclass(frozen=True)
class Ground:
    digest: str  # empty where there is none
    packed: Array = field(compare=False)
    link: str = ""  # the level's `source` as JSON, once its drawing has been read another way

    @classmethod
    def of(cls, shapes: list[Table], link: str = "") -> "Ground":
        text = json.dumps(shapes).encode()
        digest = hashlib.sha256(text).hexdigest()[:16] if shapes else ""
        return cls(digest, np.frombuffer(zlib.compress(text, 1), np.uint8), link)

    @property
    def table(self) -> Table:
        return {"shape": json.loads(zlib.decompress(self.packed.data))} if self.digest else {}

    @property
    def lines(self) -> str:
        """As a level file has them."""
        return _lines(self)

    def site(self, metres: float, origin: complex) -> Site:
        return _site(self, metres, origin)


@lru_cache(maxsize=2)
def _lines(ground: Ground) -> str:
    return lines_of(ground.table)


@lru_cache(maxsize=4)
def _site(ground: Ground, metres: float, origin: complex) -> Site:
    shapes = enumerate(map(ShapeTable.model_validate, ground.table.get("shape", ())), 1)
    return Site(tuple(each.obstacle(n, (origin.real, origin.imag), metres) for n, each in shapes))
