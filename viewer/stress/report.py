"""What a stress test found, in the shape of its JSON file."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from viewer.base.documents import validate
from viewer.base.errors import InputError
from viewer.base.files import read_text

REPORT_FORMAT = 1  # readers pass over keys that they do not know, so a new key needs no new format

Milliseconds = Annotated[float, pydantic.Field(ge=0, le=1e9)]
FrameTime = Annotated[float, pydantic.Field(ge=1e-6, le=1e9)]


class Percentiles(pydantic.BaseModel):
    p50: FrameTime
    p95: FrameTime
    p99: FrameTime


class Run(pydantic.BaseModel):
    """One count of one variant. The times of the phases are medians."""

    count: int = pydantic.Field(ge=0, le=10**12)
    draw: str  # the variant, or for a scene that has only one, the method that drew it
    settings: dict[str, Any] = {}  # those that the scene gives values for a stress test
    flake_size: float | None = None  # the snow's one of them, where format 1 had it
    frames: int
    frame_ms: Percentiles
    step_ms: Milliseconds
    upload_ms: Milliseconds  # describing the frame and handing it over; for haze, counting too
    draw_ms: Milliseconds  # from the first draw call until the driver has finished
    gpu_ms: Milliseconds  # the same work, by the driver's timer query
    in_flight_ms: Milliseconds | None = None  # the mean frame, when each overlaps the one before
    draw_alone_ms: Milliseconds | None = None  # the mean time to draw what is already uploaded
    uploaded_bytes: int | None = None  # the mean for a frame, of arrays, shapes and images
    limit: Literal["step", "upload", "draw"]
    peak_memory_mb: float  # of the whole process


class Report(pydantic.BaseModel):
    """Release 1.0 wrote none of the keys that are empty by default, apart from `capacity`."""

    date: str = ""  # ISO 8601, in UTC
    version: str = ""
    system: str = ""
    scene: str
    settings: dict[str, Any]  # all but the count and those of each run
    camera: dict[str, Any] = {}  # where it was moved from the scene's own view
    renderer: str
    software: bool
    driver: str
    cpu: str
    threads: int
    size: tuple[int, int]
    window: bool
    fps: float
    runs: list[Run]
    capacity: dict[str, int] | None = None  # for each variant, the middle answer of its searches
    capacity_range: dict[str, tuple[int, int]] | None = None
    searches: dict[str, list[int]] | None = None  # every answer, in the order found
    warnings: list[str] = []
    interrupted: bool = False

    @property
    def counts(self) -> list[int]:
        """Those that were measured, each once."""
        return list(dict.fromkeys(run.count for run in self.runs))

    def to_json(self) -> str:
        table = self.model_dump(exclude={name for name, value in self if value is None})
        return json.dumps({"format": REPORT_FORMAT} | table, indent=2, default=str) + "\n"


def read_report(path: Path) -> Report:
    cure = "Give a file that stress --json wrote."
    try:
        table = json.loads(read_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. {cure}") from None
    if not isinstance(table, dict):
        raise InputError(f"{path} is not a stress report. {cure}")
    return validate(Report, table, str(path), REPORT_FORMAT)


def differences_in_work(this: Report, saved: Report) -> list[str]:
    """What the two tests did differently, apart from running on different machines."""

    def work(report: Report) -> dict[str, object]:
        sizes = sorted({run.flake_size for run in report.runs if run.flake_size})
        return {
            "scene": report.scene,
            "size": "×".join(map(str, report.size)),
            "window": report.window,
            "camera": ",".join(f"{k}={v}" for k, v in report.camera.items()) or "the scene's own",
            "flake_size": ", ".join(f"{size:g}" for size in sizes),
        } | report.settings

    here, there = work(this), work(saved)
    if this.capacity and saved.capacity:
        here["fps"], there["fps"] = this.fps, saved.fps
    return [
        f"{name} is {value} here and {there[name]} there"
        for name, value in here.items()
        if there.get(name, value) != value
    ]
