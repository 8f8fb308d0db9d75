uniform vec2 display;  // points

in vec2 position;  // points, from the top left
in vec2 texel;
in vec4 colour;

out vec2 atlas_position;
out vec4 paint;

void main() {
    atlas_position = texel;
    paint = colour;
    gl_Position = vec4((2.0 * position / display - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
