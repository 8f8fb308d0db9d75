// Fetches one particle, places it, and works out how its depth dims and blurs it. The rules are
// explained in optics.py, and `project` in projection.py follows them on the processor.
//
// OWN_...: each particle has its own, in a column. A column holds a plane for each of its axes.
#include "emission.glsl"
#include "ramp.glsl"

uniform samplerBuffer positions, sizes, opacities, values, paints, numbers;
uniform int plane;         // particles in each plane of this chunk
uniform int first_number;  // of the chunk's first particle, in the whole cloud
uniform int stride;        // one particle is drawn from each run of this many

uniform vec3 coarse_centre;  // the middle of the view, in two parts for the sake of precision
uniform vec3 fine_centre;
uniform vec2 value_line;     // the value at the ramp's start, and the ramp's share for a unit
uniform float shared_size;
uniform float shared_opacity;
uniform vec4 shared_colour;

struct Particle {
    bool shows;
    uint number;
    vec3 position;
    vec2 place;         // pixels from the middle of the viewport
    float depth;        // as the depth buffer has it
    float bulge;        // the depth buffer's change for a pixel's width toward the eye
    float diameter;     // pixels
    float sigma;        // of its blur, in pixels
    float variance;     // of the particle, the blur and a pixel together
    float reach;        // pixels from its middle to the last that it touches
    float fade;         // from 1 down to 0 as the eye comes up to it
    Emission emission;  // at its middle; for a solid one, its premultiplied colour
};

// The 32-bit finaliser of MurmurHash3.
uint scrambled(uint bits) {
    bits = (bits ^ (bits >> 16u)) * 0x85EBCA6Bu;
    bits = (bits ^ (bits >> 13u)) * 0xC2B2AE35u;
    return bits ^ (bits >> 16u);
}

float share_of(uint bits) {
    return float(bits >> 8u) / 16777216.0;
}

// Stratified sampling, which cannot fall in step with the order of the data.
int index_in(int stratum) {
    float jitter = share_of(scrambled(uint(first_number + stratum)));
    return stratum * stride + min(int(jitter * float(stride)), stride - 1);
}

float fetch(samplerBuffer column, int axis, int index) {
    return texelFetch(column, axis * plane + index).r;
}

// By its bits, since a compiler may assume that no number is NaN.
bool is_finite(float number) {
    return (floatBitsToUint(number) & 0x7F800000u) != 0x7F800000u;
}

vec4 optical_depth_of(vec4 opacity) {
    vec4 cube = opacity * opacity * opacity;
    return opacity * (1.0 + SQUARE_TERM * opacity + SEVENTH_TERM * cube * cube);
}

Particle project(int index) {
    Particle it;
    it.position = vec3(fetch(positions, 0, index), fetch(positions, 1, index), 0.0);
    it.number = uint(first_number + index) & 0xFFFFFFu;
    float size = shared_size, opacity = shared_opacity, value = 0.0;
    vec4 paint = shared_colour;
#ifdef OWN_Z
    it.position.z = fetch(positions, 2, index);
#endif
#ifdef OWN_NUMBERS
    it.number = uint(fetch(numbers, 0, index));
#endif
#ifdef OWN_SIZE
    size = fetch(sizes, 0, index);
#endif
#ifdef OWN_OPACITY
    opacity = fetch(opacities, 0, index);
#endif
#if defined(OWN_VALUES)
    value = fetch(values, 0, index);
    paint = along_ramp((value - value_line.x) * value_line.y);
#elif defined(OWN_COLOUR)
    paint = vec4(fetch(paints, 0, index), fetch(paints, 1, index), fetch(paints, 2, index), 1.0);
#ifdef OWN_ALPHA
    paint.a = fetch(paints, 3, index);
#endif
#endif

    vec3 offset = it.position - coarse_centre - fine_centre;
    float toward = dot(vec3(lens.toward_x, lens.toward_y, lens.toward_z), offset);  // radii
    float closeness = 1.0 - lens.perspective * toward;
    float magnified = 1.0 / closeness;
    float vanishing = clamp(size * lens.pixels * lens.fade_a_pixel, EARLIEST_FADE, lens.latest_fade);
    it.fade = smoothstep(1.0, 1.0 + FADING, closeness / vanishing);
    it.diameter = size * lens.pixels * magnified;
    it.place = magnified * vec2(
        dot(vec3(lens.right_x, lens.right_y, lens.right_z), offset),
        dot(vec3(lens.up_x, lens.up_y, lens.up_z), offset)
    );
    float parallax = toward * magnified;
    it.depth = lens.depth_a_radius < 0.0
        ? lens.depth_at_plane + lens.depth_a_radius * parallax
        : 0.5 - 0.5 * parallax / (1.0 + abs(parallax));
    it.depth = clamp(it.depth, 0.0, FURTHEST);
    it.bulge = lens.depth_a_radius * lens.radii_a_pixel * magnified;

    float nearness = clamp(0.5 + 0.5 * toward, 0.0, 1.0), blurred_at = toward;
    if (lens.levels > 0.0) {
        nearness = min(floor(nearness * lens.levels), lens.levels - 1.0) / lens.levels;
        blurred_at = 2.0 * nearness - 1.0;
    }
    it.sigma = min(lens.blur * abs(blurred_at - lens.focus) * magnified, lens.widest_blur);
    float square = it.diameter * it.diameter;
    it.variance = lens.spread * square + it.sigma * it.sigma + PIXEL_VARIANCE;
    float mass = lens.density * square * it.fade * it.fade * (lens.dimmest + lens.dimming * nearness);

    float alpha = clamp(paint.a * opacity, 0.0, 1.0);
    float in_slab = dot(vec3(lens.slab_x, lens.slab_y, lens.slab_z), offset);
    it.shows = is_finite(it.place.x + it.place.y + toward + size + opacity + value + dot(paint, vec4(1.0)))
        && size > 0.0 && alpha > 0.0 && mass > 0.0 && mass < HEAVIEST
        && in_slab >= lens.slab_low && in_slab <= lens.slab_high;

    paint = vec4(clamp(paint.rgb, 0.0, 1.0), 1.0);
#if defined(SOLID)
    it.reach = max(0.5 * it.diameter, SMALLEST_SOLID);
    paint *= alpha;
#else
    it.reach = sqrt(2.0 * (POWER + 2.0) * it.variance);
#ifdef GLOW
    paint = optical_depth_of(paint * alpha);
#else
    paint *= optical_depth_of(vec4(alpha));
#endif
    paint *= mass * (POWER + 1.0) / (PI * it.reach * it.reach);
#endif
#ifdef ONE_HUE
    it.emission = paint.a;
#else
    it.emission = paint;
#endif
    return it;
}
