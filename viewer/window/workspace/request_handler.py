"""Answers what a scene asks of the window. `viewer.scene.requests` lists the questions."""

import json
import os
import shutil
import weakref
from collections.abc import Container
from functools import partial
from pathlib import Path

from viewer.base.errors import InputError, KinetoscopeError
from viewer.base.files import LARGEST_FILE, digest_of, replacing, unused_path, write_text
from viewer.draw.camera import Camera
from viewer.runtime.playback import Playback
from viewer.runtime.tasks import Tasks
from viewer.scene import requests
from viewer.scene.controls import Work
from viewer.scene.simulation import PENDING
from viewer.window.workspace.drafts import Drafts


class RequestHandler(Tasks):
    """Work that is no request goes to a thread, as usual."""

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self.camera: Camera | None = None  # as last drawn
        self._playback: Playback = weakref.proxy(playback)  # a dropped scene is freed at once
        self._drafts = Drafts(playback.scene.name)
        self._written: set[str] = set()  # digests
        self._wanted = self._asked = requests.Keys()  # by the last step, and by this one
        self._keys: list[str] = []

    def answer(self, name: str, work: Work) -> str:
        if isinstance(work, requests.PrintRoute) and not self._playback.replaying:
            return super().answer(name, partial(_print_route, work))
        if not isinstance(work, requests.Request):
            return super().answer(name, work)
        try:
            result = None if self._playback.replaying else self._carry_out(work)
        except (KinetoscopeError, OSError) as error:
            result = {"error": str(error)}
        return PENDING if result is None else json.dumps(result)

    def keep_only(self, names: Container[str]) -> None:
        """A step has ended, or the run has been rewound."""
        super().keep_only(names)
        self._wanted, self._asked = self._asked, requests.Keys()
        if self._wanted == requests.Keys():  # or else they came during the step, for the next
            self._keys = []

    @property
    def takes_text(self) -> bool:
        return self._wanted.text

    @property
    def has_command(self) -> bool:
        """Whether a key is waiting that may change what the scene wants of the next."""
        return any(key in self._wanted.names for key in self._keys)

    def offer(self, key: str) -> bool:
        """Take a key's name or a typed character if the scene wants it, and say whether it did."""
        if taken := key in self._wanted.names or (self.takes_text and len(key) == 1):
            self._keys.append(key)
        return taken

    def _carry_out(self, request: requests.Request) -> object:
        match request:
            case requests.Screen() if self.camera:
                picture = self.camera.blank_picture()
                return {"visible": picture.visible, "point": picture.point}
            case requests.Remember(value):
                return value
            case requests.Keys():
                self._asked, keys, self._keys = request, self._keys, []
                return {"path keys": keys} if keys and request.path else keys or None
            case requests.Save():
                return self._save(request)
            case requests.KeepDraft(name, text):
                return self._drafts.keep(name, text)
            case requests.FindDraft():
                return self._drafts.find()
            case requests.TakeDraft(name):
                return self._drafts.take(name)
        return None

    def _save(self, request: requests.Save) -> dict[str, object]:
        path = Path(os.path.expanduser(request.path)).absolute()  # noqa: PTH111 - Path's may raise
        digest, backup = digest_of(path) if path.is_file() else "", ""
        if digest not in ("", request.replaces):
            return {"path": str(path), "written": False, "digest": digest}
        if len((text := request.text(path)).encode(errors="replace")) > LARGEST_FILE:
            raise InputError("That would pass the limit of 64 MB a file. Leave something out.")
        if digest and digest not in self._written:
            copy = unused_path(path.parent, f"{path.stem}-before", path.suffix)
            with replacing(copy) as draft:
                shutil.copyfile(path, draft)
            backup = copy.name
        write_text(path, text)
        digest = digest_of(path)
        self._written.add(digest)
        return {"path": str(path), "written": True, "digest": digest, "backup": backup}


def _print_route(request: requests.PrintRoute) -> dict[str, object]:
    from viewer.export.swept_path.files import write_route

    try:
        files = write_route(request.level(), Path(request.stem), request.paper)
    except (KinetoscopeError, OSError) as error:
        return {"error": str(error)}
    return {"files": [each.name for each in files]}
