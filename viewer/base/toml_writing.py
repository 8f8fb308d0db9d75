"""Writing TOML with tomlkit: compactly, and in the form that a user's own file has."""

import difflib
import json
import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, Whitespace
from tomlkit.items import Table as Section

from viewer.base.documents import Table, parse_table, with_plain_booleans
from viewer.base.files import read_text
from viewer.base.values import fold

_LARGEST_KEPT = 500_000  # characters; tomlkit parses about 100,000 a second


def inline(value: Any) -> str:
    """A value on one line. tomlkit would make sections of its tables."""
    if isinstance(value, dict):
        return f"{{ {', '.join(assignment(*pair) for pair in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline, value))}]"
    return tomlkit.item(value).as_string()


def assignment(key: str, value: object) -> str:
    return f"{tomlkit.key(key).as_string()} = {inline(value)}"


def lines_of(table: Table) -> str:
    """A key to a line, and in a list of tables, a table to a line."""
    lines = []
    for key, value in table.items():
        if _is_table_list(value):
            lines += ["", f"{key} = [", *(f"    {inline(item)}," for item in value), "]"]
        else:
            lines.append(assignment(key, value))
    return "".join(f"{line}\n" for line in lines)


def in_form_of(original: Path | None, text: str) -> str:
    """What the TOML `text` says, with the comments, order and spelling of the file `original`.

    Where that file has gone, or has a form that cannot hold the change, it is `text` itself.
    """
    try:
        old = read_text(original) if original else ""
        if not old or max(len(old), len(text)) > _LARGEST_KEPT:
            return text
        document, table = tomlkit.parse(with_plain_booleans(old)), tomllib.loads(text)
        _update_table(document, parse_table(old, ""), table)
        merged = document.as_string()
        return merged if parse_table(merged, "") == table else text
    except (ValueError, tomlkit.exceptions.TOMLKitError):
        return text


def _update_table(place: Any, old: Table, new: Table) -> None:
    spelled = {fold(key): key for key in place}
    for key in old.keys() - new.keys():
        del place[spelled[key]]
    for key, value in new.items():
        before = old.get(key)
        if before == value:
            continue
        if isinstance(before, dict) and isinstance(value, dict):
            _update_table(place[spelled[key]], before, value)
        elif _is_table_list(before) and _is_table_list(value):
            _update_list(place[spelled[key]], old[key], value)
        elif before is None and isinstance(value, dict) and isinstance(place, tomlkit.TOMLDocument):
            place[key] = tomlkit.parse(f"[{key}]\n{lines_of(value)}")[key]
        else:
            place[spelled.get(key, key)] = tomlkit.parse(lines_of({key: value}))[key]


def _update_list(place: Any, old: list[Table], new: list[Table]) -> None:
    """Tables are matched by name, or else by content, so that a comment stays with its own."""
    was, now = ([json.dumps(t.get("name", t), sort_keys=True) for t in ts] for ts in (old, new))
    stretches = difflib.SequenceMatcher(None, was, now, autojunk=False).get_opcodes()
    for _, first, stop, new_first, new_stop in reversed(stretches):
        paired = min(stop - first, new_stop - new_first)
        for step in range(paired):
            _update_table(place[first + step], old[first + step], new[new_first + step])
        for table in reversed(new[new_first + paired : new_stop]):
            _insert(place, first + paired, table)
        for index in reversed(range(first + paired, stop)):
            _delete(place, index)


def _insert(place: Any, index: int, table: Table) -> None:
    if isinstance(place, AoT):
        section = tomlkit.table()
        section.update(table)
        place.insert(index, section)
        if index:
            _move_ending(place[index - 1], section)
        section.trivia.indent = "\n"
    else:
        place.insert(index, tomlkit.value(inline(table)))


def _delete(place: Any, index: int) -> None:
    if isinstance(place, AoT) and index:
        _move_ending(place[index], place[index - 1])
    del place[index]


def _move_ending(source: Section, target: Section) -> None:
    """tomlkit holds the comments above a header as the ending of the section before it."""
    endings = []
    for body in (target.value.body, source.value.body):
        ending = list[Any]()
        endings.append(ending)
        while body and isinstance(body[-1][1], Comment | Whitespace):
            ending.insert(0, body.pop())
    target.value.body.extend(endings[1])


def _is_table_list(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(t, dict) for t in value)
