uniform mat4 world_to_clip;

in vec2 position;

void main() {
    gl_Position = world_to_clip * vec4(position, 0.0, 1.0);
}
