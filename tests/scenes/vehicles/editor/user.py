"""A user of the level editor."""

import time
from pathlib import Path

from tests.support.editing import EditorUser
from viewer.base.documents import read_table
from viewer.runtime.recording import Recording
from viewer.scene.settings import parse_settings
from viewer.scenes.vehicles.editor import cards, gestures
from viewer.scenes.vehicles.editor.dimensions import dimensions_of
from viewer.scenes.vehicles.editor.scene import Editor
from viewer.scenes.vehicles.editor.session import Session


class User(EditorUser):
    """Places are x + yj, in metres."""

    def __init__(self, recording=None, **settings):
        chosen = parse_settings(Editor.Settings, settings or {"vehicle": "caravan"})
        super().__init__(recording or Recording(Editor, 0, chosen))

    @property
    def session(self):
        return Session.of(self.simulation.state)

    @property
    def table(self):
        return self.session.layout.table

    @property
    def widgets(self):
        return cards.lay_out(self.session, self.screen)

    def grip(self, name):
        return self.session.piece.shape.grips(self.screen)[name]

    @property
    def figures(self):
        session = self.session
        shape = gestures.edited_shape(session)
        found = dimensions_of(session.layout, session.selected, shape, self.screen)
        return {each.name: each for each in found}

    def drop(self, path):
        self.playback.change({"picture": str(path)})
        self.wait()
        self.finish()

    def finish(self):
        """Wait for what is being read or printed."""
        chores = ("loading", "fetching", "rereading", "is_stale", "printing")
        while any(vars(self.session)[name] for name in chores):
            time.sleep(0.005)
            self.wait()

    def choose(self, *commands):
        """Click the buttons that have these commands, and wait for them to take effect."""
        for command in commands:
            (widget,) = [each for each in self.widgets if each.command == command]
            self.click(self.screen.from_cards((widget.low + widget.high) / 2))
        self.finish()

    def save(self, name):
        self.push("Save as")
        self.enter(name)
        return read_table(Path(name))
