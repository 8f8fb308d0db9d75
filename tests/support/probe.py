"""Runs the real program, and answers a test's questions about it: an expression a line."""

import importlib
import json
import runpy
import sys
import threading

from slimgui import imgui

from viewer.cli.main import main
from viewer.scene.scene import simulation_of
from viewer.window import host, precompile
from viewer.window.application import Application
from viewer.window.glfw_window import GlfwWindow
from viewer.window.ui import fields

errands = []  # for the main thread, after its next frame
names = {
    "frames": 0,
    "sleeps": 0,  # since the last frame
    "places": {},
    "simulation_of": simulation_of,
    "app": None,
    "later": errands.append,
}
names["glfw"] = importlib.import_module("glfw")  # after viewer.window has chosen its library


def watch(owner, name, note):
    """Call `note` with the arguments, after each call of a function."""
    original = getattr(owner, name)

    def watched(*arguments, **keywords):
        result = original(*arguments, **keywords)
        note(*arguments)
        return result

    setattr(owner, name, watched)


def note_frame(app):
    """Frames that show a scene's placeholder, or say that it is compiling, do not count."""
    tile = app.workspace.active
    names.update(app=app, workspace=app.workspace, sleeps=0)
    if not (tile.is_on_show and (tile.has_started or tile.code_error)):
        return
    names.update(
        scene=app.workspace.active.scene,
        frames=names["frames"] + 1,
    )
    while errands:
        errands.pop()()


def note_place(label):
    corners = zip(imgui.get_item_rect_min(), imgui.get_item_rect_max(), strict=True)
    names["places"][label] = [(low + high) / 2 for low, high in corners]


def answer():
    for line in sys.stdin:
        try:
            reply = json.dumps(eval(line, names), default=lambda value: value.tolist())
        except Exception as error:
            reply = json.dumps(f"raised {error!r}")
        print(reply, file=sys.__stdout__, flush=True)


names.update(sys=sys, watch=watch, host=host, precompile=precompile)
precompile.QUIET_FRAMES = 10**9  # the tests compile what they need, once
watch(Application, "frame", note_frame)
watch(GlfwWindow, "wait", lambda _, seconds: names.update(sleeps=names["sleeps"] + (seconds > 0.1)))
watch(fields.Fields, "_widgets", lambda _, tile, declared, value: note_place(declared.name))
watch(imgui, "slider_float", lambda *_: note_place(f"slider {len(names['sliders'])}"))
watch(imgui, "slider_float", lambda *_: names["sliders"].append(None))
watch(imgui, "new_frame", lambda: names.update(sliders=[]))
watch(imgui, "selectable", lambda label, *_: note_place("pick " + label.split("##")[0].strip()))
watch(imgui, "button", lambda label, *_: note_place(label.split("##")[0]))
begin_combo = imgui.begin_combo
imgui.begin_combo = lambda label, *rest: begin_combo(label, *rest) or note_place(label)
sys.stdout = sys.stderr  # what the program prints goes to the log, and is not taken for an answer
threading.Thread(target=answer, daemon=True).start()

if sys.argv[1:2] == ["python"]:
    runpy.run_path(sys.argv[2], run_name="__main__")
else:
    main()
