"""Inverse kinematics: for chains and skeletons in the plane, and for robots in three dimensions."""

import lazy_loader

# The names are in __init__.pyi. Each is imported at its first use,
# so solving a chain loads no file readers.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
