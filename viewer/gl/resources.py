"""Getting arrays into the driver's buffers: small ones by a plain write, large ones by mapping."""

import ctypes
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.base.memory import free_memory
from viewer.gl import driver
from viewer.gl.device import Device
from viewer.gl.driver import Fence, check_errors

Filler = Callable[[Array], object]  # writes every byte of the uint8 array that it is given

_WORTH_CHECKING = 2**20  # bytes; asking for errors waits for a driver's own thread
_WORTH_MAPPING = 2**19  # bytes
_MOST_STAGED = 2**30  # bytes that may be on their way to the card at once
_IDLE_TIME = 2.0  # seconds after which an unused staging buffer is freed


def reserve(buffer: moderngl.Buffer, size: int) -> None:
    """Give a buffer new storage, so that filling it need not wait for draws that use the old."""
    buffer.orphan(size)
    if size > _WORTH_CHECKING:
        check_errors(buffer.ctx)  # a draw from a buffer that got no memory can crash the driver


class Stream:
    """A buffer for a layer's own array, which is written only when its numbers have changed."""

    def __init__(self, device: Device) -> None:
        self.buffer = device.context.buffer(reserve=64, dynamic=True)
        self._device = device
        self._array: Array | None = None
        self._bytes = b""

    def fill(self, array: Array) -> bool:
        """Whether it has changed. Nothing may write to `array` afterwards."""
        if array is self._array:
            return False
        self._array, data = None, array.tobytes()
        if has_changed := data != self._bytes:
            self._bytes = b""
            reserve(self.buffer, len(data))
            self.buffer.write(data)
            self._bytes = data
            self._device.uploaded_bytes += len(data)
        self._array = array
        return has_changed


@dataclass
class _Staged:
    """A buffer in the processor's memory that stays mapped, and that the card copies from."""

    buffer: moderngl.Buffer
    memory: Array
    copied: Fence | None = None
    used: float = 0.0


class Uploader:
    """Lets any thread write straight into the driver's memory.

    With persistent mapping there is a ring of staging buffers, each guarded by a fence, so the
    processor fills one while the card copies the others and draws the last frame.
    """

    def __init__(self, device: Device) -> None:
        self._device, self._gl = device, device.context.extra
        self._ring: deque[_Staged] = deque()  # the longest unused first

    def fill(self, buffer: moderngl.Buffer, size: int, filler: Filler) -> None:
        """`buffer` must have room for `size` bytes. It loses whatever it held."""
        self._device.uploaded_bytes += size
        if size < _WORTH_MAPPING:
            memory = np.empty(size, "u1")
            filler(memory)
            buffer.orphan()
            buffer.write(memory)
        elif self._device.capabilities.persistent_mapping:
            self._fill_by_staging(buffer, size, filler)
        else:
            memory = self._map(buffer, size, driver.MAP_WRITE | driver.MAP_INVALIDATE_BUFFER)
            try:
                filler(memory)
            finally:
                self._gl.unmap_buffer(driver.COPY_READ_BUFFER)

    def trim(self) -> None:
        """Free the staging buffers that have lain idle."""
        while self._ring and time.monotonic() - self._ring[0].used > _IDLE_TIME:
            self._take_oldest()

    def _fill_by_staging(self, buffer: moderngl.Buffer, size: int, filler: Filler) -> None:
        staged = self._free_staging_buffer(size)
        filler(staged.memory[:size])
        self._gl.bind_buffer(driver.COPY_READ_BUFFER, staged.buffer.glo)
        self._gl.bind_buffer(driver.COPY_WRITE_BUFFER, buffer.glo)
        self._gl.copy_buffer(driver.COPY_READ_BUFFER, driver.COPY_WRITE_BUFFER, 0, 0, size)
        staged.copied, staged.used = Fence(self._device.context), time.monotonic()
        self._ring.append(staged)

    def _free_staging_buffer(self, size: int) -> _Staged:
        while self._ring:
            oldest, staged = self._ring[0], sum(each.memory.size for each in self._ring)
            is_busy = oldest.copied and not oldest.copied.has_passed()
            if is_busy and staged + size <= min(_MOST_STAGED, free_memory() // 4):
                break
            if self._take_oldest().memory.size >= size:
                return oldest
        buffer, room = self._device.context.buffer(reserve=4), 1 << (size - 1).bit_length()
        access = driver.MAP_WRITE | driver.MAP_PERSISTENT | driver.MAP_COHERENT
        self._gl.bind_buffer(driver.COPY_READ_BUFFER, buffer.glo)
        self._gl.buffer_storage(driver.COPY_READ_BUFFER, room, None, access | driver.CLIENT_STORAGE)
        return _Staged(buffer, self._map(buffer, room, access))

    def _take_oldest(self) -> _Staged:
        staged = self._ring.popleft()
        if staged.copied:
            staged.copied.wait()
        staged.copied = None
        return staged

    def _map(self, buffer: moderngl.Buffer, size: int, access: int) -> Array:
        self._gl.bind_buffer(driver.COPY_READ_BUFFER, buffer.glo)
        if not (address := self._gl.map_buffer(driver.COPY_READ_BUFFER, 0, size, access)):
            driver.take_errors(self._device.context)
            raise driver.OutOfMemoryError
        return np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(ctypes.c_uint8)), (size,))
