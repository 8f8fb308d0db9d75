"""The solver for skeletons, and for chains with a heading, a rest pose, a turn limit or obstacles.

Every residual is a spring, and the skeleton settles where their energy is least. These kernels are
apart from the plain methods' so that each set is compiled only when it is first needed.
"""
