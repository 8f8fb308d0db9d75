"""A user of an editor, with a handler of requests to answer it and no window."""

from viewer import Controls
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.scenes.editing.screen import Screen
from viewer.window.workspace.request_handler import RequestHandler


class EditorUser:
    """Places are x + yj. A subclass says what `widgets` are on show."""

    def __init__(self, recording):
        self.playback = Playback.of(recording, Archive())
        self.scene, self.simulation = self.playback.scene, self.playback.simulation
        self.requests = self.playback.tasks = RequestHandler(self.playback)
        self.pointer, self.held, self.events = None, set(), []
        self.wait()

    @property
    def camera(self):
        return self.simulation.camera((0, 0, 1280, 720), 1)

    @property
    def screen(self):
        return Screen(self.camera.visible, self.camera.pixel)

    @property
    def words(self):
        return " ".join(each.text for each in self.widgets if each.style == "advice")

    def look(self):
        return self.simulation.frame(self.camera)

    def wait(self, ticks=1):
        for _ in range(ticks):
            if not self.playback.replaying:
                self.playback.steer(Controls(pointer=self.pointer, held=self.held))
            self.requests.camera = self.camera
            self.events += self.playback.step()
            if self.playback.fault:
                raise self.playback.fault

    def point(self, place):
        self.pointer = (place.real, place.imag)
        self.wait()

    def hold(self, name):
        self.held.add(name)
        self.wait()

    def let_go(self, name):
        self.held.discard(name)
        self.wait()

    def tap(self, *names):
        for name in names:
            self.hold(name)
            self.let_go(name)

    def click(self, *places):
        for place in places:
            self.point(place)
            self.tap("press")

    def drag(self, start, end):
        self.point(start)
        self.hold("press")
        self.point(end)
        self.let_go("press")

    def push(self, text):
        (widget,) = [each for each in self.widgets if each.text == text and each.command]
        self.click(self.screen.from_cards((widget.low + widget.high) / 2))

    def key(self, *keys):
        for key in keys:
            assert self.requests.offer(key), f"the editor is not listening for {key}"
            self.wait()

    def enter(self, text):
        self.key(*text, "ENTER")
