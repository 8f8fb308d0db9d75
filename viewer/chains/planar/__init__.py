"""Inverse kinematics in the plane: chains, batches of them, and skeletons that branch."""
