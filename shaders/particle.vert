// One particle as a point sprite. Each variant draws only the particles of its own kind.
//
// QUAD: those too large for a point sprite, with six vertices each.
// LISTED: only those that accumulate.comp has left over.
#include "particle.glsl"

uniform vec2 to_clip;        // from pixels about the middle of the viewport
uniform float widest_point;  // the variance above which a particle is a QUAD
uniform usamplerBuffer listed;

flat out Emission emission;
#if defined(CRYSTAL)
flat out vec4 frame;    // the turn, scaled to the flake's radius; 1 / spread²; the rim's steepness
flat out vec4 anatomy;  // the inner branch's root; where each branch ends; the plate's radius
flat out vec2 shares;   // of the emission, for the soft disc and for a sharp arm
#elif defined(SOLID)
flat out vec4 ball;  // the sprite's reach over the radius; how round it is; the fade; its bulge
#endif
#ifdef QUAD
out vec2 sprite;
#endif

#ifdef CRYSTAL
// Multiples of an irrational number spread evenly over 0 to 1, however few the flakes.
#define trait(multiplier) share_of(number * multiplier)

// `drift` is how far the flake has travelled, in radii, which turns it. Lengths are in pixels.
void grow_crystal(uint number, float radius, float sigma, float reach, float drift) {
    float angle = 2.0 * PI * trait(0xC13FA9A9u) + drift * (6.0 * trait(0x91E10DA5u) - 3.0);
    // A blurred line is wider and fainter, with the same area under it.
    float spread = 0.03 + sqrt(0.9 + 7.0 * sigma * sigma) / radius;
    float sharpness = 1.0 - smoothstep(0.11, 0.58, spread);
    float enlarged = reach / radius;
    shares = vec2(1.0 - 0.9 * sharpness, 0.131 * enlarged * enlarged * sharpness / spread);
    frame = vec4(vec2(cos(angle), sin(angle)) * enlarged, 1.0 / (spread * spread), 1.0 + 7.0 * sharpness);
    float root = mix(0.26, 0.47, trait(0xD1B54A33u));
    anatomy = vec4(
        root,
        0.5 * 0.68 + mix(0.1, 0.27, trait(0xABC98389u)),  // along its direction, from the centre
        0.5 * root + mix(0.12, 0.8 * root, trait(0x8CB92BA7u)),
        0.4 * pow(trait(0xDB4F0B91u), 2.0)
    );
}
#endif

void main() {
#ifdef QUAD
    int turn = gl_VertexID / 6, corner = gl_VertexID % 6;
    corner -= corner > 2 ? 2 : 0;  // 0, 1, 2 and then 1, 2, 3
#else
    int turn = gl_VertexID;
#endif
#ifdef LISTED
    Particle it = project(int(texelFetch(listed, turn).r));
#else
    Particle it = project(index_in(turn));
#endif
    emission = it.emission;
    float reach = it.reach;

#if defined(SOLID)
    reach += 0.5;
    float roundness = clamp((it.reach - LARGEST_FLAT) / ROUNDING, 0.0, 1.0);
    ball = vec4(reach / it.reach, roundness, it.fade, it.bulge * it.reach);
#elif defined(CRYSTAL)
    float radii = length(vec3(lens.toward_x, lens.toward_y, lens.toward_z));
    float drift = lens.levels > 0.0 ? 0.0 : dot(it.position, vec3(radii));
    grow_crystal(it.number, 0.5 * it.diameter, it.sigma, reach, drift);
#endif

#ifdef QUAD
    bool is_own_kind = it.variance > widest_point;
    sprite = vec2(corner & 1, corner >> 1);
    it.place += (2.0 * sprite - 1.0) * vec2(1.0, -1.0) * reach;
#else
    bool is_own_kind = it.variance <= widest_point;
    gl_PointSize = 2.0 * reach;
#if defined(CRYSTAL)
    is_own_kind = is_own_kind && it.diameter >= SMALLEST_CRYSTAL;
#elif defined(FLAKE)
    is_own_kind = is_own_kind && it.diameter < SMALLEST_CRYSTAL;
#endif
#endif
    gl_Position = vec4(it.place * to_clip, 2.0 * it.depth - 1.0, 1.0);
    if (!(it.shows && is_own_kind && it.variance > lens.narrowest)) {
        // In the guard band's corner, and not outside: one clipped point slows a software batch.
        gl_Position = vec4(-0.9999, -0.9999, 0.0, 1.0);
        gl_PointSize = 1.0;
    }
}
