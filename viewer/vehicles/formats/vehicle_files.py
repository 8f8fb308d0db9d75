"""Vehicle files, and the built-in rigs, which are vehicle files too."""

import itertools
import math
import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Self

import pydantic
from pydantic import Field

from viewer.base.documents import Document, Number, Section, Shelf, Table, read_table, validate
from viewer.base.errors import InputError
from viewer.base.files import read_text
from viewer.base.values import fold
from viewer.vehicles.formats.fields import METRES, Name, Unit, one_of
from viewer.vehicles.model.rig import MOST_TRAILERS, Rig, Trailer

VEHICLE_FORMAT = 2

VEHICLE_LOOKS = ("car", "digger", "tug", "truck", "tractor", "bus", "refuse", "fire")
TRAILER_LOOKS = ("box", "caravan", "boat", "cart", "baggage", "dolly", "bus")
_DENSITY = 200.0  # kg for each square metre of a body whose mass is not given

# From a table-top model to a wind turbine's blade; a size in millimetres is caught.
_Size = Annotated[Number, Field(ge=0.05, le=300)]
_Overhang = Annotated[Number, Field(ge=0, le=300)]
_Mass = Annotated[Number, Field(ge=0.001, le=1e7)]
_Offset = Annotated[Number, Field(ge=-300, le=300)]
_Inertia = Annotated[Number, Field(ge=1e-9, le=1e12)]  # kg·m², whatever the file's unit
_Stiffness = Annotated[Number, Field(ge=0.001, le=1e10)]  # newtons a radian
_ANGLES = ("max_steer", "steer_rate", "max_hitch")  # degrees in a file, and radians in a Rig


class _TrailerTable(Section):
    hitch: _Offset
    length: _Size
    width: _Size
    rear_overhang: _Overhang
    body_front: _Overhang | None = None
    max_hitch: Annotated[Number, Field(ge=1, le=170)] = 80
    mass: _Mass | None = None
    look: Annotated[str, one_of(TRAILER_LOOKS, "look")] = "box"
    centre_of_mass: _Offset | None = None
    yaw_inertia: _Inertia | None = None
    cornering_stiffness: _Stiffness | None = None

    def build(self, metres: float) -> Trailer:
        return Trailer(
            self.hitch * metres,
            self.length * metres,
            width=self.width * metres,
            rear_overhang=self.rear_overhang * metres,
            body_front=_scaled(self.body_front, metres),
            max_hitch=math.radians(self.max_hitch),
            mass=self.mass or _DENSITY * self.length * self.width * metres**2,
            look=self.look,
            centre_of_mass=_scaled(self.centre_of_mass, metres),
            yaw_inertia=self.yaw_inertia,
            cornering_stiffness=self.cornering_stiffness,
        )


class _VehicleTable(Section):
    name: Name = ""
    unit: Unit = "m"
    wheelbase: _Size
    width: _Size
    front_overhang: _Overhang
    rear_overhang: _Overhang
    max_steer: Annotated[Number, Field(ge=1, le=85)] | None = None
    turning_circle: Annotated[Number, Field(gt=0, le=10_000)] | None = None
    steer_rate: Annotated[Number, Field(ge=1, le=3600)] = 40
    mass: _Mass | None = None
    look: Annotated[str, one_of(VEHICLE_LOOKS, "look")] | None = None
    centre_of_mass: _Offset | None = None
    yaw_inertia: _Inertia | None = None
    cornering_stiffness: tuple[_Stiffness, _Stiffness] | None = None
    trailer: list[_TrailerTable] = Field([], max_length=MOST_TRAILERS)

    @pydantic.field_validator("cornering_stiffness", mode="before")
    @classmethod
    def _require_both_axles(cls, axles: object) -> object:
        if not (isinstance(axles, list) and len(axles) == 2):
            raise InputError("give the front axle's and the rear's, such as [80000, 90000]")
        return axles

    @pydantic.model_validator(mode="after")
    def _check_steering(self) -> Self:
        if (self.max_steer is None) == (self.turning_circle is None):
            raise InputError("give either max_steer or turning_circle, and not both")
        least = 2 * math.hypot(self.wheelbase, self.width / 2 + 0.1 * self.wheelbase)
        if self.turning_circle is not None and self.turning_circle < least:
            raise InputError(
                f"a turning_circle of {self.turning_circle:g} is too small for this wheelbase and "
                f"width, which need {least:.3g}; give the diameter, kerb to kerb, not the radius"
            )
        return self

    def build(self) -> Rig:
        metres = METRES[self.unit]
        length = self.front_overhang + self.wheelbase + self.rear_overhang
        return Rig(
            self.wheelbase * metres,
            trailers=[trailer.build(metres) for trailer in self.trailer],
            width=self.width * metres,
            front_overhang=self.front_overhang * metres,
            rear_overhang=self.rear_overhang * metres,
            max_steer=self._max_steer(),
            steer_rate=math.radians(self.steer_rate),
            mass=self.mass or _DENSITY * length * self.width * metres**2,
            look=self.look or self._usual_look(metres),
            centre_of_mass=_scaled(self.centre_of_mass, metres),
            yaw_inertia=self.yaw_inertia,
            cornering_stiffness=self.cornering_stiffness,
        )

    def _max_steer(self) -> float:
        if self.turning_circle is None:
            return math.radians(self.max_steer or 0)
        # The outer front wheel draws the circle, about a point in line with the rear axle.
        outer_rear = math.sqrt((self.turning_circle / 2) ** 2 - self.wheelbase**2)
        return math.atan2(self.wheelbase, outer_rear - self.width / 2)

    def _usual_look(self, metres: float) -> str:
        if self.trailer and self.trailer[0].hitch <= 0:
            return "tractor"
        return "truck" if self.width * metres > 2.3 else "car"


