"""Running a scene: steps, playback, checkpoints, scene files and background work."""
