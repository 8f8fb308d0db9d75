// A rectangle about the origin, from four vertices that have no attributes.

uniform mat4 world_to_clip;
uniform vec4 sides;  // the bottom edge, then the left edge, as vectors

noperspective out vec2 share;  // of the way across and up

void main() {
    share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = world_to_clip * vec4(mat2(sides) * (share - 0.5), 0.0, 1.0);
}
