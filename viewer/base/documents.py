"""TOML files that users write: scene, vehicle, site and level files."""

import copy
import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

import pydantic

from viewer.base.errors import InputError, quoted
from viewer.base.files import digest_of, read_text
from viewer.base.values import choose, fold, parse_count, parse_number

# Strings and comments are matched only so that a True or FALSE inside one is passed over.
_TEXT_OR_BOOLEAN = re.compile(
    r"""(?s:\"{3}.*?\"{3}|'{3}.*?'{3})|"(?:\\.|[^"\\\n])*+"?|'[^'\n]*'?|#.*|\b((?i:true|false))\b"""
)
# Where pydantic's own words are a programmer's, by its type of error.
_CAUSES = {
    "missing": "it is missing; add it",
    "value_error": "{error}",
    "too_long": "it has too many entries; give at most {max_length:,}",
    "too_short": "it has too few entries; give at least {min_length:,}",
    "string_too_long": "it is too long; give at most {max_length:,} characters",
    "string_type": "found {found}; write text, in quotes",
    "bool_parsing": "found {found}; write true or false",
    "bool_type": "found {found}; write true or false",
    "tuple_type": "found {found}; write its numbers in brackets, as in [1, 2]",
    "list_type": "found {found}; write a list in brackets, or head each table with [[double]] ones",
}

Table = dict[str, Any]
Number = Annotated[float, pydantic.BeforeValidator(parse_number)]
Count = Annotated[int, pydantic.BeforeValidator(parse_count)]


class Section(pydantic.BaseModel):
    """The shape of one TOML table. A key that it does not declare is refused, with a hint."""

    model_config = pydantic.ConfigDict(frozen=True, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: object) -> object:
        if not isinstance(table, Mapping):
            raise InputError(f"expected a table of keys, not {quoted(table)}")
        for key in table.keys() - cls.model_fields.keys():
            choose(key, cls.model_fields, "key")
        return table


SectionT = TypeVar("SectionT", bound=pydantic.BaseModel)
ValueT = TypeVar("ValueT")


def read_table(path: Path) -> Table:
    return parse_table(read_text(path), str(path))


def with_plain_booleans(text: str) -> str:
    return _TEXT_OR_BOOLEAN.sub(lambda match: (match[1] or "").lower() or match[0], text)


def parse_table(text: str, origin: str) -> Table:
    """TOML, with its keys folded to lower case. True and False may be in any case too."""
    text = with_plain_booleans(text)
    try:
        return _fold_keys(tomllib.loads(text), origin)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        cure = _strange_character(text, str(error)) or "Correct it there."
        raise InputError(f"{origin} is not valid TOML: {error}. {cure}") from None


def _strange_character(text: str, complaint: str) -> str | None:
    """Word processors put in spaces, quotes and dashes that look just like plain ones."""
    if place := re.search(r"line (\d+), column (\d+)", complaint):
        line = text.split("\n")[int(place[1]) - 1]
        if not (letter := line[int(place[2]) - 1 :][:1]).isascii():
            name = unicodedata.name(letter, "character").lower().replace("no-break", "non-breaking")
            return f"That is a {name} (U+{ord(letter):04X}). Type a plain one in its place."
    return None


def version_of(table: Table, origin: str, newest: int) -> int:
    """A file's `format`, which is 1 where it is left out. `newest` is the last that we know."""
    try:
        version = parse_count(table.get("format", 1))
    except InputError as error:
        raise InputError(f"{origin}, key format: {error}.") from None
    if version > newest:
        raise InputError(
            f"{origin} has format {quoted(version)}, which is newer than the format {newest} "
            "that this release reads. Upgrade Kinetoscope to open it."
        )
    if version < 1:
        raise InputError(f"{origin}, key format: formats start at 1. Write format = {newest}.")
    return version


def validate(shape: type[SectionT], table: Table, origin: str, newest: int) -> SectionT:
    """Check a whole file's table against `shape`, which does not declare the `format` key.

    The version is checked first: a newer file's unknown keys are not its author's mistake.
    """
    version_of(table, origin, newest)
    try:
        return shape.model_validate({key: table[key] for key in table if key != "format"})
    except pydantic.ValidationError as error:
        raise InputError(_describe(error, origin)) from None


def _describe(error: pydantic.ValidationError, origin: str) -> str:
    first = error.errors()[0]
    # People count the [[tables]] of a file from one.
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    found = quoted(first["input"])
    if cause := _CAUSES.get(first["type"]):
        cause = cause.format(found=found, **first.get("ctx", {}))
    else:
        cause = f"{first['msg'].replace('Input', 'it', 1)}; found {found}"
    place = f"{origin}, key {key[1:]}" if key else origin
    return f"{place}: {cause}{'' if cause.endswith(('.', '?')) else '.'}"


def _fold_keys(value: Any, origin: str) -> Any:
    if isinstance(value, list | tuple):
        return [_fold_keys(item, origin) for item in value]
    if not isinstance(value, Mapping):
        return value
    table: Table = {}
    for key, item in value.items():
        if fold(str(key)) in table:
            raise InputError(f"{origin}: key {quoted(key)} is given twice. Remove one.")
        table[fold(str(key))] = _fold_keys(item, origin)
    return table


@dataclass(frozen=True)
class Document(Generic[ValueT]):
    """Something built from a table, with that table, so that a scene file can embed it exactly."""

    name: str = field(compare=False)
    table: Table
    value: ValueT = field(compare=False)
    path: Path | None = field(default=None, compare=False)  # of a user's own file
    digest: str = field(default="", compare=False)  # of that file, as it was read


@dataclass(frozen=True)
class Shelf(Generic[ValueT]):
    """One kind of document: the built-in ones, and the way to open a user's own.

    `build(table, origin, folder)` makes the value. Where the table refers to other files, it
    resolves them against `folder` and puts their tables in place of their names.
    """

    kind: str
    folder: Path  # holds NAME.toml for each built-in name
    build: Callable[[Table, str, Path], ValueT]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted((path.stem for path in self.folder.glob("*.toml")), key=fold))

    def open(self, source: object, folder: Path = Path()) -> Document[ValueT]:
        """Open a built-in name, a path relative to `folder`, or an embedded table."""
        if isinstance(source, Document):
            again = self.open(copy.deepcopy(source.table), folder)
            return replace(source, table=again.table, value=again.value)
        if isinstance(source, Mapping):
            origin = f"the embedded {self.kind}"
            table = _fold_keys(source, origin)
            return Document(
                str(table.get("name", "embedded")), table, self.build(table, origin, folder)
            )
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"A {self.kind} is a built-in name or a file, not {quoted(source)}.")
        path = locate(os.fspath(source), self.names, self.kind, folder)
        file = self.folder / f"{path}.toml" if isinstance(path, str) else path
        table = read_table(file)
        document = Document(file.stem, table, self.build(table, str(file), file.parent))
        if isinstance(path, Path) and path.is_file():
            return replace(document, path=path.absolute(), digest=digest_of(path))
        return document


def locate(source: str, names: tuple[str, ...], kind: str, folder: Path = Path()) -> str | Path:
    """The built-in name that `source` spells, or else the file that it points to."""
    path = folder / os.path.expanduser(source)  # noqa: PTH111 - Path's raises for an unknown user
    is_name = fold(source) in map(fold, names)
    looks_like_file = bool(path.suffix) or Path(source).name != source
    if not is_name and (looks_like_file or os.path.isfile(path)):  # noqa: PTH113 - never raises
        return path
    return choose(source, names, kind)
