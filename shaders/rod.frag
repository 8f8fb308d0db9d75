// The surface of a sphere swept along a line: its coverage, its normal and its depth.
//
// An opaque rod is drawn twice. Its INTERIOR hides what is behind. Its EDGE, where it covers part
// of a pixel, is blended on once all that it may lie over is there. A thin line is all edge, so
// its INTERIOR is where it covers about half of a pixel, and comes just before the edges.
#include "view.glsl"
#include "lighting.glsl"

in vec2 local;
flat in vec4 body;
flat in vec4 slant;
flat in vec4 finish;
flat in vec4 paint;
flat in vec2 along;
flat in float hiding;

out vec4 fragment;

// The share of the way along at which a sphere is, and the radius that it has there.
vec2 sphere_at(float distance_along) {
    float share = clamp(distance_along / body.x, 0.0, 1.0);
    return vec2(share, mix(body.y, body.z, share));
}

void main() {
    float tapering = (abs(local.y) + 1e-3) * slant.w;
    vec2 outer = sphere_at(local.x + tapering);  // the one that reaches furthest on screen
    float signed_distance = length(local - vec2(outer.x * body.x, 0.0)) - outer.y;
    if (body.w < 1.0) {  // squared ends, or cut ones
        float corner = outer.y * max(body.w, 0.0);
        float past = body.w < 0.0 ? -1e9 : abs(local.x - 0.5 * body.x) - 0.5 * body.x;
        vec2 beyond = vec2(past, abs(local.y) - outer.y + corner);
        signed_distance = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - corner;
    }
    float to_paint = finish.y > 0.0 ? abs(signed_distance) - finish.y : signed_distance;
    float opacity = paint.a * smoothstep(0.0, 1.0, 0.5 - to_paint / finish.x);
#if defined(INTERIOR)
    if (opacity < hiding) discard;
#elif defined(EDGE)
    if (opacity >= hiding) discard;
#endif

    float height = sqrt(max(outer.y * outer.y - local.y * local.y, 0.0));
    vec2 front = sphere_at(local.x + height * slant.z + tapering * (1.0 - abs(slant.z)));
    vec2 aside = (local - vec2(front.x * body.x, 0.0)) / front.y;
    aside /= max(length(aside), 1.0);
    vec3 normal = vec3(
        along * aside.x + vec2(-along.y, along.x) * aside.y, sqrt(max(1.0 - dot(aside, aside), 0.0))
    );

    float parallax = mix(slant.x, slant.y, front.x);
    float magnified = 1.0 + convergence * parallax;
    gl_FragDepth = clamp(depth_of(parallax + (normal.z * front.y + finish.w) * magnified), 0.0, 1.0);
    fragment = vec4(lit(paint.rgb, normal, finish.z), 1.0) * opacity;
}
