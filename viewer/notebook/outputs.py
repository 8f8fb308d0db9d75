"""Outputs that are saved with a notebook: a picture that can be replaced, and a film."""

import base64
import html
import io
import os
import secrets
from pathlib import Path
from urllib.parse import quote

from IPython.display import DisplayHandle, display
from PIL import Image

from viewer.base.arrays import Array

_LARGEST_EMBEDDED = 32 * 2**20  # bytes; a larger film would make the notebook slow to save
_FIT = 'style="max-width: 100%; height: auto"'


class Still:
    """A picture in the running cell's output, which any thread may replace, then or later."""

    def __init__(self) -> None:
        self.css_class = f"kinetoscope-{secrets.token_hex(6)}"
        self._handle = DisplayHandle()
        self._handle.display({"text/plain": ""}, raw=True)

    def show(self, pixels: Array, width: int) -> None:
        """`width` is in CSS pixels. Browsers take the HTML, and exports to PDF take the PNG."""
        image = Image.fromarray(pixels)
        source = f"data:image/jpeg;base64,{_encoded(image, 'JPEG', quality=92, subsampling=0)}"
        tag = f'<img class="{self.css_class}" src="{source}" width="{width}" {_FIT} alt="A scene">'
        png = _encoded(image, "PNG", compress_level=3)
        self._handle.update({"text/html": tag, "image/png": png, "text/plain": "A scene"}, raw=True)


def _encoded(image: Image.Image, kind: str, **options: int) -> str:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return base64.b64encode(file.getbuffer()).decode()


def show_film(path: Path) -> None:
    """It is copied into the notebook, or if it is large, played from its file."""
    kind = path.suffix[1:].lower()
    is_video = kind == "mp4"
    if path.stat().st_size <= _LARGEST_EMBEDDED:
        data = base64.b64encode(path.read_bytes()).decode()
        source = f"data:{'video' if is_video else 'image'}/{kind};base64,{data}"
    else:
        source = quote(Path(os.path.relpath(path)).as_posix())
    if is_video:
        tag = f'<video src="{source}" controls autoplay loop muted {_FIT}></video>'
    else:
        tag = f'<img src="{source}" alt="{html.escape(path.name)}" {_FIT}>'
    display({"text/html": tag, "text/plain": f"A film, in {path.name}"}, raw=True)
