"""From a Frame to pixels, in OpenGL 3.3 core, with compute shaders where there are any."""
