// An upright rectangle, from four vertices that have no attributes.

uniform vec4 bounds;  // left, bottom, right, top, in clip space

noperspective out vec2 share;  // of the way across and up

void main() {
    share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(mix(bounds.xy, bounds.zw, share), 0.0, 1.0);
}
