// Lays solid particles on the target with eye-dome lighting: a pixel is darkened by how steeply
// its neighbours rise toward the eye. `light_eye_dome` in splatting.py is the same on the processor.
#include "optics"

uniform sampler2D colours;
uniform sampler2D depths;
uniform ivec2 corner;  // of the textures, in the target's pixels
uniform ivec2 last;    // the furthest texel in use

out vec4 fragment;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy) - corner;
    float depth = texelFetch(depths, texel, 0).r;
    float steepness = lens.relief / max(lens.nearest_magnified + lens.magnifying * depth, 1e-3);
    float obscurance = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            ivec2 other = texel + int(lens.relief_step) * ivec2(x, y);
            float rise = depth - texelFetch(depths, clamp(other, ivec2(0), last), 0).r;
            bool is_inside = other == clamp(other, ivec2(0), last);
            obscurance += is_inside ? clamp(rise * steepness, 0.0, STEEPEST) : 0.0;
        }
    }
    fragment = texelFetch(colours, texel, 0);
    fragment.rgb *= DARKEST + (1.0 - DARKEST) / (1.0 + OBSCURING * obscurance);
    gl_FragDepth = depth;
}
