"""The table that a benchmark prints, and its exit status."""

import sys

from viewer.base.threads import thread_count
from viewer.stress.machine import processor_name


class Targets:
    def __init__(self) -> None:
        self._missed = 0
        print(f"{processor_name()}, {thread_count()} threads\n")
        print("| Work | Measured | Target | |\n|---|---|---|---|", flush=True)

    def report(self, work: str, figure: str, target: str, met: bool | None) -> None:
        """`met` is None where the target is for another kind of machine."""
        verdict = "not judged" if met is None else "met" if met else "MISSED"
        self._missed += verdict == "MISSED"
        print(f"| {work} | {figure} | {target} | {verdict} |", flush=True)

    def end(self) -> None:
        sys.exit(f"Targets missed: {self._missed}" if self._missed else 0)
