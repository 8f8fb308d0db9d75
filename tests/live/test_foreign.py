import numpy as np
import pytest
import torch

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


@pytest.mark.parametrize(
    "given",
    [
        torch.tensor(VALUES),
        torch.tensor(VALUES, requires_grad=True) * 1,
        torch.nn.Parameter(torch.tensor(VALUES)),
        torch.tensor(VALUES).bfloat16(),
        torch.tensor(VALUES.T).T,
        OnlyDlpack(),
        OnACard(),
        VALUES.tolist(),
    ],
)
def test_an_array_of_any_library_keeps_its_values(given):
    assert to_numpy(given).tolist() == VALUES.tolist()


def test_an_array_in_main_memory_is_not_copied():
    assert np.shares_memory(to_numpy(torch.from_numpy(VALUES).requires_grad_()), VALUES)


@pytest.mark.parametrize("given", [torch.empty(2, 3, device="meta"), [[1, 2], [3]]])
def test_what_holds_no_array_is_refused(given):
    with pytest.raises(InputError, match="as an array of numbers"):
        to_numpy(given)


class WithUnits(np.ndarray):
    """As Astropy's and unyt's arrays do, it refuses to be mixed with plain numbers."""

    def __array_function__(self, *_):
        raise TypeError("The units differ")


@pytest.mark.parametrize(
    "given",
    [
        torch.tensor(VALUES, requires_grad=True) * 1,
        OnACard(),
        [OnlyDlpack()],
        VALUES.view(WithUnits),
    ],
)
def test_points_are_drawn_as_numpys_are(given):
    def picture(positions, masses):
        scene = viewer.points(positions, {"mass": masses}, colour="mass", draw="sprites")
        return viewer.render(scene, size=(160, 90))

    masses = torch.tensor([1.0, 2.0], requires_grad=True)
    assert np.array_equal(picture(given, masses), picture(VALUES, [1.0, 2.0]))
