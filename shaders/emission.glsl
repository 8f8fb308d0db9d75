// What every stage that handles a particle agrees on.
//
// SOFT, GLOW, SOLID or FLAKE is the look. CRYSTAL: a flake is large enough to show arms.
// ONE_HUE: all have one colour, so that a single channel of optical depth does for four.
#include "optics"

#ifdef ONE_HUE
#define Emission float
#else
#define Emission vec4
#endif

// A blurred particle is (1 - r²/reach²)^POWER, which is exactly zero at the sprite's rim.
#if defined(CRYSTAL) || defined(GLOW)
const float POWER = 2.0;
#else
const float POWER = 1.0;
#endif

// `square` is r²/reach².
float share_at(float square) {
    float falloff = max(1.0 - square, 0.0);
    return POWER > 1.0 ? falloff * falloff : falloff;
}

// A solid particle fades through a pattern of holes, so that what it hid comes through evenly.
bool is_hole(vec2 pixel, float fade) {
    return fract(dot(floor(pixel), vec2(HOLES_ACROSS, HOLES_UP))) >= fade;
}