def _scaled(length: float | None, metres: float) -> float | None:
    return None if length is None else length * metres


def _table_of(unit: Rig | Trailer) -> Table:
    """The keys that a file would give for one unit."""
    table: Table = {}
    for name in (field.name for field in fields(unit) if field.name != "trailers"):
        if (value := getattr(unit, name)) is not None:
            value = _degrees(value) if name in _ANGLES else value
            table[name] = list(value) if isinstance(value, tuple) else value
    return table


def _degrees(radians: float) -> float:
    """The shortest figure that reads back as `radians`, so that 30° is not saved as 29.999…"""
    figures = (round(math.degrees(radians), places) for places in range(16))
    return next((each for each in figures if math.radians(each) == radians), math.degrees(radians))


def _build(table: Table, origin: str, folder: Path) -> Rig:
    return validate(_VehicleTable, table, origin, VEHICLE_FORMAT).build()


class _Vehicles(Shelf[Rig]):
    def open(self, source: object, folder: Path = Path()) -> Document[Rig]:
        """A Rig too. It is read back from its table, so a run and its replay have the same one."""
        if isinstance(source, Rig):
            table = {"format": VEHICLE_FORMAT, "name": "your rig", **_table_of(source)}
            table["trailer"] = [_table_of(trailer) for trailer in source.trailers]
            return Document(table["name"], table, self.build(table, "The Rig", folder))
        # AASHTO's name P/T would be taken for a path, and no file can have it.
        is_camper = isinstance(source, str) and fold(source) == "p/t"
        return super().open("P-T" if is_camper else source, folder)


VEHICLES = _Vehicles("vehicle", Path(__file__).parent / "rigs", _build)


def assumptions_of(vehicle: Document[Rig]) -> tuple[str, ...]:
    """Which of a vehicle's figures rest on no source, for whoever signs for them."""
    for name in VEHICLES.names:
        path = VEHICLES.folder / f"{name}.toml"
        if read_table(path) == vehicle.table:
            head = itertools.takewhile(lambda line: line[:1] == "#", read_text(path).splitlines())
            text = " ".join(line[2:] for line in head)
            return (text if "assumed" in text else f"The figures of {name} are only typical.",)
    usual = {"body_front": "where a trailer's body begins", "max_hitch": "a hitch limit of 80°"}
    trailers = vehicle.table.get("trailer", ())
    missing = [words for key, words in usual.items() if any(key not in each for each in trailers)]
    return (f"Assumed, as its file does not say: {' and '.join(missing)}.",) if missing else ()


def has_masses(table: Table) -> list[bool]:
    """Whether each unit of a vehicle file gives its own mass, the towing unit first."""
    return ["mass" in unit for unit in (table, *table.get("trailer", ()))]


def with_trailers(rig: Rig, count: int | None) -> Rig:
    """`rig` cut short or lengthened to `count` trailers; None leaves it as it is.

    More trailers are like its last one. A semitrailer needs a dolly under it, which counts as one.
    """
    trailers = list(rig.trailers[:count])
    model = rig.trailers[-1] if rig.trailers else _utility_trailer(rig)
    while count is not None and len(trailers) < count:
        ahead = trailers[-1] if trailers else rig
        clear = ahead.rear_overhang + 0.15 * model.width  # a hitch that leaves room to turn
        if model.hitch > 0:
            is_underneath = model.hitch < ahead.rear_overhang
            trailers.append(replace(model, hitch=clear) if is_underneath else model)
        elif ahead.look == "dolly":
            trailers.append(model)
        else:
            trailers.append(_dolly(clear, model))
    return replace(rig, trailers=trailers)


def _utility_trailer(rig: Rig) -> Trailer:
    return Trailer(
        rig.rear_overhang + 0.15 * rig.width,
        rig.wheelbase,
        width=0.9 * rig.width,
        rear_overhang=0.4 * rig.wheelbase,
        mass=rig.mass / 3,
        look="cart",
    )


def _dolly(hitch: float, semitrailer: Trailer) -> Trailer:
    width = semitrailer.width
    return Trailer(
        hitch,
        0.85 * width,
        width=width,
        rear_overhang=0.3 * width,
        body_front=0.25 * width,
        mass=semitrailer.mass / 10,
        look="dolly",
    )


def load_rig(source: str | os.PathLike[str]) -> Rig:
    """The built-in rig of that name, such as "caravan" or "WB-62", or the one in a vehicle file."""
    return VEHICLES.open(source).value
