"""Which writer a swept path's file needs."""

import re
from dataclasses import replace
from pathlib import Path

from viewer.base.documents import Document
from viewer.base.errors import InputError
from viewer.base.files import unused_path
from viewer.export.swept_path.overlays import write_dxf, write_geojson
from viewer.export.swept_path.sheet import write_sheet
from viewer.vehicles.formats.level_files import LEVELS, up_to_date
from viewer.vehicles.formats.level_writing import built_in_name
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.parking.goals import study_as_drawn
from viewer.vehicles.swept_path.studies import Study

_OVERLAYS = {".dxf": write_dxf, ".geojson": write_geojson}
SUFFIXES = (".pdf", ".svg", ".png", *_OVERLAYS)


def check_study_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in .pdf, .svg or .png for a "
            "sheet, or in .dxf or .geojson."
        )


def write_study(path: Path, study: Study, vehicle: Document[Rig], paper: str = "A4") -> list[Path]:
    """Each file whole, or not at all. A sheet of several pages may take several."""
    check_study_path(path)
    if write_overlay := _OVERLAYS.get(path.suffix.lower()):
        write_overlay(path, study)
        return [path]
    return write_sheet(path, study, vehicle, paper)


def write_route(level: object, stem: Path, paper: str) -> list[Path]:
    """A PDF and an overlay of the route that is drawn in a level. No file is replaced."""
    opened = up_to_date(LEVELS.open(level))
    vehicle = opened.value.vehicle
    vehicle = replace(vehicle, name=built_in_name(vehicle.table) or vehicle.name)
    study = study_as_drawn(opened.value, vehicle.name, vehicle.value)
    name = re.sub(r"[^\w.]+", "-", f"{stem.name}-{vehicle.name}")
    kinds = (".pdf", ".geojson" if study.coordinates.system else ".dxf")
    paths = [unused_path(stem.parent, name, kind) for kind in kinds]
    return [file for path in paths for file in write_study(path, study, vehicle, paper)]
