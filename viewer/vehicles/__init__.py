"""Towing kinematics."""
