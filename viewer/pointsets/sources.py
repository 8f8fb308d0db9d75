"""Where a scene's frames come from: data in memory, a running loop, or files that may change."""

import threading
import time
import weakref
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from viewer.base import background, interrupts
from viewer.base.background import Task
from viewer.base.errors import InputError, KinetoscopeError, describe
from viewer.pointsets import progress
from viewer.pointsets.arrays import LazyFrames
from viewer.pointsets.columns import SAMPLED_POINTS, sampled_rows
from viewer.pointsets.formats.datafile import stamp_of
from viewer.pointsets.frames import FileFrames
from viewer.pointsets.pointset import PointSet, frozen

NO_POINTS = PointSet(frozen(np.empty((0, 3))))

_MOST_FRAMES_SAMPLED = 16
_MOST_POINTS_READ = 1_000_000  # for samples, though three frames are read however large
_LONGEST_STRIDE = 16  # frames, up to which a step is taken for play and not for a leap
_LIVE_SAMPLE = 20_000  # points
_PREVIEW_SECONDS = 1.0  # between the previews of a long read
_EARLY = 0.05  # the share of a file that is read at its first report, if it is a long one
_OPENING_SECONDS = 1.5  # that a scene waits for its first points before it opens without them
_REST_RATIO = 10  # times as long as a file took to read, before it is checked again
_LONGEST_REST = 2.0  # seconds


