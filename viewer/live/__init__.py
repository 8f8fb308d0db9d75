"""`viewer.watch`: a user's own loop, shown by another process or written to a film."""
