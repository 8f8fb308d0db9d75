// Blurs four depth bands of cells, each by its own amount, and adds them up.

uniform sampler2D bands;  // the square root of optical depth over DENSEST, a band to a channel
uniform vec4 leak;        // the share of a cell that each of its four neighbours gets

out float depth;

vec4 cell(ivec2 offset) {
    ivec2 place = clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(bands, 0) - 1);
    vec4 root = texelFetch(bands, place, 0);
    return root * root;
}

void main() {
    vec4 around = cell(ivec2(-1, 0)) + cell(ivec2(1, 0)) + cell(ivec2(0, -1)) + cell(ivec2(0, 1));
    depth = DENSEST * (dot(cell(ivec2(0, 0)), 1.0 - 4.0 * leak) + dot(around, leak));
}
