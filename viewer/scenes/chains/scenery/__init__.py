"""The places in which the flat chains perform. Points are complex numbers, in the stage's px."""
