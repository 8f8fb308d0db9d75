import numpy as np
import pytest

import viewer
from viewer.base.errors import InputError
from viewer.base.foreign import to_numpy

VALUES = np.array([[0.5, -2, 3], [4, 5, 6]], "f4")


class OnlyDlpack:
    def __dlpack__(self, stream=None):
        return VALUES.__dlpack__()

    def __dlpack_device__(self):
        return 1, 0


class OnACard:
    """As the array API standard has it: a copy to main memory must be asked for."""

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion is not allowed")

    def __dlpack__(self, *, dl_device=None, **others):
        assert dl_device == (1, 0)
        return VALUES.__dlpack__(**others)

    def __dlpack_device__(self):
        return 2, 0


def test_an_array_of_any_library_keeps_its_values(torch):
    tensor = torch.tensor(VALUES, requires_grad=True)
    tensors = tensor * 1, torch.nn.Parameter(tensor), tensor.bfloat16(), torch.tensor(VALUES.T).T
    for given in (*tensors, OnlyDlpack(), OnACard(), VALUES.tolist()):
        assert to_numpy(given).tolist() == VALUES.tolist(), given


def test_an_array_in_main_memory_is_not_copied(torch):
    assert np.shares_memory(to_numpy(torch.from_numpy(VALUES).requires_grad_()), VALUES)


def test_what_holds_no_array_is_refused(torch):
    for given in (torch.empty(2, 3, device="meta"), [[1, 2], [3]]):
        with pytest.raises(InputError, match="as an array of numbers"):
            to_numpy(given)


class WithUnits(np.ndarray):
    """As Astropy's and unyt's arrays do, it refuses to be mixed with plain numbers."""

    def __array_function__(self, *_):
        raise TypeError("The units differ")


def test_points_are_drawn_as_numpys_are(torch):
    def picture(positions, masses):
        scene = viewer.points(positions, {"mass": masses}, colour="mass", draw="sprites")
        return viewer.render(scene, size=(160, 90))

    masses = torch.tensor([1.0, 2.0], requires_grad=True)
    tensor, plain = torch.tensor(VALUES, requires_grad=True) * 1, picture(VALUES, [1.0, 2.0])
    for given in (tensor, OnACard(), [OnlyDlpack()], VALUES.view(WithUnits)):
        assert np.array_equal(picture(given, masses), plain), given
