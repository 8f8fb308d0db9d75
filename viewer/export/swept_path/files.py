"""Which writer a swept path's file needs."""

from pathlib import Path

from viewer.base.documents import Document
from viewer.base.errors import InputError
from viewer.export.swept_path.overlays import write_dxf, write_geojson
from viewer.export.swept_path.sheet import write_sheet
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.swept_path.studies import Study

_OVERLAYS = {".dxf": write_dxf, ".geojson": write_geojson}
SUFFIXES = (".pdf", ".svg", ".png", *_OVERLAYS)


def check_study_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in .pdf, .svg or .png for a "
            "sheet, or in .dxf or .geojson."
        )


def write_study(path: Path, study: Study, vehicle: Document[Rig]) -> None:
    """Whole, or not at all."""
    check_study_path(path)
    if write_overlay := _OVERLAYS.get(path.suffix.lower()):
        write_overlay(path, study)
    else:
        write_sheet(path, study, vehicle)
