"""What an author writes against: Scene, settings, Controls and requests."""
