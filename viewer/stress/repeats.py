"""The searches of a stress test, and what several of them say together."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from viewer.base.errors import InputError, KinetoscopeError, MachineError
from viewer.stress.capacity import CapacitySearch
from viewer.stress.report import Report, Run

_AGREEMENT = 1.25  # the highest answer over the lowest, up to which repeats agree


@dataclass
class Search:
    """One search of a stress test, in which 95% of frames must keep within the budget."""

    counts: CapacitySearch  # in milliseconds
    runs: list[Run] = field(default_factory=list)
    refusals: dict[int, KinetoscopeError] = field(default_factory=dict)  # by count

    def run(self, measure: Callable[[int], Run], seconds: float) -> None:
        """No try starts after `seconds`."""
        counts, deadline = self.counts, time.perf_counter() + seconds
        while not counts.is_over and time.perf_counter() < deadline:
            try:
                self.runs.append(measure(counts.count))
            except (MachineError, InputError) as error:  # too many for the memory or for the scene
                self.refusals[counts.count] = error.with_traceback(None)  # which holds its arrays
                counts.record(math.inf)
            else:
                counts.record(self.runs[-1].frame_ms.p95)
        if counts.is_over and not self.runs:
            raise self.refusals[min(self.refusals)]

    @property
    def capacity(self) -> int:
        return self.counts.capacity

    @property
    def best(self) -> Run:
        """The run of the largest count that held, or else the quickest."""
        quickest = min(self.runs, key=lambda run: run.frame_ms.p95)
        return next((run for run in self.runs if run.count == self.capacity), quickest)


def conclude(searches: Sequence[Search], repeats: int, report: Report) -> None:
    """Put the middle one of a variant's searches in the report, with the range of them all.

    A search that was cut short counts only where none was finished.
    """
    begun = [search for search in searches if search.runs]
    if not (counted := [search for search in begun if search.counts.is_over] or begun[:1]):
        return
    middle = sorted(counted, key=lambda search: search.capacity)[(len(counted) - 1) // 2]
    name, answers = middle.best.draw, [search.capacity for search in counted]
    report.runs += middle.runs
    report.capacity = (report.capacity or {}) | {name: middle.capacity}
    report.capacity_range = (report.capacity_range or {}) | {name: (min(answers), max(answers))}
    report.searches = (report.searches or {}) | {name: answers}
    report.warnings += [
        f"For {name}, {each}" for each in _warnings(middle, answers, repeats, report)
    ]


def _warnings(middle: Search, answers: list[int], repeats: int, report: Report) -> Iterator[str]:
    low, high, capacity = min(answers), max(answers), middle.capacity
    if high > _AGREEMENT * low:
        yield (
            f"the searches disagree, from {low:,} to {high:,}. "
            "Close other programs and measure again, or quote the range."
        )
    if not middle.counts.is_over:
        yield "the search was cut short, so the machine may hold more."
    elif len(answers) == 1 < repeats:
        yield "only one search was finished, so its figure has not been repeated."

    if not capacity:
        yield _advice(middle.best, report)
    elif capacity == middle.counts.highest:
        yield f"{capacity:,} is the most that the scene takes, and the machine may hold more."
    elif refusal := middle.refusals.get(middle.counts.first_failure or 0):
        yield f"the search was stopped by a refusal and not by speed: {refusal}"


def _advice(best: Run, report: Report) -> str:
    rate, (width, height) = 1000 / best.frame_ms.p95, report.size
    cures = [f"a lower rate, such as --fps {max(1, int(0.75 * rate))}"] if rate >= 1 else []
    if best.limit == "step":
        cures.append("settings that make a step cheaper, since stepping takes the longest")
    else:
        cures.append(f"a smaller frame, such as --size {-(-width // 2)}x{-(-height // 2)}")
    if report.software and best.limit == "draw":
        cures.append("a graphics card with its driver")
    return (
        f"no count held {report.fps:g} fps. The best rate was {float(f'{rate:.3g}'):g} fps, "
        f"at a count of {best.count:,}. Try {', or '.join(cures)}."
    )
