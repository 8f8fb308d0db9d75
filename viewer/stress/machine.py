"""The machine that a figure was taken on, and what else it was doing."""

import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

_BUSY_SHARE = 0.2  # of the cores' time


def processor_name() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "win32":
            import winreg

            place = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, place) as key:
                return winreg.QueryValueEx(key, "ProcessorNameString")[0].strip()
        if sys.platform == "darwin":
            command = ["sysctl", "-n", "machdep.cpu.brand_string"]
            return subprocess.check_output(command, text=True).strip()
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def system_name() -> str:
    return f"{platform.platform()}, Python {platform.python_version()}"


def is_on_battery() -> bool:
    with suppress(AttributeError, OSError):  # some systems cannot say
        return getattr(psutil.sensors_battery(), "power_plugged", None) is False
    return False


class Load:
    """Watches, from when it is made, the cores that this process may use."""

    def __init__(self) -> None:
        self._start = _seconds_so_far()

    def of_others(self) -> float:
        """The share of their time that went to other programs, or to other virtual machines."""
        whole, idle, ours = (
            now - then for now, then in zip(_seconds_so_far(), self._start, strict=True)
        )
        return max(0.0, whole - idle - ours) / whole if whole > 0 else 0.0

    def warnings(self) -> list[str]:
        """What may have lowered a figure that was measured meanwhile."""
        warnings = []
        if (share := self.of_others()) > _BUSY_SHARE:
            warnings.append(
                f"The machine was busy: other programs took {share:.0%} of the processor. "
                "Close them and measure again."
            )
        if is_on_battery():
            warnings.append("The machine was on battery, which may slow it. Plug it in.")
        return warnings


def _seconds_so_far() -> tuple[float, float, float]:
    """Added up over the cores: all of them, the idle ones, and this process's."""
    cores = psutil.cpu_times(percpu=True)
    if hasattr(os, "sched_getaffinity"):
        allowed = os.sched_getaffinity(0)
        cores = [core for number, core in enumerate(cores) if number in allowed]
    idle = sum(core.idle + getattr(core, "iowait", 0) for core in cores)
    return sum(map(sum, cores)), idle, time.process_time()
