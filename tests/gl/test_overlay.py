"""A scene's plots and gauges, read back from the pixels of their cards."""

import itertools

import numpy as np
import pytest

import viewer
from tests.support.scenes import Counter
from viewer.draw import palette, readouts
from viewer.draw.picture import contents_of


def places_of(colour, paint):
    class Readout(Counter):
        def draw(self, state, picture):
            paint(picture)

    pixels = viewer.render(Readout()) / 255
    return np.nonzero(np.isclose(pixels, colour[:3], atol=0.15).all(axis=-1))


@pytest.mark.parametrize(
    ("values", "logarithmic"), [([0, 1, 2, 3], False), ([0.01, 0.1, 1, 10], True)]
)
def test_an_even_rise_is_plotted_as_a_straight_line_across_the_card(values, logarithmic):
    rows, columns = places_of(
        palette.SERIES[0], lambda picture: picture.plot("", {"a": values}, logarithmic=logarithmic)
    )
    assert np.ptp(columns) > 160
    assert np.ptp(rows) > 80
    assert np.corrcoef(rows, columns)[0, 1] < -0.999


def test_a_gauges_needle_moves_in_proportion_and_stops_at_its_limit():
    def needle(value):
        _, columns = places_of(
            palette.TEXT, lambda picture: picture.gauge("", value, warning=99, limit=10)
        )
        return columns[columns < 1218].mean()  # the reading is to the right of this

    low, zero, half, high, beyond = map(needle, (-10, 0, 5, 10, 50))
    assert high - low > 100
    assert (zero, half, beyond) == pytest.approx(
        [(low + high) / 2, (low + 3 * high) / 4, high], abs=0.5
    )


def test_a_long_banner_goes_beside_tall_cards_and_not_over_the_middle():
    def paint(picture):
        for title in "ab":
            picture.plot(title, {})
        picture.banner("word " * 22, colour="#ff0000")

    rows, columns = places_of((1, 0, 0), paint)
    assert rows.max() < 100
    assert columns.max() < 1280 - 250


@pytest.mark.parametrize("words", [0, 2, 9, 28])
def test_no_card_lies_on_another_and_no_plot_on_the_middle(monkeypatch, words):
    monkeypatch.setattr(readouts, "draw_card", lambda _, *edges: cards.append(edges))
    picture = viewer.Picture((0, 0, 1, 1), 1)
    picture.note("A note of a usual length, about the rig")
    for title in "ab":
        picture.plot(title, {})
    if words:
        picture.banner("word " * words)
    for width, height in itertools.product((320, 427, 457, 640, 914, 1280), (360, 514, 720)):
        cards = []
        readouts.lay_out(contents_of(picture), viewer.Picture((0, 0, width, height), 1), 0)
        for a, b in itertools.combinations(np.array(cards), 2):
            assert (np.minimum(a, b)[2:] < np.maximum(a, b)[:2]).any(), (width, height)
        for left, bottom, _, top in cards:
            if top - bottom == 104:  # a small plot
                assert left > 0.55 * width or bottom > height / 2, (width, height)
