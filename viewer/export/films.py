"""GIF, WebP and MP4 writers. Each frame goes straight to the file, so length costs no memory."""

import importlib.util
import io
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from viewer.base.arrays import Array
from viewer.base.errors import InputError, KinetoscopeError, MachineError
from viewer.base.files import check_writable, replacing, unused_path
from viewer.gl.surface import Size

AddFrame = Callable[[Array], None]

FILM_SUFFIXES = (".gif", ".mp4", ".webp")
GIF_RATE = 25  # frames a second; a GIF's delays are whole hundredths of a second

_FASTEST = 120  # frames a second
_WIDEST_WEBP = 16_383  # pixels
_UNCHANGED = 255  # the transparent index of a GIF's palette
_LEAVE = 1  # the GIF disposal method that keeps a frame under the next
_GIF_END = b";"
_BT709, _BT601 = 1, 6  # their numbers in an H.264 stream's tags
_MP4_HEAD = 256  # bytes that hold the names of the first boxes
_LIMITED_RANGE = 1  # levels from 16 to 235


def can_write_mp4() -> bool:
    return importlib.util.find_spec("av") is not None


def check_can_write(path: Path) -> None:
    """Refuse, before any long work, a film that `filming` would refuse."""
    if path.suffix.lower() == ".mp4":
        _require_encoder()
    check_writable(path)


def _require_encoder() -> None:
    if not can_write_mp4():
        raise MachineError('MP4 needs the video extra. Run pip install "av>=14", or write a .gif.')


def frame_rate(path: Path, wanted: float) -> int:
    """The frames a second that the format of `path` will have."""
    return round(min(wanted, _FASTEST)) if path.suffix.lower() == ".mp4" else GIF_RATE


@contextmanager
def filming(path: Path, size: Size, rate: int, *, keep_partial: bool = False) -> Iterator[AddFrame]:
    """A function that adds a frame. `path` is replaced only when the block ends well.

    `keep_partial` is for frames that cannot be made again. If writing fails, those that reached
    the disk are then kept as a shorter film, under a name that no file has yet.
    """
    kind = {".gif": _Gif, ".webp": _WebP, ".mp4": _Mp4}[path.suffix.lower()]
    with replacing(path) as draft:
        writer = kind(draft, size, rate)
        try:
            with closing(writer):
                yield writer.add
                writer.finish()
        except (OSError, KinetoscopeError) as error:
            if not (keep_partial and writer.cut_to_whole_frames()):
                raise
            kept = unused_path(path.parent, path.stem, path.suffix) if path.exists() else path
            draft.replace(kept)
            cause = f"{error.strerror}. Free some space." if isinstance(error, OSError) else error
            raise MachineError(f"The film ended early, and is kept as {kept}. {cause}") from None


class _Writer:
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, path.open("wb")
        self._whole = 0  # bytes on the disk, up to the end of the last whole frame

    def add(self, pixels: Array) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def cut_to_whole_frames(self) -> bool:
        """Make a closed file that was never finished playable, and say whether it has a frame."""
        raise NotImplementedError

    def close(self) -> None:
        with suppress(OSError):  # `finish` has flushed it, or its failure is being reported
            self._file.close()

    def _append_frame(self, *parts: bytes) -> None:
        self._file.writelines(parts)
        self._file.flush()
        self._whole = self._file.tell()


