"""How flakes move, and how dense snow adds up."""
