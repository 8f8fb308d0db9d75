"""From a Picture to pixels, in OpenGL 3.3 core."""
