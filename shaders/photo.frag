uniform sampler2D pixels;  // premultiplied, top row first
uniform float opacity;

noperspective in vec2 share;

out vec4 fragment;

void main() {
    fragment = texture(pixels, vec2(share.x, 1.0 - share.y)) * opacity;
}
