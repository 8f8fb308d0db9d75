"""A vehicle and its trailers: how they roll, park, sweep the ground and sway."""

import lazy_loader

# The names are in __init__.pyi. Each is imported at its first use,
# so rolling a rig loads no planner.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
