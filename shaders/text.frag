uniform sampler2D coverage;  // top row first
uniform vec4 colour;

noperspective in vec2 share;

out vec4 fragment;

void main() {
    float share_covered = texture(coverage, vec2(share.x, 1.0 - share.y)).r;
    fragment = vec4(colour.rgb, 1.0) * colour.a * share_covered;
}
