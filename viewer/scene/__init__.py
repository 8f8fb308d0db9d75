"""What an author writes against: Scene, settings, Controls and requests."""

from collections.abc import Callable
from typing import Any

# How a notebook shows a scene. Rendering is built on this package, so `viewer` supplies it.
as_png: Callable[[Any], bytes]
