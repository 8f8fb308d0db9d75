"""Opening a DXF file and those that it refers to, within one set of limits."""

import io
import logging
import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

from viewer.base.errors import InputError
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.model.verdicts import Doubt

UNIT_CODES = {1: "in", 2: "ft", 4: "mm", 5: "cm", 6: "m", 7: "km", 10: "yd", 14: "dm", 21: "usft"}

MOST_ENTITIES = 2_000_000  # in the files, and once blocks are expanded

_LARGEST_FILE = 256 * 2**20  # bytes, of a drawing and all its references
_ENTITIES_SECTION = re.compile(rb"SECTION\s+2\s+ENTITIES\s")
_OUTSIDE_SECTIONS = re.compile(rb"\nENDSEC\s+0\s++(?!SECTION|EOF)")


@dataclass
class Documents:
    """A drawing and its references, which share one set of limits."""

    folder: Path
    trusts_units: bool  # that they declare, as none was given
    names: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    size: int = 0
    entities: int = 0

    def open(self, path: Path) -> tuple[Any, int]:
        """The document, and the code of the unit that it declares, or 0."""
        from ezdxf import recover
        from ezdxf.filemanagement import readfile

        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE - self.size + 1)
        self.size += len(data)
        if self.size > _LARGEST_FILE:
            raise InputError("it is over the limit of 256 MB. Save only the part that is needed.")
        self.entities += _entities_in(data)
        if self.entities > MOST_ENTITIES:
            raise InputError(
                f"it is over the limit of {MOST_ENTITIES:,} entities. Save a part of it."
            )
        logging.getLogger("ezdxf").setLevel(logging.CRITICAL)  # it quotes the file to the terminal
        try:
            document, is_damaged = readfile(path), False
        except MemoryError:
            raise
        except Exception:  # recovery takes twice as long, and cannot read a binary file
            document, audit = recover.read(io.BytesIO(data))
            is_damaged = audit.has_errors or audit.has_fixes or b"EOF" not in data[-1000:]
        if is_damaged or _has_stray_entities(data):
            damage = f"{one_line(path.name)} is damaged, so some of it may be missing."
            self.doubts.append(Doubt(f"{damage} Audit it in a CAD program, and save it again."))
        self.names.append(one_line(path.name))
        # ezdxf fills in a header for a file that has none.
        return document, document.header.get("$INSUNITS", 0) if b"$INSUNITS" in data else 0

    def find(self, reference: str, beside: Path) -> Path | None:
        """At its own path, or else by its name alone, but never outside the drawing's folder.

        CAD writes paths as Windows does, and names the DWG from which a DXF was exported.
        """
        given = PureWindowsPath(reference)
        for parts in (given.parts, given.parts[-1:]) if given.name else ():
            path = beside
            for part in (*parts[:-1], f"{given.stem}.dxf"):
                if self._holds(path) and path.is_dir() and not os.path.lexists(path / part):
                    spellings = (each.name for each in path.iterdir())
                    part = next((each for each in spellings if each.lower() == part.lower()), part)
                path /= part
            if self._holds(path) and path.is_file():
                return path.resolve()
        return None

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.folder)


def _entities_in(file: bytes) -> int:
    """Without the minute that ezdxf would take to read them. Each names its class or its layer."""
    return max(file.count(b"AcDbEntity"), file.count(b"\n  8\n") + file.count(b"\n  8\r"))


def _has_stray_entities(file: bytes) -> bool:
    """ezdxf keeps only the last ENTITIES section, and nothing that lies between sections."""
    return len(_ENTITIES_SECTION.findall(file)) > 1 or bool(_OUTSIDE_SECTIONS.search(file))


@lru_cache(maxsize=4096)
def decoded(name: str) -> str:
    """Files older than 2007 spell out each letter that their code page lacks."""
    from ezdxf.lldxf.encoding import decode_dxf_unicode

    return decode_dxf_unicode(name)


def key_of(name: str) -> str:
    """A layer or a block may be spelled in any letter case."""
    return decoded(name).lower()
