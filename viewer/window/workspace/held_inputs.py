"""What is held down for one scene. The window's thread adds to it, and the scene's takes it."""

import threading

_MOST_WAITING = 8  # presses; more would keep a slow scene busy long after the user had stopped


class HeldInputs:
    """A scene sees every press for at least a tick, and a tick's release between two of one key.

    Clicks that share a tick are joined instead, as the pointer will have moved on by the next.
    """

    def __init__(self) -> None:
        self.held: set[str] = set()
        self._tapped: set[str] = set()  # pressed since the last tick, even if released again
        self._seen: set[str] = set()  # by the last tick
        self._waiting: list[str] = []  # pressed again before a tick had seen them released
        self._lock = threading.Lock()

    @property
    def down(self) -> set[str]:
        """What is held, or has been since the last tick."""
        with self._lock:
            return self.held | self._tapped

    def add(self, name: str) -> None:
        with self._lock:
            if name == "press" or name in self.held or name not in self._tapped | self._seen:
                self._tapped.add(name)
            elif len(self._waiting) < _MOST_WAITING:
                self._waiting.append(name)
            self.held.add(name)

    def take(self) -> set[str]:
        """What the next tick is to see."""
        with self._lock:
            held = self.held | self._tapped
            for name in set(self._waiting) - self._tapped:
                if name in self._seen:
                    held.discard(name)
                else:
                    held.add(name)
                    self._waiting.remove(name)
            self._tapped, self._seen = set(), held
            return held

    def forget(self) -> None:
        """Drop those that no tick has seen."""
        with self._lock:
            self._tapped, self._seen, self._waiting = set(), set(), []
