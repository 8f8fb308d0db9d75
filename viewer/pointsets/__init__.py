"""Point sets with their attributes, read from files or made of arrays, and filters on them."""
