"""What a scene draws, as plain data: the Picture, its layers, cameras and colours."""
