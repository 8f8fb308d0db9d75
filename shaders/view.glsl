// The camera, for layers in the three-dimensional world.
//
// View space has x right, y up and z toward the eye, in pixels of the plane through the middle of
// the view. A point's parallax is its z times its magnification, which is linear on the screen.

uniform mat4 to_view;
uniform vec2 to_clip;      // from pixels about the middle of the viewport
uniform float convergence; // 1 / the eye's distance from the plane, or 0 without perspective
uniform vec2 depth_line;   // the depth buffer's value at the plane, and for a pixel of parallax

// The distance ahead of the eye, as a share of the plane's. Magnification is its inverse.
float closeness_of(vec3 view) {
    return 1.0 - convergence * view.z;
}

float depth_of(float parallax) {
    return depth_line.x + depth_line.y * parallax;
}
