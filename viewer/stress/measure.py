"""Timing real frames: one by one with a wait after each, overlapping, and only their drawing."""

import time
from collections.abc import Callable
from contextlib import closing

import numpy as np
import psutil

from viewer.export.stills import draw_scene, frame_of
from viewer.gl.driver import Timer, frames_in_flight
from viewer.gl.surface import Surface
from viewer.scene.scene import Scene, simulation_of
from viewer.stress.report import Percentiles, Run

_WARM_UP = 0.1  # seconds, after a first frame that compiles shaders and sizes buffers
_FEWEST_FRAMES = 3
_MOST_FRAMES = 120
_FAR = 1.5  # times over or under a budget, where a quarter of the time gives the verdict


class Meter:
    """Measures scenes on one surface. `present` shows a frame, where there is a window."""

    def __init__(self, surface: Surface, present: Callable[[], object] = lambda: None) -> None:
        self.surface = surface
        self._present = present
        self._process = psutil.Process()

    def measure(
        self,
        scene: Scene,
        *,
        frames: int | None,
        seconds: float,
        budget: float | None = None,
        on_progress: Callable[[float], object] = lambda share: None,
    ) -> Run:
        """Time exactly `frames` frames, or else as many as fit in `seconds`.

        Frames that are all far from taking `budget` seconds are timed for less long.
        """
        began = time.perf_counter()
        self.frame(scene)
        if time.perf_counter() - began < 1:
            warm = time.perf_counter() + _WARM_UP
            while time.perf_counter() < warm:
                self.frame(scene)

        device = self.surface.renderer.device
        samples, peak, share, began = [], 0, 0.0, time.perf_counter()
        uploaded = -device.uploaded_bytes
        while share < 1:
            method, times = self.frame(scene)
            samples.append(times)
            peak = max(peak, self._process.memory_info().rss)
            share = len(samples) / (frames or _MOST_FRAMES)
            if not frames:
                totals = [sum(each[:3]) for each in samples]
                is_far = budget and (max(totals) < budget / _FAR or min(totals) > budget * _FAR)
                timed = (time.perf_counter() - began) / (seconds / 4 if is_far else seconds)
                share = min(max(share, timed), len(samples) / _FEWEST_FRAMES)
            on_progress(min(share, 1))

        uploaded += device.uploaded_bytes
        more = -(-len(samples) // 4)  # means settle sooner than percentiles do
        in_flight, alone = self.overlapping(scene, more, lambda: on_progress(1))
        milliseconds = 1000 * np.array(samples)
        step, upload, draw, gpu = np.median(milliseconds, axis=0).round(3).tolist()
        p50, p95, p99 = np.percentile(milliseconds[:, :3].sum(axis=1), [50, 95, 99]).round(3)
        return Run(
            count=int(simulation_of(scene).count() or 0),
            draw=method,
            frames=len(samples),
            frame_ms=Percentiles(p50=p50, p95=p95, p99=p99),
            step_ms=step,
            upload_ms=upload,
            draw_ms=draw,
            gpu_ms=gpu,
            in_flight_ms=round(1000 * in_flight, 3),
            draw_alone_ms=round(1000 * alone, 3),
            uploaded_bytes=round(uploaded / len(samples)),
            limit="draw" if draw >= max(step, upload) else "step" if step >= upload else "upload",
            peak_memory_mb=round(peak / 1e6, 1),
        )

    def frame(self, scene: Scene) -> tuple[str, tuple[float, float, float, float]]:
        """One frame: the method that drew it, and the seconds of step, upload, draw and GPU."""
        renderer = self.surface.renderer
        began = time.perf_counter()
        simulation_of(scene).step(None)
        stepped = time.perf_counter()
        frame = frame_of(scene, self.surface)
        method = renderer.upload(frame)
        uploaded = time.perf_counter()
        with closing(Timer(renderer.context)) as timer:
            with timer:
                if renderer.device.capabilities.is_software:
                    renderer.context.finish()  # or llvmpipe would time only the frame's last tile
                renderer.draw(frame, self.surface.framebuffer)
            self._present()
            renderer.context.finish()
            drawn = time.perf_counter()
            renderer.release()
            return method, (stepped - began, uploaded - stepped, drawn - uploaded, timer.seconds)

    def overlapping(
        self, scene: Scene, frames: int, after_each: Callable[[], object]
    ) -> tuple[float, float]:
        """The mean seconds of a whole frame in flight, and of drawing one that is uploaded."""
        renderer, target = self.surface.renderer, self.surface.framebuffer

        def whole() -> None:
            simulation_of(scene).step(None)
            draw_scene(scene, self.surface)
            self._present()

        def mean_of(work: Callable[[], object]) -> float:
            # The first frame is not timed, so the card is one behind at the start as at the end.
            submitted = []
            with frames_in_flight(renderer.context) as submit:
                for _ in range(frames + 1):
                    work()
                    submit()
                    submitted.append(time.perf_counter())
                    after_each()
            return (submitted[-1] - submitted[0]) / frames

        in_flight, frame = mean_of(whole), frame_of(scene, self.surface)
        try:
            renderer.upload(frame)
            return in_flight, mean_of(lambda: renderer.draw(frame, target))
        finally:
            renderer.release()
