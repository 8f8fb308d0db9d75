"""The ways to bring a tip to a target, a module a method."""
