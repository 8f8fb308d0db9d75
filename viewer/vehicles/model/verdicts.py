"""Whether a rig fits, and the doubts that can leave that open."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["fits", "does not fit", "undecided"]


@dataclass(frozen=True)
class Doubt:
    """Something that is not known of a site, a path or a rig, and that could undo a fit."""

    text: str  # what it is, and what would settle it
    size: float = math.inf  # the metres of clearance that it could take away
    is_of_place: bool = True  # or else of an obstacle's size, which cannot move the rig


def deciding(doubts: Iterable[Doubt], spare: float) -> list[str]:
    """Those that matter with `spare` metres in hand. Sizes add up, as all may err the same way.

    One that is under a tenth of the largest is not worth a sentence.
    """
    distinct = list(dict.fromkeys(doubts))
    sizes = [each.size for each in distinct if each.size < math.inf]
    least = max(sizes, default=0) / 10 if sum(sizes) >= spare else math.inf
    return list(dict.fromkeys(each.text for each in distinct if each.size and each.size >= least))
