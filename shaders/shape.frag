// A tapered, rounded box, shaded by the signed distance to its edge.
// MATTE: no shape in the layer has gloss, which spares a software renderer half of its work.

noperspective in vec2 local;
flat in vec4 body;
flat in vec3 finish;
flat in vec4 paint;
flat in vec2 light;

out vec4 fragment;

void main() {
    float radius = body.y + body.z * clamp(local.x, -body.x, body.x);
    float corner = radius * body.w;
    vec2 beyond = abs(local) - vec2(body.x, radius - corner);
    vec2 outside = max(beyond, 0.0);
    float signed_distance = length(outside) + min(max(beyond.x, beyond.y), 0.0) - corner;
    float to_paint = finish.y > 0.0 ? abs(signed_distance) - finish.y : signed_distance;
    float opacity = paint.a * smoothstep(0.0, 1.0, 0.5 - to_paint / finish.x);

#ifdef MATTE
    vec3 colour = paint.rgb;
#else
    // Light it as if its cross-section were round: flat on top, and steep at the edge.
    vec2 slope = vec2(sign(local.x) * outside.x, local.y) / radius;
    vec2 off_highlight = slope - 0.45 * light;
    float highlight = max(0.0, 1.0 - 2.5 * dot(off_highlight, off_highlight));
    float shading = 0.2 * dot(slope, light) - 0.25 * min(dot(slope, slope), 1.0);
    vec3 colour = paint.rgb + finish.z * (paint.rgb * shading + 0.16 * highlight * highlight);
#endif

    fragment = vec4(colour, 1.0) * opacity;
}
