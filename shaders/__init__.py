"""Every line of GLSL. A package, so that it installs beside the viewer."""
