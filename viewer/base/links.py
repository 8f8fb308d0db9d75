"""How one saved file names another: by a path from its own folder, which lets the two move
together, and which tells whoever is sent the file nothing of the sender's disk.

In memory a link is a whole path.
"""

import json
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

TreeT = TypeVar("TreeT")

_LINK_KEYS = ("file", "path")
_FOLDERS = re.compile(r"\S*[/\\](?:.*[/\\])?")  # in a sentence, up to its last slash
_LINK_LINE = re.compile(r'^file = "(?:[^"\\]|\\.)*"$', re.MULTILINE)  # in the text of a draft


def is_linkable(folder: Path, file: Path) -> bool:
    """Whether the two share a folder, other than the root, the home folder or one above that."""
    folder = folder.resolve()
    if file.parent == folder:
        return True
    shared = next((each for each in file.parents if folder.is_relative_to(each)), None)
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 - Path's may raise
    return shared is not None and shared != shared.parent and not home.is_relative_to(shared)


def link_to(folder: Path, file: Path) -> str:
    """`file` as a path from `folder`, or its bare name if they are too far apart to link."""
    if not file.is_absolute():
        return file.as_posix()
    file = Path(os.path.realpath(file.parent), file.name)
    if not is_linkable(folder, file):
        return file.name
    return Path(os.path.relpath(file, folder.resolve())).as_posix()


def kept_in(folder: Path, tree: TreeT) -> TreeT:
    """Nested tables and lists, with each `file` and `path` as a file in `folder` holds it."""
    return _with_links(tree, lambda link: link_to(folder, Path(link)))


def without_folders(answer: Any) -> Any:
    """An answer to a scene, less the folders that its error names or its typed keys spell."""
    match answer:
        case {"error": str(text)}:
            return answer | {"error": _FOLDERS.sub("…/", text)}
        case {"path keys": list(keys)}:  # spaces and quotes stay, as they may be all of it
            return {"path keys": [re.sub(r"^[^ '\"]$", "•", str(key)) for key in keys]}
    return answer


def taken_from(folder: Path, tree: TreeT) -> TreeT:
    """The reverse of `kept_in`."""
    return _with_links(tree, lambda link: os.path.normpath(folder.resolve() / link))


def _with_links(tree: Any, convert: Callable[[str], str]) -> Any:
    if isinstance(tree, list):
        return [_with_links(each, convert) for each in tree]
    if isinstance(tree, str):
        return _LINK_LINE.sub(lambda line: _converted_line(line[0], convert), tree)
    if not isinstance(tree, dict):
        return tree
    return {
        key: convert(value)
        if key in _LINK_KEYS and isinstance(value, str)
        else _with_links(value, convert)
        for key, value in tree.items()
    }


def _converted_line(line: str, convert: Callable[[str], str]) -> str:
    try:
        link = tomllib.loads(line)["file"]
    except tomllib.TOMLDecodeError:
        return line  # whoever reads the whole text will say what is wrong with it
    return f"file = {json.dumps(convert(link), ensure_ascii=False)}"
