uniform vec4 colour;

out vec4 fragment;

void main() {
    fragment = vec4(colour.rgb, 1.0) * colour.a;
}
