"""What is known of a rig's stability, in words and in figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from viewer.base.arrays import Array
from viewer.base.units import KM_H, MPH
from viewer.vehicles.dynamics.chassis import (
    CAUTION,
    GRAVITY,
    Chassis,
    chassis_of,
    left_out,
    unit_name,
    units_of,
)
from viewer.vehicles.dynamics.modes import FASTEST, Onset, damping_at, onset_of
from viewer.vehicles.dynamics.warnings import warnings_about
from viewer.vehicles.model.rig import Rig


@dataclass(frozen=True)
class Report:
    name: str
    chassis: Chassis
    onset: Onset | None
    estimated: list[list[str]]  # the keys of each unit
    warnings: list[str]

    @classmethod
    def of(cls, name: str, rig: Rig, has_masses: Sequence[bool]) -> Self:
        """A Rig always has masses, so `has_masses` says which units' files gave them."""
        chassis = chassis_of(rig)
        estimated = [
            ([] if has_mass else ["mass"]) + left_out(unit)
            for unit, has_mass in zip(units_of(rig), has_masses, strict=True)
        ]
        return cls(name, chassis, onset_of(chassis), estimated, list(warnings_about(chassis)))

    def rows(self) -> Iterator[tuple[str, str]]:
        """A table for people."""
        chassis, onset = self.chassis, self.onset
        if onset is None:
            yield "Critical speed", f"none: it is stable up to {road_speed(FASTEST)}"
        else:
            yield "Critical speed", road_speed(onset.speed)
            sway = f"sway at {onset.frequency:.2f} Hz, which grows with every swing"
            yield "Instability", sway if onset.frequency else "spin: it turns away without swaying"
        for index, load in enumerate(chassis.hitch_loads / GRAVITY):
            share = f"{load / chassis.masses[index + 1]:z.1%} of {unit_name(index + 1)}'s mass"
            lifts = ", so it lifts the hitch" if load < 0 else ""
            yield "" if index else "Hitch weight", f"{load:z,.0f} kg, {share}{lifts}"
        yield "Axle loads", " + ".join(f"{each:,.0f}" for each in self._axle_loads) + " kg"
        estimates = [
            f"{unit_name(unit)}: {', '.join(keys)}"
            for unit, keys in enumerate(self.estimated)
            if keys
        ]
        for index, line in enumerate(estimates or ["nothing"]):
            yield "" if index else "Estimated", line

    def figures(self) -> dict[str, object]:
        """The same for programs, with the values that were used. Lists run from front to back."""
        chassis, onset = self.chassis, self.onset
        return {
            "vehicle": self.name,
            "critical_speed_m_s": onset and onset.speed,
            "instability": onset and onset.kind,
            "frequency_hz": onset and onset.frequency,
            "hitch_weights_kg": (chassis.hitch_loads / GRAVITY).tolist(),
            "axle_loads_kg": self._axle_loads.tolist(),
            "masses_kg": chassis.masses.tolist(),
            "centres_of_mass_m": chassis.centres.tolist(),
            "yaw_inertias_kg_m2": chassis.inertias.tolist(),
            "cornering_stiffnesses_n_rad": chassis.stiffnesses.tolist(),
            "estimated": [
                f"trailer[{unit}].{key}" if unit else key
                for unit, keys in enumerate(self.estimated)
                for key in keys
            ],
            "warnings": self.warnings,
            "caution": CAUTION,
        }

    def damping(self) -> tuple[Array, Array]:
        """Speeds that reach well past the onset, and the damping ratio at each."""
        fastest = 1.6 * self.onset.speed if self.onset else FASTEST
        speeds = np.linspace(fastest / 6, fastest, 400)
        return speeds, damping_at(self.chassis, speeds)

    @property
    def _axle_loads(self) -> Array:
        return self.chassis.axle_loads / GRAVITY


def road_speed(speed: float) -> str:
    return f"{KM_H * speed:.1f} km/h ({MPH * speed:.1f} mph)"
