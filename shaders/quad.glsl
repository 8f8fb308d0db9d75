// The vertex stage of every shape: one instanced quad, fitted around a tapered, rounded box.

uniform mat4 world_to_clip;
uniform float pixel;  // world units
uniform float point;  // pixels
uniform vec3 in_view; // the middle of the view, and the pixels from there to a corner

// All lengths are in pixels from here on, so that an edge is one pixel wide at any zoom.
noperspective out vec2 local;  // along and across the shape, from its middle
flat out vec4 body;   // half length, radius at the middle, taper, roundness
flat out vec3 finish; // edge width, half the outline's width, gloss
flat out vec4 paint;
flat out vec2 light;  // toward the lamp, in the shape's own axes

const vec2 LAMP = vec2(-0.6, 0.8);

// style: roundness (negative for cut ends), softness, gloss, outline.
void emit_corner(vec2 start, vec2 end, vec2 radii, vec4 colour, vec4 style) {
    vec2 axis = (end - start) / pixel;  // the square of a length in the world may not fit a float
    float span = length(axis);
    vec2 along = span > 0.0 ? axis / span : vec2(1.0, 0.0);
    vec2 across = vec2(-along.y, along.x);
    float half_length = 0.5 * span;

    // A shape thinner than a pixel is drawn a pixel wide and fainter, so that it does not flicker.
    radii /= pixel;
    float thinness = min(1.0, 2.0 * max(radii.x, radii.y));
    radii = max(radii, 0.5);

    bool cut = style.x < 0.0;
    float roundness = max(style.x, 0.0);
    float edge = max(1.0, 2.0 * style.y / pixel);
    float stroke = 0.5 * style.w * point;
    float margin = 0.5 * edge + stroke;
    float widest = max(radii.x, radii.y);

    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    local = corner * vec2(half_length + (cut ? 0.0 : widest * roundness + margin), widest + margin);
    // It is cut off outside the view, or rounding at a far end would swallow its width.
    vec2 middle = 0.5 * (start + end);
    float abreast = dot(in_view.xy - middle, along) / pixel;
    local.x = clamp(local.x, abreast - in_view.z, abreast + in_view.z);
    body = vec4(
        cut ? 1e9 : half_length,
        0.5 * (radii.x + radii.y),
        0.5 * (radii.y - radii.x) / max(half_length, 1e-3),
        roundness
    );
    finish = vec3(edge, stroke, style.z);
    paint = vec4(colour.rgb, min(colour.a, 1.0) * thinness);
    light = vec2(dot(LAMP, along), dot(LAMP, across));

    vec2 world = (middle + along * local.x * pixel) + across * local.y * pixel;
    gl_Position = world_to_clip * vec4(world, 0.0, 1.0);
}
