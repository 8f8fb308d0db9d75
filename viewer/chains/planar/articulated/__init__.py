"""The solver for skeletons, and for chains with a heading, a rest pose, a turn limit or obstacles.

It minimises a weighted sum of squared residuals. Each term has the form of a spring's energy, so
the code speaks of stiffness, force and torque. These kernels are apart from the plain methods' so
that each set is compiled only when it is first needed.
"""