class Film:
    """Frames, with samples that stand for them all. It keeps the frame on show, and the next."""

    def __init__(self, frames: Sequence[PointSet], *, is_live: bool = False) -> None:
        self.frames, self.is_live = frames, is_live
        self._held: dict[int, PointSet | Task[PointSet]] = {}
        self._lock = threading.Lock()
        self._reader: background.Worker | None = None
        self.samples: list[tuple[PointSet, int]] = []  # each with its whole frame's count
        self.frames_sampled = len(frames)  # how many there were then

    def __len__(self) -> int:
        return max(len(self.frames), 1)

    def with_samples(self) -> "Film":
        """Read the frames that the view and the colours are judged by."""
        if self.is_live:
            self._add_sample(self.frame(len(self) - 1), _LIVE_SAMPLE)
            return self
        first = self.frame(0)
        wanted = max(3, min(_MOST_POINTS_READ // max(len(first), 1), _MOST_FRAMES_SAMPLED))
        chosen = np.unique(np.linspace(0, len(self) - 1, wanted).astype(int)).tolist()
        self._add_sample(first, SAMPLED_POINTS // len(chosen))
        for done, number in enumerate(chosen[1:], start=1):
            progress.report(done / len(chosen))
            with suppress(InputError), progress.reporting_to(None):  # it is named when it is shown
                self._add_sample(self.frames[number], SAMPLED_POINTS // len(chosen))
        return self

    def _add_sample(self, points: PointSet, most: int) -> None:
        sample = points if len(points) <= most else points.part(sampled_rows(len(points), most))
        self.samples.append((sample, len(points)))

    @property
    def typical(self) -> PointSet:
        """A sample, which has the facts of the whole: its kind, its unit, its attributes' names."""
        return next((sample for sample, count in self.samples if count), self.samples[0][0])

    @property
    def most_points(self) -> int:
        """In any frame that was sampled."""
        return max(count for _, count in self.samples)

    def frame(self, number: int) -> PointSet:
        """Frames that are asked for in turn are each read while the one before is on show."""
        if not isinstance(self.frames, LazyFrames):
            return self.frames[number] if self.frames else NO_POINTS
        with self._lock:
            held = self._held
            found = held.get(number)
            if not isinstance(found, PointSet):
                stride = number - min(held, default=number)
                for other, ahead in held.items():
                    if other != number and isinstance(ahead, Task):
                        ahead.cancel()
                held.clear()
                held[number] = found = found.result() if found else self._read(number)
                if 0 < stride <= _LONGEST_STRIDE and (following := number + stride) < len(self):
                    self._reader = self._reader or background.Worker()
                    held[following] = self._reader.submit(partial(self._read, following))
            return found

    def _read(self, number: int) -> PointSet:
        try:
            return self.frames[number]
        except IndexError:
            raise InputError(f"Frame {number + 1:,} is no longer in the file.") from None


class PointSource:
    """Frames to show. To show others, assign a new sequence to `frames`, from any thread.

    A live source is followed: its last frame is shown, and may have any count and attributes.
    """

    def __init__(
        self, name: str, frames: Sequence[PointSet] = (), *, is_live: bool = False
    ) -> None:
        self.name, self.frames, self.is_live = name, frames, is_live
        self.status = ""  # a line for the picture
        self.problem = ""  # why what is on show may be out of date
        self.is_complete = not is_live  # whether an attribute that it lacks will stay lacking
        self.latest = Film(frames, is_live=is_live).with_samples()

    def film(self) -> Film:
        """What there is to show now. `latest` is the last that this returned."""
        if self.latest.frames is not (frames := self.frames):
            self.latest = Film(frames, is_live=self.is_live).with_samples()
        return self.latest

    def cancel(self) -> None:
        """Stop any reading that is under way."""


class FileSource(PointSource):
    """Files that are read at once, and again whenever they are found to have changed."""

    def __init__(self, name: str, paths: Sequence[Path]) -> None:
        super().__init__(name)
        self.paths = paths
        self._stamps: list[object] = []
        self._open()

    def _open(self) -> None:
        self._has_changed()
        self._take(_read_film(self.paths, self.latest))

    def _has_changed(self) -> bool:
        """Since this was last asked."""
        before, self._stamps = self._stamps, list(map(stamp_of, self.paths))
        return before != self._stamps

    def _take(self, film: Film) -> None:
        self.latest, self.frames, self.is_complete, self.problem = film, film.frames, True, ""

    def film(self) -> Film:
        if self._has_changed():
            try:
                self._take(_read_film(self.paths, self.latest))
            except KinetoscopeError as error:  # it may be half written, and will change again
                self.problem = describe(error)
        return self.latest


class BackgroundSource(FileSource):
    """Files that are read on a thread of their own, while a sample of them is on show."""

    def _open(self) -> None:
        self.is_complete = False
        self._label = self.paths[0].name if len(self.paths) == 1 else f"{len(self.paths):,} files"
        self._lock, self._has_points = threading.RLock(), threading.Event()
        self._check_due, self._preview_due = 0.0, 0.0
        self._has_changed()
        task = self._start_reading()
        deadline = time.monotonic() + _OPENING_SECONDS
        while not (task.wait(0.01) or self._has_points.is_set() or time.monotonic() > deadline):
            interrupts.check()
        if task.done:
            task.result()  # a file that is refused at once gets no scene
        self.film()

    def _start_reading(self) -> Task[Film]:
        self._began = time.monotonic()
        work = partial(_read_for, weakref.ref(self), self.paths, self.latest)
        self._task: Task[Film] | None = background.start(work)
        return self._task

    def hear(self, share: float, preview: progress.Preview | None) -> None:
        """The reading thread's report. A file that is read again stays on show meanwhile."""
        if self.is_complete:
            return
        film = None
        is_long = share < _EARLY or time.monotonic() > self._began + _PREVIEW_SECONDS
        if preview and is_long and time.monotonic() >= self._preview_due:
            with suppress(InputError), progress.reporting_to(None):
                film = Film([preview()]).with_samples()
            self._preview_due = time.monotonic() + _PREVIEW_SECONDS
        with self._lock:
            interrupts.check()
            self.status = f"Reading {self._label}: {share:.0%}. Backspace stops it."
            if film:
                self.latest = film
                self._has_points.set()

    def film(self) -> Film:
        with self._lock:
            if (task := self._task) and task.done:
                self._task, self.status = None, ""
                if error := task.error():
                    self.problem = describe(error)
                else:
                    self._take(task.result())
                self._rest_after(self._began)
            elif task is None and (began := time.monotonic()) >= self._check_due:
                if self._has_changed():
                    self._start_reading()
                self._rest_after(began)
            return self.latest

    def _rest_after(self, began: float) -> None:
        now = time.monotonic()
        self._check_due = now + min((now - began) * _REST_RATIO, _LONGEST_REST)

    def cancel(self) -> None:
        with self._lock:
            if self._task and not self.is_complete:
                self._task.cancel()
                self._task, self.status = None, ""
                self.problem = f"Reading was stopped. This is a sample of part of {self._label}."


def _read_for(source: "weakref.ref[BackgroundSource]", paths: Sequence[Path], old: Film) -> Film:
    """The source is held weakly, so that dropping its scene ends the reading."""

    def listen(share: float, preview: progress.Preview | None) -> None:
        if (listener := source()) is None:
            raise CancelledError
        listener.hear(share, preview)

    with progress.reporting_to(listen):
        return _read_film(paths, old)


def _read_film(paths: Sequence[Path], old: Film) -> Film:
    """A trajectory that has only grown keeps its samples, and so its view, until it has doubled."""
    frames = FileFrames(paths, old.frames if isinstance(old.frames, FileFrames) else None)
    film = Film(frames)
    if not (frames.has_only_grown and len(frames) < 2 * old.frames_sampled):
        return film.with_samples()
    film.samples, film.frames_sampled = old.samples, old.frames_sampled
    return film
