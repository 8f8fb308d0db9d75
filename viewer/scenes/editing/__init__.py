"""What the level editor and `pose` share: undo, drafts, saving, typed entries and cards."""
