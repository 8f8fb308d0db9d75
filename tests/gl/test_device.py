"""Which device draws, and what survives a window that is refused."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from viewer.gl import device


def egl_with(monkeypatch, *renderers):
    """None stands for a device that is listed and does not start."""

    def standalone(backend):
        if (index := backend.keywords["device_index"]) >= len(renderers):
            raise Exception(f"requested device index {index}, but found {len(renderers)} devices")
        if not renderers[index]:
            raise Exception("eglInitialize failed")
        return SimpleNamespace(info={"GL_RENDERER": renderers[index]})

    monkeypatch.setattr(device, "_standalone", standalone)
    monkeypatch.setattr(device.sys, "platform", "linux")
    monkeypatch.setattr(device.glcontext, "get_backend_by_name", lambda name: dict)


@pytest.mark.parametrize(
    ("renderers", "chosen"),
    [
        (["llvmpipe", "Card"], "Card"),
        ([None, "llvmpipe", None, "Card", "Other"], "Card"),
        ([None, "llvmpipe"], "llvmpipe"),
    ],
)
def test_with_no_display_the_first_card_is_taken(renderers, chosen, monkeypatch):
    egl_with(monkeypatch, *renderers)
    assert device.HiddenContext().context.info["GL_RENDERER"] == chosen


def test_with_no_device_that_starts_the_first_cause_is_given(monkeypatch):
    egl_with(monkeypatch, None, None)
    with pytest.raises(RuntimeError, match=r"OpenGL 3\.3 is not available \(eglInitialize failed"):
        device.HiddenContext()


PICTURE = """
import glfw, viewer
from tests.support.scenes import drawing
from viewer.gl import device, surface
from viewer.window.glfw_window import GlfwWindow

def draw():
    scene = drawing(lambda picture: picture.background("#123456"))
    assert viewer.render(scene, size=(8, 8))[0, 0].tolist() == [0x12, 0x34, 0x56]
"""
# The display's renderer is software, and EGL's first device passes for a card.
VIRTUAL_DISPLAY = """
is_software, device._may_have_a_card = device._is_software, lambda: True
device._is_software = lambda context: bool(glfw.get_current_context()) or context in seen
seen, adopt = [], device.adopt_current
device.adopt_current = lambda: seen.append(adopt()) or seen[-1]
draw()
assert not surface._hidden()[0]._window
with GlfwWindow((64, 64), "") as window:
    draw()
    window.surface().framebuffer.clear(1, 0, 0)
    assert window.surface().read()[0, 0].tolist() == [255, 0, 0]
draw()
"""
REFUSED_WINDOW = """
draw()
glfw.create_window = lambda *_: None
try:
    viewer.show(viewer.create("drag"))
except RuntimeError:
    draw()
else:
    raise SystemExit("The window was not refused")
"""


@pytest.mark.parametrize("steps", [VIRTUAL_DISPLAY, REFUSED_WINDOW], ids=["card", "refusal"])
def test_render_and_the_window_can_take_turns(desktop, steps):
    subprocess.run([sys.executable, "-c", PICTURE + steps], env=desktop.environment, check=True)