class _Gif(_Writer):
    """Pillow's own `save_all` keeps every frame until the end, so its parts are used instead.

    A frame holds only the pixels that have changed, with colours chosen for them alone. That keeps
    the file small, and a still background from flickering between palettes.
    """

    def __init__(self, path: Path, size: Size, rate: int) -> None:
        super().__init__(path)
        self._previous: Array = np.full((size[1], size[0], 3), -1)
        self._style = {"duration": 1000 // rate, "transparency": _UNCHANGED, "disposal": _LEAVE}

    def add(self, pixels: Array) -> None:
        changed, self._previous = (pixels != self._previous).any(axis=-1), pixels
        changed[0, 0] = True  # a palette needs one pixel at least
        indices = np.full(changed.shape, _UNCHANGED, np.uint8)
        indices[changed], colours = _quantise(pixels[changed])
        frame = Image.fromarray(indices)
        frame.putpalette(colours.tobytes())
        if self._whole:
            self._file.seek(self._whole - len(_GIF_END))
        else:
            self._file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
        data = GifImagePlugin.getdata(frame, (0, 0), include_color_table=True, **self._style)
        self._append_frame(*data, _GIF_END)

    def finish(self) -> None:
        """Each frame has brought the end marker with it."""

    def cut_to_whole_frames(self) -> bool:
        if self._whole:
            with self._path.open("rb+") as file:
                file.truncate(self._whole)
                file.seek(self._whole - len(_GIF_END))
                file.write(_GIF_END)
        return bool(self._whole)


def _quantise(pixels: Array) -> tuple[Array, Array]:
    """An index for each of (n, 3) pixels, and the palette.

    Pillow's grouping keeps rare colours. Taking each group's mean keeps the common ones true too.
    """
    grouped = Image.fromarray(pixels[np.newaxis]).quantize(_UNCHANGED, Image.Quantize.MAXCOVERAGE)
    indices = np.asarray(grouped)[0]
    sums = np.column_stack([np.bincount(indices, channel, 256) for channel in pixels.T])
    counts = np.bincount(indices, minlength=256).clip(1)
    return indices, np.round(sums / counts[:, np.newaxis]).astype(np.uint8)


class _WebP(_Writer):
    """Pillow encodes each frame, and the animation is the list of them in RIFF chunks."""

    def __init__(self, path: Path, size: Size, rate: int) -> None:
        if max(size) > _WIDEST_WEBP:
            raise InputError(f"A WebP takes {_WIDEST_WEBP:,} pixels a side at most.")
        super().__init__(path)
        sides = b"".join((side - 1).to_bytes(3, "little") for side in size)
        # At the corner, so large, for so long, and in place of the last.
        self._placing = bytes(6) + sides + (1000 // rate).to_bytes(3, "little") + b"\x02"
        self._file.write(_chunk(b"RIFF") + b"WEBP" + _chunk(b"VP8X", b"\x02\0\0\0", sides))
        self._file.write(_chunk(b"ANIM", bytes(6)))  # animated, and looping for ever

    def add(self, pixels: Array) -> None:
        still = io.BytesIO()
        Image.fromarray(pixels).save(still, "WEBP", quality=85)
        frame = _chunk(b"ANMF", self._placing, still.getvalue()[12:])  # less the still's header
        if self._file.tell() + len(frame) >= 2**32:
            raise InputError("A WebP holds 4 GB at most. Use fewer ticks, or write an .mp4.")
        self._append_frame(frame)

    def finish(self) -> None:
        self.close()
        self.cut_to_whole_frames()

    def cut_to_whole_frames(self) -> bool:
        if self._whole:
            with self._path.open("rb+") as file:
                file.truncate(self._whole)
                file.write(b"RIFF" + struct.pack("<I", self._whole - 8))
        return bool(self._whole)


def _chunk(name: bytes, *parts: bytes) -> bytes:
    return name + struct.pack("<I", sum(map(len, parts))) + b"".join(parts)


class _Mp4(_Writer):
    """H.264. It is written in fragments that each play alone, and indexed as one film at the end.

    Players that ignore the colour tags assume BT.709 for HD and BT.601 below it, so those are used.
    """

    def __init__(self, path: Path, size: Size, rate: int) -> None:
        _require_encoder()
        import av

        super().__init__(path)
        # H.264 halves the colour's resolution, so an odd side gets its last line twice.
        self._padding = ((0, size[1] % 2), (0, size[0] % 2), (0, 0))
        self._head = b""  # as it was before the index was begun, which may overwrite it first
        self._is_hd = size[0] >= 1280 or size[1] > 576
        # The offsets start the film at time 0. With delay_moov, FFmpeg before 8.1 would spoil it.
        flags = "hybrid_fragmented+negative_cts_offsets"
        muxing = {"movflags": flags, "frag_duration": "200000"}  # in µs
        self._container = av.open(self._file, "w", format="mp4", options=muxing)
        quality = {"crf": "18", "preset": "veryfast"}
        self._stream = self._container.add_stream("libx264", rate, quality)
        codec = self._stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in size)
        codec.pix_fmt, codec.color_range = "yuv420p", _LIMITED_RANGE
        codec.colorspace = _BT709 if self._is_hd else _BT601
        codec.color_primaries = codec.color_trc = _BT709  # whose primaries are sRGB's

    def add(self, pixels: Array) -> None:
        import av

        with _encoding():
            frame = av.VideoFrame.from_ndarray(np.pad(pixels, self._padding, "edge"), "rgb24")
            matrix = "ITU709" if self._is_hd else "ITU601"
            frame = frame.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range="MPEG")
            self._container.mux(self._stream.encode(frame))

    def finish(self) -> None:
        with _encoding():
            self._container.mux(self._stream.encode())
            self._file.flush()
            with self._path.open("rb") as file:
                self._head = file.read(_MP4_HEAD)
            self._container.close()
        self._file.flush()

    def close(self) -> None:
        with suppress(Exception):  # already closed, or failing for the reason being reported
            self._container.close()
        super().close()

    def cut_to_whole_frames(self) -> bool:
        """The file is a row of boxes, each with its length and name. Frames are in `mdat` boxes."""
        with self._path.open("rb+") as file:
            file.write(self._head)
            length, start, whole = file.seek(0, os.SEEK_END), 0, 0
            while file.seek(start) + 8 <= length:
                box, name = struct.unpack(">I4s", file.read(8))
                if box < 8 or start + box > length:
                    break
                start += box
                whole = start if name == b"mdat" else whole
            file.truncate(whole)
        return bool(whole)


@contextmanager
def _encoding() -> Iterator[None]:
    import av

    try:
        yield
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise MachineError(f"The MP4 encoder failed: {error}. Try a smaller size.") from None
