"""The ways in which a scene asks to be measured, such as the snow's three methods of drawing."""

import dataclasses
import itertools
from typing import Any

from viewer.scene.settings import Declaration, declarations


@dataclasses.dataclass(frozen=True)
class Variant:
    name: str  # the values that tell it from the scene's other variants; empty if it has none
    settings: dict[str, Any]


def variants_of(settings: Any) -> list[Variant]:
    """Every mix of the values that settings declare for a stress test.

    A setting that the user has moved from its default stays where it is.
    """
    choices, naming = {}, []
    for name, declared in declarations(type(settings)).items():
        if declared.stress:
            value = getattr(settings, name)
            is_free = value == declared.parse(declared.default)
            choices[name] = (
                [declared.parse(each) for each in declared.stress] if is_free else [value]
            )
            if len(declared.stress) > 1:
                naming.append(name)
    mixes = (dict(zip(choices, mix, strict=True)) for mix in itertools.product(*choices.values()))
    return [Variant(" ".join(Declaration.show(mix[name]) for name in naming), mix) for mix in mixes]
