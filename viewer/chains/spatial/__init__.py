"""Inverse kinematics in three dimensions, for robots that are read from URDF files."""

ROBOT_SUFFIXES = ".urdf", ".xacro"
