"""DXF drawings: what a CAD program shows in model space, with blocks and references in place."""
