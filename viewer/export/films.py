"""GIF and MP4 writers. Each frame goes straight to the file, so length costs no memory."""

import importlib.util
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import GifImagePlugin, Image

from viewer.base.arrays import Array
from viewer.base.errors import MachineError
from viewer.base.files import replacing
from viewer.gl.surface import Size

AddFrame = Callable[[Array], None]

GIF_RATE = 25  # frames a second; a GIF's delays are whole hundredths of a second


def can_write_mp4() -> bool:
    return importlib.util.find_spec("av") is not None


def frame_rate(path: Path, wanted: int) -> int:
    """The frames a second that the format of `path` will have."""
    return GIF_RATE if path.suffix.lower() == ".gif" else wanted


@contextmanager
def filming(path: Path, size: Size, rate: int) -> Iterator[AddFrame]:
    """A function that adds a frame. `path` is replaced only when the block ends well."""
    writer = _gif if path.suffix.lower() == ".gif" else _mp4
    with replacing(path) as draft, writer(draft, size, rate) as add_frame:
        yield add_frame


@contextmanager
def _gif(path: Path, size: Size, rate: int) -> Iterator[AddFrame]:
    """Pillow's own `save_all` keeps every frame until the end, so its parts are used instead."""
    with path.open("wb") as file:

        def add_frame(pixels: Array) -> None:
            # Every third pixel each way is plenty to choose colours by, at a ninth of the cost.
            colours = Image.fromarray(pixels[::3, ::3]).quantize(256, Image.Quantize.MAXCOVERAGE)
            frame = Image.fromarray(pixels).quantize(palette=colours, dither=Image.Dither.NONE)
            if not file.tell():
                file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
            chunks = GifImagePlugin.getdata(frame, duration=1000 // rate, include_color_table=True)
            file.writelines(chunks)

        yield add_frame
        file.write(b";")  # the format's end marker


@contextmanager
def _mp4(path: Path, size: Size, rate: int) -> Iterator[AddFrame]:
    if not can_write_mp4():
        raise MachineError('MP4 needs the video extra. Run pip install "av>=13", or write a .gif.')
    import av
    import numpy as np

    # H.264 halves the colour's resolution, so an odd side gets its last line twice.
    padding = ((0, size[1] % 2), (0, size[0] % 2), (0, 0))
    with path.open("wb") as file:
        container = av.open(file, "w", format="mp4")
        try:
            stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
            stream.width, stream.height = (side + side % 2 for side in size)
            stream.pix_fmt = "yuv420p"
            stream.codec_context.colorspace = 6  # BT.601, which the conversion from RGB uses

            def add_frame(pixels: Array) -> None:
                frame = av.VideoFrame.from_ndarray(np.pad(pixels, padding, "edge"), format="rgb24")
                container.mux(stream.encode(frame))

            yield add_frame
            container.mux(stream.encode())
            container.close()
        except av.FFmpegError as error:
            if isinstance(error, OSError):
                raise
            raise MachineError(f"The MP4 encoder failed: {error}. Try a smaller size.") from None
        finally:
            with suppress(Exception):  # already closed, or failing for the reason being reported
                container.close()
