#version 430 core
// Moves what accumulate.comp has made into the sprites' own target, and leaves zeros in its place.
#include "particle.glsl"
#include "sums.glsl"

out Emission fragment;

uint take(int layer) {
    ivec3 texel = ivec3(gl_FragCoord.xy, layer);
    uint word = imageLoad(sums, texel).r;
    if (word > 0u) imageStore(sums, texel, uvec4(0u));
    return word;
}

void main() {
#ifdef SOLID
    take(NEARNESS);
    uint winner = take(WINNER);
    if (winner == 0u) discard;
    Particle it = project(int(winner - 1u));
    fragment = it.emission;
    gl_FragDepth = it.depth;
#else
    vec4 units = vec4(0.0);
    for (int channel = 0; channel < CHANNELS; channel++) {
        units[channel] = float(take(channel)) + 4294967296.0 * float(take(CHANNELS + channel));
    }
    fragment = Emission(units / ONE);
#endif
}
