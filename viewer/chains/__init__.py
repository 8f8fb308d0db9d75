"""Planar inverse kinematics."""
