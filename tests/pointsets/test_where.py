"""The filter, and point sets made of data in memory."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from viewer.base.errors import InputError
from viewer.pointsets.arrays import as_frames, as_point_set
from viewer.pointsets.where import parse_where

POINTS = as_point_set(
    np.arange(15).reshape(5, 3),
    {
        "Species": ["O", "H", "H", "Cu", "C"],
        "c_pe[1]": [-1.5, np.nan, 0, 2e3, 1],
        "wall shear": [[3, 4, 0]] * 2 + [[0, 0, 1]] * 3,
        "class": np.array([2, 2, 6, 3, 6], "u1"),
        "fixed": [True, False, False, False, True],
    },
    labels={"class": {2: "ground", 3: "low vegetation"}},
)


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        ("z < 8", [0, 1]),
        ("8 >= Z", [0, 1, 2]),
        ("3<x≤9", [2, 3]),
        ("species = h", [1, 2]),
        ("H != Species", [0, 3, 4]),
        ("species == 'Cu' OR species == C", [3, 4]),
        ("x < 1 or x > 5 and y > 10", [0, 4]),
        ("(x < 1 or x > 5) and y > 10", [4]),
        ("not x < 1 and not(x > 5)", [1]),
        ("c_pe[1] != -1.5", [2, 3, 4]),
        ("c_pe[1] > 1e3", [3]),
        ('"wall shear" == 5 and wall_shear > 2', [0, 1]),
        ("`wall shear.z` == 1", [2, 3, 4]),
        ("class == ground or class == low_vegetation", [0, 1, 3]),
        ("class > -1 and class < 300 and fixed == true", [0, 4]),
    ],
)
def test_a_filter_passes_the_points_that_it_names(text, passing):
    assert np.flatnonzero(parse_where(text).mask(POINTS)).tolist() == passing


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("z <", "a number or a name should come next"),
        ("z < 3 z > 1", "and or or should come before z"),
        ("(z < 3", "bracket"),
        ("1 < 2", "two numbers"),
        ("z * 2 < 3", "means nothing"),
        ("__import__('os').getcwd() == 1", "means nothing"),
        ("speces == O", "Did you mean 'Species'"),
        ("species < 3", "holds names"),
        ("z == high", "holds numbers"),
        ("(" * 400 + "z<1" + ")" * 400, "nested"),
        ("z<1 or " * 200, "1,000 characters"),
    ],
)
def test_a_slip_is_named(text, words):
    with pytest.raises(InputError, match=words):
        parse_where(text).mask(POINTS)


COMPARISONS = st.tuples(
    st.sampled_from("xyz"), st.sampled_from(["<", "<=", "==", "!=", ">"]), st.sampled_from("0369")
).map(" ".join)
FILTERS = st.recursive(
    COMPARISONS,
    lambda inner: (
        st.tuples(inner, st.sampled_from([" and ", " or ", " and not "]), inner).map("".join)
        | inner.map("not ({})".format)
    ),
    max_leaves=6,
)


@given(FILTERS)
def test_precedence_is_pythons(text):
    expected = [eval(text, dict(zip("xyz", each, strict=True))) for each in POINTS.positions]
    assert parse_where(text).mask(POINTS).tolist() == expected


class DataFrame:
    """What pandas and polars have in common."""

    columns = ("kind", "Y", "X", "Z")

    def __getitem__(self, name):
        return np.array({"kind": ["a", None], "X": [1, 4], "Y": [2, 5], "Z": [3, 6]}[name], object)


def test_a_data_frame_gives_its_columns_by_name():
    (points,) = as_frames(DataFrame())
    assert points.positions.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert points.attributes["kind"].tolist() == ["a", "None"]


def test_an_attribute_is_for_each_frame_or_for_them_all():
    frames = as_frames(np.zeros((2, 2, 3)), {"each": [[1, 2], [3, 4]], "all": [5, 6], "one": 7})
    assert [each.tolist() for each in frames[1].attributes.values()] == [[3, 4], [5, 6], [7, 7]]
    ragged = as_frames([np.zeros((1, 2)), {"x": [1, 2], "y": [3, 4]}], {"a": [[1], [2, 3]]})
    assert [each.attributes["a"].tolist() for each in ragged] == [[1], [2, 3]]


def test_momenta_are_not_taken_for_the_positions_beside_them():
    (points,) = as_frames({"px": [7], "py": [8], "pz": [9], "pos": [(1, 2, 3)]})
    assert (points.positions.tolist(), list(points.attributes)) == ([[1, 2, 3]], ["px", "py", "pz"])


def test_a_point_set_does_not_follow_the_array_that_it_was_made_of():
    points = as_point_set(array := np.zeros((2, 3)))
    array += 1
    assert_array_equal(points.positions, 0)


@pytest.mark.parametrize(
    ("data", "attributes", "words"),
    [
        ({"a": [1], "b": [2]}, None, "It has: a, b"),
        ({"x": [1], "y": [2, 3]}, None, "'y' has 2 values for 1 points"),
        ({"x": ["a"], "y": [2]}, None, "real numbers"),
        (np.zeros((3, 40)), None, r"\.T"),
        (np.zeros((4, 3)), {"a": np.zeros(4, complex)}, "complex"),
        (np.zeros((4, 3)), [1, 2, 3, 4], "names with their arrays"),
    ],
)
def test_data_that_are_not_points_are_refused(data, attributes, words):
    with pytest.raises(InputError, match=words):
        as_frames(data, attributes)
