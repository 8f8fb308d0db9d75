"""What ezdxf takes more than a line to draw."""

from ezdxf.acis import api as acis
from ezdxf.render import forms


def add_solid(layout, layer="0"):
    """A 3DSOLID, whose shape is in a format of its own. An empty one would not be saved."""
    acis.export_dxf(layout.add_3dsolid({"layer": layer}), [acis.body_from_mesh(forms.cube())])
