"""The ways to bring a tip to a target, from the simplest to `auto`."""
