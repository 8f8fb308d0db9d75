"""Reading what a picture of pure reds, greens and blues shows."""

import base64
import io

import numpy as np
from PIL import Image

RED, GREEN, BLUE = range(3)
# A point's colour is then its `shade`: 0 is red, 1 is green and 2 is blue.
SHADES = {
    "colour": "shade",
    "ramp": "#ff0000,#00ff00,#0000ff",
    "low": 0,
    "high": 2,
    "legend": False,
}
SHADES |= {"draw": "sprites"}  # which needs nothing compiled or measured


def places_of(pixels, channel):
    pixels = np.asarray(pixels)[..., :3]
    others = np.delete(pixels, channel, axis=2).max(axis=2)
    return np.nonzero((pixels[..., channel] > 110) & (others < 50))


def shades_in(pixels):
    return {channel for channel in range(3) if len(places_of(pixels, channel)[0]) >= 20}


def spot(pixels, channel):
    """The middle of what has that colour, as shares of the width and the height."""
    rows, columns = places_of(pixels, channel)
    if len(rows) < 20:
        return np.array([np.nan, np.nan])
    return np.array([columns.mean() / pixels.shape[1], rows.mean() / pixels.shape[0]])


def saved_picture(cell):
    bundles = [each.get("data", {}) for each in cell.outputs]
    (png,) = [each["image/png"] for each in bundles if "image/png" in each]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png))))
