// Turns optical depth into light, inside a faint glass sphere.
//
// SPRITES and HAZE say where there is snow to read.

uniform sampler2D sprites;  // a texel to a pixel
uniform vec2 sprite_origin; // the window pixel at its corner
uniform sampler2D haze;     // a texel to a cell
uniform vec4 haze_pixels;   // the window pixel at its corner, and one over its extent in pixels
uniform vec4 region;  // left, bottom, right, top of the rectangle, in radii of the glass
uniform float pixel;  // in radii of the glass
uniform vec3 tint;

in vec2 share;

out vec4 fragment;

void main() {
    float depth = 0.0;
#ifdef SPRITES
    depth += texelFetch(sprites, ivec2(gl_FragCoord.xy - sprite_origin), 0).r;
#endif
#ifdef HAZE
    depth += textureLod(haze, (gl_FragCoord.xy - haze_pixels.xy) * haze_pixels.zw, 0.0).r;
#endif
    float snow = 1.0 - exp2(-1.442695 * depth);

    vec2 place = mix(region.xy, region.zw, share);
    float radius_squared = dot(place, place);
    float inside = clamp(0.5 * (1.0 - radius_squared) / pixel, 0.0, 1.0);
    // Glass reflects most where it is seen at a graze, and more on the side of the lamp.
    float graze = min(radius_squared * radius_squared, 1.0);
    graze *= graze;
    float rim = graze * graze;
    rim *= rim;
    rim *= rim;
    float lamp = dot(place, vec2(-0.6, 0.8));
    float glass = 0.035 + 0.012 * lamp + 0.05 * graze + rim * (0.07 + lamp * (0.1 + 0.24 * lamp));
    // Half a level of noise hides the rings that eight bits leave in so dark a gradient.
    glass += (fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5) / 200.0;

    // Thin snow takes the tint, and thick snow is nearly white.
    vec3 colour = mix(tint, vec3(1.0), 0.95 * snow);
    fragment = vec4(colour * snow + tint * glass * inside * (1.0 - snow), snow);
}
