"""A whole stress test: which counts to try, in which of a scene's variants, and how often."""

import dataclasses
import datetime
import importlib.metadata
import itertools
import time
from collections.abc import Callable, Sequence
from functools import partial

from viewer.base.errors import InputError
from viewer.base.threads import thread_count
from viewer.gl.surface import Surface
from viewer.runtime.recording import Recording
from viewer.scene.scene import Scene, simulation_of
from viewer.scene.settings import Declaration, make_settings, values_of
from viewer.stress.capacity import CapacitySearch
from viewer.stress.machine import Load, processor_name, system_name
from viewer.stress.measure import Meter
from viewer.stress.repeats import Search, conclude
from viewer.stress.report import Report, Run
from viewer.stress.variants import Variant, variants_of

FPS_RANGE, FRAMES_RANGE, REPEATS_RANGE = (1, 10_000), (1, 1_000_000), (1, 100)
USUAL_REPEATS = 3
MOST_COUNTS = 1000

_SEARCH_TIME = 50.0  # seconds for the usual repeats; with starting and a last try, under a minute
_RUN_TIME = 2.0  # seconds for a count that was asked for
_TRY_TIME = 0.6  # seconds for a count of the search
_USUAL_TRIES = 10  # in a search; only the progress bar depends on it

OnProgress = Callable[[str, float], object]  # what is being measured, and the share of all done
Measure = Callable[[Variant, int | None], Run]


class Trial:
    """Checks what is asked at once, so that a bad count is refused before any measuring."""

    def __init__(
        self, recording: Recording, counts: Sequence[object], fps: float, repeats: int | None = None
    ) -> None:
        scene_class = recording.scene_class
        self._recording, self._fps, self._repeats = recording, fps, repeats or USUAL_REPEATS
        self._count = recording.source.offered_count
        settings = make_settings(scene_class.Settings, recording.settings)
        self._settings, self._variants = values_of(settings), variants_of(settings)
        self._counts: list[int | None] = [None]  # a scene with no count is measured as it is
        if len(counts) > MOST_COUNTS:
            raise InputError(f"A stress test takes {MOST_COUNTS:,} counts at most. Give fewer.")
        if self._count:
            self._counts = [self._count.parse(count) for count in counts]
        elif counts:
            raise InputError(
                f"{recording.source.name} has no count to stress. Leave out the counts, "
                "or give the scene a count_setting."
            )
        if repeats and self._counts:
            raise InputError("Only a search is repeated, and this is not one. Leave out repeats.")
        if len(self._counts) > 1:
            self._scene(self._variants[0], max(each or 0 for each in self._counts))  # it may refuse

    def blank_report(self, surface: Surface, *, window: bool) -> Report:
        capabilities = surface.renderer.device.capabilities
        varied = (self._recording.scene_class.count_setting, *self._variants[0].settings)
        return Report(
            date=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            version=importlib.metadata.version("kinetoscope"),
            system=system_name(),
            scene=self._recording.source.name,
            settings={
                name: Declaration.store(value)
                for name, value in self._settings.items()
                if name not in varied
            },
            camera=self._recording.viewpoint.table(),
            renderer=capabilities.renderer,
            software=capabilities.is_software,
            driver=capabilities.version,
            cpu=processor_name(),
            threads=thread_count(),
            size=surface.size,
            window=window,
            fps=self._fps,
            runs=[],
            capacity=None if self._counts else {},
            capacity_range=None if self._counts else {},
        )

    def run(
        self, meter: Meter, report: Report, frames: int | None, on_progress: OnProgress
    ) -> None:
        """Fill in `report`, with all that has been measured even if this is interrupted."""
        if not meter.surface.renderer.device.capabilities.compute:
            others = [each for each in self._variants if each.settings.get("draw") != "compute"]
            self._variants = others or self._variants  # asked for alone, it is refused
        expected = len(self._variants) * (len(self._counts) or _USUAL_TRIES * self._repeats)
        noun = self._count.name if self._count else self._recording.source.name
        seconds, budget = (_RUN_TIME, None) if self._counts else (_TRY_TIME, 1 / self._fps)
        numbers, load = itertools.count(), Load()

        def measure(variant: Variant, count: int | None) -> Run:
            def show(share: float) -> None:
                done = (number + share) / max(expected, number + 2)
                on_progress(f"{count or 1:,} {noun} {variant.name}", done)

            number = next(numbers)
            show(0)
            scene = self._scene(variant, count)
            run = meter.measure(
                scene, frames=frames, seconds=seconds, budget=budget, on_progress=show
            )
            run.draw = variant.name or run.draw
            run.settings = {key: Declaration.store(each) for key, each in variant.settings.items()}
            run.flake_size = variant.settings.get("flake_size")
            return run

        try:
            for variant, count in itertools.product(self._variants, self._counts):
                report.runs.append(measure(variant, count))
            if self._count and not self._counts:
                self._search_in_turns(self._count, measure, report)
        finally:
            report.warnings += load.warnings()

    def _search_in_turns(self, declared: Declaration, measure: Measure, report: Report) -> None:
        """The variants take turns, so that a slow spell shows in the range of each."""
        first = _count_of(self._recording.start())
        end = time.perf_counter() + _SEARCH_TIME * max(1, self._repeats / USUAL_REPEATS)
        searches: list[list[Search]] = [[] for _ in self._variants]
        try:
            for repeat, turn in itertools.product(range(self._repeats), range(len(searches))):
                left = end - time.perf_counter()
                # A first compile can use up the time, and every variant is still owed a figure.
                seconds = left if repeat else max(left / (len(searches) - turn), _RUN_TIME)
                search = Search(CapacitySearch(declared, first, 1000 / self._fps))
                searches[turn].append(search)
                search.run(partial(measure, self._variants[turn]), seconds)
        finally:
            for each in searches:
                conclude(each, self._repeats, report)

    def _scene(self, variant: Variant, count: int | None) -> Scene:
        settings = self._recording.settings | variant.settings
        if self._count:
            settings[self._count.name] = count
        return dataclasses.replace(self._recording, settings=settings).start()


def _count_of(scene: Scene) -> int:
    return int(simulation_of(scene).count() or 1)
