"""Small drawings, maps and levels, written in the present folder."""

import json
from pathlib import Path

import ezdxf
import numpy as np
import tomlkit
from ezdxf.acis import api as acis
from ezdxf.render import forms


def add_solid(layout, layer="0"):
    """A 3DSOLID, whose shape is in a format of its own. An empty one would not be saved."""
    acis.export_dxf(layout.add_3dsolid({"layer": layer}), [acis.body_from_mesh(forms.cube())])


def toml(name, table):
    Path(name).write_text(tomlkit.dumps(table))


def drawing(name, *lines, units=6, solid=False):
    document = ezdxf.new(units=units)
    for line in lines:
        document.modelspace().add_lwpolyline(line, dxfattribs={"layer": "WALL"})
    if solid:
        add_solid(document.modelspace(), "PLANT")
    document.saveas(name)


def geojson(name, points, system=None):
    crs = {"crs": {"properties": {"name": system}}} if system else {}
    line = {"type": "LineString", "coordinates": np.asarray(points).tolist()}
    Path(name).write_text(json.dumps(line | crs))
