// A rod or a ball in 3D, as an impostor: one instanced quad, fitted round its outline on screen.
#include "view.glsl"

uniform float pixel;    // world units, on the plane
uniform float point;    // pixels
uniform float nearest;  // the closeness of the near clipping plane
uniform float thin_line;  // pixels: half the width under which a line may cover no pixel wholly
uniform bool thin_lines;  // whether this INTERIOR is of those, or of all the rest

in vec3 start;
in vec3 end;
in vec2 radii;
in vec4 colour;
in vec4 style;   // roundness (negative for cut ends), softness, gloss, outline
in float swell;  // points

// All lengths are in pixels.
out vec2 local;        // along and across the rod, from its start
flat out vec4 body;    // its length, the radius at each end, roundness
flat out vec4 slant;   // the parallax at each end; the sine of its tilt; the tangent of its taper
flat out vec4 finish;  // edge width, half the outline's width, gloss, lift toward the eye
flat out vec4 paint;
flat out vec2 along;
flat out float hiding;  // the share of a pixel from which it hides what is behind

const float LINE_LIFT = 3.0;  // so that a line which lies on a surface is not half buried in it

void main() {
    vec3 first = (to_view * vec4(start, 1.0)).xyz, last = (to_view * vec4(end, 1.0)).xyz;
    vec2 closeness = vec2(closeness_of(first), closeness_of(last));
    bool is_skipped = max(closeness.x, closeness.y) <= nearest;
    bool is_thin = swell > 0.0 && swell * point < thin_line;
    hiding = is_thin ? 0.45 : 0.998;
#ifdef INTERIOR
    is_skipped = is_skipped || is_thin != thin_lines;
#endif

    // The share of the way along at which each end is, once cut off where it passes the eye.
    float crossing = (nearest - closeness.x) / (closeness.y - closeness.x);
    vec2 shares = vec2(closeness.x < nearest ? crossing : 0.0, closeness.y < nearest ? crossing : 1.0);
    vec2 magnified = 1.0 / max(closeness, nearest);
    vec3 from = mix(first, last, shares.x) * magnified.x, to = mix(first, last, shares.y) * magnified.y;
    vec2 widths = mix(radii.xx, radii.yy, shares) * magnified / pixel + swell * point;

    // A rod thinner than a pixel is drawn a pixel wide and fainter, so that it does not flicker.
    float thinness = clamp(2.0 * max(widths.x, widths.y), 0.0, 1.0);
    widths = max(widths, 0.5);

    float span = max(length(to.xy - from.xy), 1e-3);
    along = span > 1e-3 ? (to.xy - from.xy) / span : vec2(1.0, 0.0);
    float rise = 2.0 * (to.z - from.z) / (magnified.x + magnified.y);
    float taper = (widths.y - widths.x) / span;
    body = vec4(span, widths, style.x);
    slant = vec4(
        from.z, to.z, rise / length(vec2(span, rise)), taper * inversesqrt(max(1.0 - taper * taper, 1e-12))
    );
    float edge = max(1.0, 2.0 * style.y * magnified.x / pixel), stroke = 0.5 * style.w * point;
    finish = vec4(edge, stroke, style.z, swell > 0.0 ? LINE_LIFT * point : 0.5);
    paint = vec4(colour.rgb, min(colour.a, 1.0) * thinness);

    float reach = max(widths.x, widths.y) + 0.5 * edge + stroke;
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    local = vec2(corner.x * span, 0.0) + (2.0 * corner - 1.0) * vec2(style.x < 0.0 ? 0.0 : reach, reach);
    // It is cut off outside the view, or rounding at a far end would swallow its width.
    float abreast = -dot(from.xy, along), in_view = length(1.0 / to_clip);
    local.x = clamp(local.x, abreast - in_view, abreast + in_view);
    vec2 place = (from.xy + along * local.x) + vec2(-along.y, along.x) * local.y;
    gl_Position = is_skipped ? vec4(2.0, 2.0, 2.0, 1.0) : vec4(place * to_clip, 0.0, 1.0);
}
