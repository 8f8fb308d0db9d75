import subprocess
import sys
import threading
from concurrent.futures import CancelledError

import pytest

from viewer.base import background, interrupts


def test_a_worker_keeps_its_order_and_its_thread_and_hands_back_errors():
    worker, seen = background.Worker(), []
    for number in range(20):
        worker.submit(lambda number=number: seen.append((number, threading.get_ident())))
    with pytest.raises(ZeroDivisionError):
        worker.submit(lambda: 1 / 0).result()
    numbers, threads = zip(*seen, strict=True)
    assert numbers == tuple(range(20))
    assert len({*threads, threading.get_ident()}) == 2


@pytest.mark.parametrize("force", [False, True])
def test_a_cancelled_task_stops_and_the_next_is_untouched(force):
    worker, running = background.Worker(), threading.Event()

    def endless():
        running.set()
        while True:
            if not force:
                interrupts.check()

    first, unwanted = worker.submit(endless), worker.submit(running.clear)
    last = worker.submit(lambda: interrupts.check() or "whole")
    assert running.wait(60)
    assert not first.wait(0)
    unwanted.cancel(force=force)
    first.cancel(force=force)
    assert last.result() == "whole"
    assert [type(each.error()) for each in (first, unwanted)] == [CancelledError] * 2
    assert running.is_set()


def test_force_that_comes_as_a_task_ends_never_reaches_the_next():
    worker = background.Worker()
    for size in range(300):
        task = worker.submit(lambda size=size: sum(range(50 * size)))
        following = worker.submit(lambda: sum(range(500)))
        task.wait(1e-5)
        task.cancel(force=True)
        assert following.result() == 124_750


def test_a_profiler_still_runs_after_a_task_has_ended():
    program = """
import cProfile
from viewer.base import background
background.start(int).result()
cProfile.run("(lambda: None)()")
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60, capture_output=True)
