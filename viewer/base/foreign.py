"""Other libraries' arrays as NumPy's: PyTorch, JAX, CuPy, and all that have `__array__` or DLPack.

None of those libraries is imported. Their arrays are known by what they offer.
"""

import sys
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError

_DLPACK_CPU = 1  # its number for main memory, among the kinds of device


def is_array(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "__dlpack__")


def is_tensor(value: object) -> bool:
    """Whether it is PyTorch's."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def to_numpy(value: Any) -> Array:
    """An array or a nested list, fetched from its device if need be, and otherwise not copied.

    Floats of a width that NumPy lacks, such as bfloat16, become float32.
    """
    if isinstance(value, np.ndarray):
        array = value
    else:
        try:
            array = _fetched(value)
        except (TypeError, ValueError, RuntimeError, BufferError) as error:
            raise InputError(
                f"Cannot take this {type(value).__name__} as an array of numbers: {error}"
            ) from None
    is_narrow_float = array.dtype.kind == "V" and "float" in array.dtype.name
    return array.astype(np.float32) if is_narrow_float else array


def _fetched(value: Any) -> Array:
    if is_tensor(value):
        tensor = value.detach().cpu()
        is_narrow_float = tensor.is_floating_point() and tensor.element_size() < 4
        return (tensor.float() if is_narrow_float else tensor).numpy(force=True)
    if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy's
        return value.get()
    if not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    if hasattr(value, "__array__"):
        try:
            return np.asarray(value)
        except (TypeError, ValueError, RuntimeError):
            pass  # many refuse this for what is on a device
    if value.__dlpack_device__()[0] == _DLPACK_CPU:
        return np.from_dlpack(value)  # with no `device`, which DLPack's older producers refuse
    return np.from_dlpack(value, device="cpu")
