// Upright rectangles cut from one texture, an instance each.

uniform vec4 bounds;  // of the whole texture: left, bottom, right, top, in clip space

in vec4 strip;  // the same, as shares of the texture

noperspective out vec2 share;

void main() {
    share = mix(strip.xy, strip.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    gl_Position = vec4(mix(bounds.xy, bounds.zw, share), 0.0, 1.0);
}
