import ctypes
from types import SimpleNamespace

import numpy as np
import pytest

import viewer
from tests.platforms.sampler import Sampler
from viewer.base.errors import MachineError
from viewer.gl.driver import Timer, frames_in_flight
from viewer.gl.passes.shapes import ShapePass
from viewer.gl.resources import reserve
from viewer.gl.surface import off_screen

TERABYTE = 2**40


def test_a_buffer_that_gets_no_memory_is_never_written():
    with off_screen((8, 8)) as surface, pytest.raises(MachineError, match="ran out of memory"):
        reserve(surface.renderer.context.buffer(reserve=4), TERABYTE)


def test_want_of_memory_anywhere_in_a_frame_fails_that_render_and_no_other(monkeypatch):
    before = viewer.render(Sampler(), size=(32, 32))
    with monkeypatch.context() as patch, pytest.raises(MachineError, match="ran out of memory"):
        patch.setattr(ShapePass, "draw", lambda self, *_: self._stream.buffer.orphan(TERABYTE))
        viewer.render(Sampler(), size=(32, 32))
    with off_screen((8, 8)) as surface:
        surface.renderer.discard(None)  # the buffer that this test has emptied
    assert (viewer.render(Sampler(), size=(32, 32)) == before).all()


def test_any_other_error_is_a_warning_that_names_it():
    with pytest.warns(RuntimeWarning, match="GL_INVALID_ENUM"), off_screen((8, 8)) as surface:
        surface.renderer.context.enable_direct(0x1234)


@pytest.mark.parametrize(("passed", "seconds"), [(10, 9), (2, 2)])
def test_the_timer_reads_64_bits_but_no_more_time_than_has_passed(monkeypatch, passed, seconds):
    clock = SimpleNamespace(perf_counter=iter([0, passed]).__next__)
    monkeypatch.setattr("viewer.gl.driver.time", clock)
    with off_screen((8, 8)) as surface:
        context = surface.renderer.context
        with (timer := Timer(context)):
            surface.framebuffer.clear()
        context.finish()

        nine_seconds = np.array([9 * 10**9], "u8")

        def answer(query, what, into):
            ctypes.memmove(into, nine_seconds.ctypes.data, 8)

        monkeypatch.setattr(context.extra, "read_query", answer)
        assert timer.seconds == seconds
        timer.close()


def test_a_frame_in_flight_waits_only_for_the_one_before(monkeypatch):
    with off_screen((8, 8)) as surface:
        gl, calls = surface.renderer.context.extra, []
        numbers = iter(range(1, 9))
        monkeypatch.setattr(gl, "new_fence", lambda *_: next(numbers))
        monkeypatch.setattr(gl, "wait_for_fence", lambda fence, *_: calls.append(f"wait {fence}"))
        monkeypatch.setattr(gl, "delete_fence", lambda fence: None)
        with frames_in_flight(surface.renderer.context) as submit:
            for frame in (1, 2, 3):
                calls.append(f"draw {frame}")
                submit()
    assert calls == ["draw 1", "draw 2", "wait 1", "draw 3", "wait 2", "wait 3"]
