// Places one flake and works out how its depth dims and blurs it. Flakes add optical depth to a
// float target, so their order does not matter. viewer/snow/haze.py follows the same rules.
//
// CRYSTAL: the flake is large enough to show arms. QUAD: it is too large for a point sprite.

uniform vec4 placement;  // globe radii to clip space: scale, then offset
uniform float size;      // pixels across a sharp flake of average size
uniform float texel;     // globe radii to a pixel
uniform float mass;      // optical depth, summed over its pixels, of such a flake at full opacity
uniform float focus;
uniform float blur;
uniform float classic;   // 1 steps through the twenty depth levels, and fades nothing
uniform float fades;

layout(location = 0) in float x;
layout(location = 1) in float y;
layout(location = 2) in float z;

#ifdef CRYSTAL
uniform float turn;
flat out vec4 frame;    // the turn, scaled to the flake's radius; 1 / spread²; the rim's steepness
flat out vec4 anatomy;  // the inner branch's root; where each branch ends; the plate's radius
#endif
flat out vec2 glow;     // optical depth at the middle of the blurred flake, and on a sharp arm

#ifdef QUAD
uniform vec2 pixel;  // in clip space
uniform int first_flake;
out vec2 sprite;
#define FLAKE (first_flake + gl_InstanceID)
#else
#define FLAKE gl_VertexID
#endif

const float LEVELS = 20.0;

#ifdef CRYSTAL
const float POWER = 2.0;
#else
const float POWER = 1.0;  // a dot is too small to show a soft skirt, a quarter of its pixels
#endif

// Multiples of an irrational number spread evenly over 0 to 1, however few the flakes.
float trait(uint multiplier) {
    return float((uint(FLAKE) * multiplier) >> 8u) / 16777216.0;
}

void main() {
    float level = LEVELS * (1.0 - abs(z - focus) / (1.0 + abs(focus)));
    level = mix(level, min(floor(level), LEVELS - 1.0), classic);
    float defocus = clamp(1.0 - level / LEVELS, 0.0, 1.0);

    float nearness = mix(0.5 + 0.5 * z, level / LEVELS, classic);
    float opacity = 0.2 + 0.8 * nearness * mix(nearness * nearness, 1.0, classic);
    float radius_squared = x * x + y * y + z * z;
    // Large flakes fade sooner, so that no arm pokes through the glass.
    float steepness = min(12.0, 0.3 / (size * texel));
    float fade = min(radius_squared * 16.0 - 0.16, (1.0 - radius_squared) * steepness);
    opacity *= mix(1.0, clamp(fade, 0.0, 1.0), fades);

    float stature = trait(0x9E3779B1u);
    float scale = (0.72 + 1.4 * stature * stature * stature * stature) * (1.0 + 0.25 * z);
    float diameter = size * mix(scale, 1.0, classic);
    float sigma = 0.25 * blur * size * defocus * mix(defocus, 1.0, classic);

    // The blurred flake is (1 - r²/reach²)^POWER, which has the variance of the flake, the blur and
    // a pixel together, and is exactly zero at the sprite's rim.
    float variance = (0.3 * diameter * diameter + 1.0) / 8.0 + sigma * sigma;
    float reach_squared = 2.0 * (POWER + 2.0) * variance;
    float reach = sqrt(reach_squared);
    float share = diameter / size;
    glow = vec2(mass * share * share * (POWER + 1.0) / (3.14159265 * reach_squared), 0.0) * opacity;

#ifdef CRYSTAL
    float radius = 0.5 * diameter;
    float angle = 6.2831853 * trait(0xC13FA9A9u) + turn * (2.0 * trait(0x91E10DA5u) - 1.0);
    // A blurred line is wider and fainter, with the same area under it.
    float spread = 0.03 + sqrt(0.9 + 7.0 * sigma * sigma) / radius;
    float sharpness = 1.0 - smoothstep(0.11, 0.58, spread);
    glow.x *= 1.0 - 0.9 * sharpness;
    glow.y = 0.5 * opacity * mass / (size * size) * sharpness / spread;
    frame.xy = vec2(cos(angle), sin(angle)) * reach / radius;
    frame.zw = vec2(1.0 / (spread * spread), 1.0 + 7.0 * sharpness);
    float root = mix(0.26, 0.47, trait(0xD1B54A33u));
    anatomy = vec4(
        root,
        0.5 * 0.68 + mix(0.1, 0.27, trait(0xABC98389u)),  // along its direction, from the centre
        0.5 * root + mix(0.12, 0.8 * root, trait(0x8CB92BA7u)),
        0.4 * pow(trait(0xDB4F0B91u), 2.0)
    );
#endif

    gl_Position = vec4(vec2(x, y) * placement.xy + placement.zw, 0.0, 1.0);
#ifdef QUAD
    sprite = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position.xy += (2.0 * sprite - 1.0) * vec2(1.0, -1.0) * reach * pixel;
#else
    gl_PointSize = 2.0 * reach;
#endif
}
