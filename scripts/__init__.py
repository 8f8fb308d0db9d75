"""Benchmarks, the soak test and the makers of the manual. None of it is installed."""
