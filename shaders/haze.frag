// Blurs four depth bands of cells, each by its own amount, and adds them up.
//
// REACH is how many cells the blur takes in to each side.

uniform sampler2D bands;         // the square root of depth over `densest`, a band to a channel
uniform float densest;
uniform vec4 shares[REACH + 1];  // of each band, that goes to a cell so far off along one axis

out float depth;

void main() {
    ivec2 last = textureSize(bands, 0) - 1;
    vec4 total = vec4(0.0);
    for (int row = -REACH; row <= REACH; row++) {
        vec4 line = vec4(0.0);
        for (int column = -REACH; column <= REACH; column++) {
            ivec2 place = clamp(ivec2(gl_FragCoord.xy) + ivec2(column, row), ivec2(0), last);
            vec4 root = texelFetch(bands, place, 0);
            line += root * root * shares[abs(column)];
        }
        total += line * shares[abs(row)];
    }
    depth = dot(total, vec4(densest));
}
