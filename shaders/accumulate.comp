#version 430 core
// Rasterises small particles with atomics, one particle a thread, after Schütz, Kerbl and Wimmer.
// Those that are large enough to show a shape are listed, and drawn as sprites afterwards.
//
// SOLID particles take two passes: one to find each pixel's depth, and the SECOND_PASS to find
// whose depth it is.
#include "particle.glsl"
#include "sums.glsl"

layout(local_size_x = GROUP) in;

// Two indirect draw commands, for points and for quads, of five numbers each.
layout(std430, binding = 0) buffer Commands { uint commands[10]; };
layout(std430, binding = 1) writeonly buffer Listed { uint listed[]; };

uniform ivec2 strata;       // the first, and the one to stop at
uniform vec2 middle;        // of the viewport, in the image's pixels
uniform ivec2 extent;       // of the image that is in use
uniform float fewest_taps;  // that the frame can afford for every particle
uniform sampler2D depths;   // of whatever they may be OCCLUDED by

void add(ivec2 pixel, float depth, Emission emission, float dither) {
#ifdef OCCLUDED
    if (depth > texelFetch(depths, pixel, 0).r) return;
#endif
    // Rounding at random keeps the mean of amounts that are under a unit.
    vec4 amounts = vec4(emission) * ONE;
    uvec4 units = uvec4(amounts * min(1.0, 4e9 / amounts.a) + dither);
    for (int channel = 0; channel < CHANNELS; channel++) {
        uint more = units[channel];
        if (more > 0u && imageAtomicAdd(sums, ivec3(pixel, channel), more) > ~more) {
            imageAtomicAdd(sums, ivec3(pixel, CHANNELS + channel), 1u);
        }
    }
}

void keep_nearest(ivec2 pixel, float depth, int index) {
    uint nearness = uint((1.0 - depth) * DEPTH_STEPS + 0.5);
    uint nearest = imageLoad(sums, ivec3(pixel, NEARNESS)).r;  // most lose, and need no atomic
#ifdef SECOND_PASS
    if (nearness >= nearest) imageAtomicMax(sums, ivec3(pixel, WINNER), uint(index) + 1u);
#else
    if (nearness > nearest) imageAtomicMax(sums, ivec3(pixel, NEARNESS), nearness);
#endif
}

// Every pixel that the particle's sprite would shade.
void cover(Particle it, vec2 centre, int index, float dither) {
    ivec2 low = max(ivec2(ceil(centre - it.reach - 0.5)), 0);
    ivec2 high = min(ivec2(floor(centre + it.reach - 0.5)), extent - 1);
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            vec2 offset = (vec2(x, y) + 0.5 - centre) / it.reach;
            float square = dot(offset, offset);
            if (square > 1.0) continue;
#ifdef SOLID
            if (!is_hole(vec2(x, y), it.fade)) keep_nearest(ivec2(x, y), it.depth, index);
#else
            add(ivec2(x, y), it.depth, it.emission * share_at(square), dither);
#endif
        }
    }
}

// Importance sampling of the same footprint, for a particle too faint to be seen by itself.
void scatter(Particle it, vec2 centre, Emission whole, int taps, uint bits) {
    float reach = sqrt(it.reach * it.reach - (POWER + 2.0) / 6.0);  // less a pixel's own spread
    float outward = share_of(scrambled(bits + 1u)), turns = share_of(scrambled(bits + 2u));
    for (int tap = 0; tap < taps; tap++) {
        float radius = reach * sqrt(1.0 - pow((tap + outward) / taps, 1.0 / (POWER + 1.0)));
        float angle = 2.0 * PI * fract(turns + 0.618034 * tap);
        ivec2 pixel = ivec2(floor(centre + radius * vec2(cos(angle), sin(angle))));
        if (pixel == clamp(pixel, ivec2(0), extent - 1)) {
            add(pixel, it.depth, whole / taps, share_of(bits));
        }
    }
}

void main() {
    int stratum = strata.x + int(gl_GlobalInvocationID.x);
    if (stratum >= strata.y) return;
    int index = index_in(stratum);
    Particle it = project(index);
    vec2 centre = middle + it.place;
    vec2 outside = abs(centre - 0.5 * vec2(extent)) - 0.5 * vec2(extent);
    if (!it.shows || max(outside.x, outside.y) > sqrt(8.0 * it.variance)) return;

    float area = PI * it.reach * it.reach;
    Emission whole = it.emission * area / (POWER + 1.0);
#ifdef SOLID
    float taps = area;
#else
    float taps = ceil(max(fewest_taps, vec4(whole).a / BRIGHTEST_TAP));
#endif
    if (it.diameter >= lens.smallest_shape || min(taps, area) > MOST_TAPS) {
#ifndef SECOND_PASS
        listed[atomicAdd(commands[0], 1u)] = uint(index);
        atomicAdd(commands[5], 6u);
#endif
    } else if (taps >= area) {
        cover(it, centre, index, share_of(scrambled(it.number)));
    } else {
        scatter(it, centre, whole, int(taps), scrambled(it.number));
    }
}
