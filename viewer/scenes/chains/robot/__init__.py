"""The `robot` scene: a URDF robot to pose by hand, which chases a ball when left alone."""
