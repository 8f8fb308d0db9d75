"""Rewrites the manual's tables of keys and settings from their declarations.

Run it from the checkout: python -m scripts.manual
"""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from viewer.scene.source import Source
from viewer.scenes.catalogue import SCENES, presets
from viewer.window.keys import BINDINGS, scene_help

ROOT = Path(__file__).parent.parent

_KEYS = re.compile(r"(?<=<!-- keys -->\n).*?(?=<!-- end of keys -->)", re.DOTALL)
_BLOCK = re.compile(r"(?:as\s`([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_INTRODUCTION = """# Settings

<!-- Made by scripts/manual.py. -->

Change a setting in the panel (Tab), with `--set NAME=VALUE`, in a scene file, or as a keyword of
`viewer.create`. Names ignore case. A count may be typed as 100000, 100k, 1M, 1e6, 100,000 or
100_000. `auto` leaves the value to the scene. Changing one marked ↻ restarts the scene.
A file of points has [settings of its own](points.md#settings).
"""


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |\n" for line in lines
    )


def _keys() -> str:
    rows = [(f"`{binding.shown}`", binding.does) for binding in BINDINGS]
    half = (len(rows) + 1) // 2
    pairs = zip_longest(rows[:half], rows[half:], fillvalue=("", ""))
    return _table(["Key", "Does"] * 2, [left + right for left, right in pairs])


def _settings() -> str:
    parts = [_INTRODUCTION]
    for name, scene_class in SCENES.items():
        keys = "; ".join(f"`{key}` {does}" for key, does in scene_help(scene_class))
        rows = [
            (
                f"`{each.name}`{' ↻' * each.restart}",
                each.show(each.default),
                each.allowed,
                each.help,
            )
            for each in Source(scene_class).offered.values()
        ]
        parts.append(f"## {name}\n\n{Source(scene_class).summary}\n\nKeys: {keys}.\n")
        parts.append(_table(["Setting", "Default", "Takes", "Meaning"], rows))
    listed = [(f"`{name}`", each.scene, each.summary) for name, each in presets().items()]
    return "\n".join([*parts, "## Presets\n", _table(["Preset", "Scene", "Shows"], listed)])


def blocks_of(page: Path) -> list[tuple[str, str, str]]:
    """Each block of code's file name, language and text. A sentence names it by: as `NAME`:"""
    return _BLOCK.findall(page.read_text(encoding="utf-8"))


def pages() -> dict[Path, str]:
    """What each page should hold."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return {
        ROOT / "README.md": _KEYS.sub(lambda _: _keys(), readme),
        ROOT / "docs/settings.md": _settings(),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
