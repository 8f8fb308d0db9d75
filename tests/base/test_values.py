import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.base.errors import InputError
from viewer.base.values import choose, parse_count, parse_number, short_count


@pytest.mark.parametrize(
    "typed", ["100000", "100k", "100K", "0.1M", "1e5", "100,000", "100_000", " 100 k ", 1e5]
)
def test_a_count_can_be_typed_in_many_ways(typed):
    assert parse_count(typed) == 100_000


def test_a_suffix_is_exact():
    assert parse_count("1.1M") == 1_100_000


@pytest.mark.parametrize("typed", ["", "1,5", "10,00", "nan", "inf", "1e999", 2.5, True, None, "٣"])
def test_what_is_not_a_count_is_refused(typed):
    with pytest.raises(InputError, match="number"):
        parse_count(typed)


def test_metres_are_not_taken_for_millions():
    with pytest.raises(InputError):
        parse_number("3m")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_reads_back_exactly(number):
    assert parse_number(repr(number)) == number


@given(st.integers(0, 50_000_000))
def test_a_short_count_reads_back_to_three_figures(count):
    assert parse_count(short_count(count)) == pytest.approx(count, rel=0.005)


def test_names_ignore_case_and_a_wrong_one_gets_the_nearest():
    assert choose("\uff26lake-Size", ["flakes", "flake_size"], "setting") == "flake_size"
    with pytest.raises(InputError, match=r"Unknown setting 'flaks'\. Did you mean 'flakes'"):
        choose("flaks", ["blur", "flakes"], "setting")
