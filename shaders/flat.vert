uniform mat4 world_to_clip;

in vec2 position;
in vec4 colour;

noperspective out vec4 paint;  // premultiplied

void main() {
    paint = vec4(colour.rgb, 1.0) * min(colour.a, 1.0);
    gl_Position = world_to_clip * vec4(position, 0.0, 1.0);
}
