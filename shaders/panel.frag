uniform sampler2D atlas;

in vec2 atlas_position;
in vec4 paint;

out vec4 fragment;

void main() {
    vec4 colour = paint * texture(atlas, atlas_position);
    fragment = vec4(colour.rgb, 1.0) * colour.a;
}
