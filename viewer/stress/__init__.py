"""How many particles a machine can step and draw."""
