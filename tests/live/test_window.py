"""A script with no `__main__` guard, its real window, and the ways that either of them ends."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import ImageGrab

from tests.live.pictures import BLUE, GREEN, RED, SHADES, shades_in
from tests.support.desktop import PATIENCE, Window, wait_for

# It does as each line of its input says, and answers with an empty line. An empty one ends it.
LOOP = f"""
import itertools, os, sys, time, numpy as np, viewer
cloud = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
with viewer.watch(resolution=(640, 400), **{SHADES}) as view:
    for line in itertools.takewhile(str.strip, sys.stdin):
        exec(line)
        print(flush=True)
print("after")
"""


class Loop:
    def __init__(self, desktop, folder):
        (folder / "loop.py").write_text(LOOP)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.desktop, self.others = desktop, []
        self.process = psutil.Popen(
            [sys.executable, "loop.py"], cwd=folder, env=desktop.environment, text=True, **pipes
        )

    def start(self):
        self.do(f"view.update(cloud, shade={RED})")
        (self.viewer,) = self.others = self.process.children()

    def do(self, line):
        print(line, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "\n"

    def find_window(self):
        search = ("xdotool", "search", "--onlyvisible", "--pid", self.viewer.pid)
        self.id = wait_for(lambda: self.desktop.run(*search), lambda: "a window")
        self.xdotool("windowactivate", "--sync", self.id)
        self.corner = Window.area(self)[:2]

    def xdotool(self, *command):
        self.desktop.run("xdotool", *command)

    def shades(self):
        left, top = self.corner
        box = (left + 220, top + 100, left + 420, top + 300)
        return shades_in(np.asarray(ImageGrab.grab(box, xdisplay=self.desktop.display)))

    def shows(self, shade):
        wait_for(lambda: self.shades() == {shade}, self.shades)

    def ends(self):
        out, err = self.process.communicate(timeout=PATIENCE)
        return self.process.returncode, out, err


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def loop(desktop, tmp_path):
    loop = Loop(desktop, tmp_path)
    try:
        loop.start()
        yield loop
    finally:
        for process in (loop.process, *loop.others):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        loop.process.wait()


def test_a_loop_is_paused_scrubbed_and_waited_for(loop):
    loop.find_window()
    loop.shows(RED)
    loop.do(f"view.update(cloud[:2000], shade={GREEN}, mass=cloud[:2000, 0])")
    loop.shows(GREEN)

    loop.process.suspend()  # which no step, however it holds the interpreter, could outdo
    loop.xdotool("key", "p", "mousemove", "--window", loop.id, 20, 400 - 58, "click", 1)
    loop.shows(RED)
    loop.process.resume()

    loop.do(f"view.update(cloud, shade={GREEN}); view.update(cloud, shade={BLUE})")
    print(file=loop.process.stdin, flush=True)  # which ends the block
    loop.xdotool("key", "Right")
    loop.shows(GREEN)
    loop.xdotool("key", "p")
    loop.shows(BLUE)

    assert loop.process.poll() is None
    loop.xdotool("key", "Escape")
    assert loop.ends() == (0, "after\n", "")


def test_the_loop_outlives_a_viewer_that_crashes(loop):
    loop.viewer.kill()
    assert "the loop runs on" in loop.process.stderr.readline()
    loop.do("[view.update(cloud) for _ in range(9)]")
    assert not any("memfd" in str(each.readlink()) for each in descriptors(loop.process))
    assert loop.ends() == (0, "after\n", "")


def descriptors(process):
    return list(Path(f"/proc/{process.pid}/fd").iterdir())


def test_an_exception_closes_the_window(loop):
    print("1 / 0", file=loop.process.stdin, flush=True)
    status, out, err = loop.ends()
    assert (status, out, err.splitlines()[-1]) == (1, "", "ZeroDivisionError: division by zero")
    assert is_gone(loop.viewer)


def test_kill_9_leaves_nothing_though_a_forked_worker_holds_the_pipes(loop):
    loop.do("os.fork() or (time.sleep(100), os._exit(0))")
    loop.others = loop.process.children()
    loop.find_window()
    shared = [str(each.readlink()) for each in descriptors(loop.process)]
    assert [each for each in shared if "kinetoscope" in each] == [
        "/memfd:kinetoscope (deleted)"
    ] * 3
    loop.process.kill()
    wait_for(lambda: is_gone(loop.viewer), loop.viewer.status)
