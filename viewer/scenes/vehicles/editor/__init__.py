"""The level editor.

A `Layout` is a level file's table, seen as `shapes`. A `Session` holds one, with its history and
what the user is in the middle of. `gestures`, `entries`, `commands` and `output` change the
session, and `cards` and `drawing` show it.
"""
