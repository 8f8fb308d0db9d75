"""Three rasterisers for millions of points: sprites, a compute shader, and haze."""
