// Turns optical depth into light, inside a faint glass sphere.
//
// SPRITES and HAZE say where there is snow to read.

uniform sampler2D sprites;  // a texel to a pixel
uniform sampler2D haze;     // a texel to a cell

noperspective in vec4 texels;
noperspective in vec2 place;
flat in vec4 glaze;

out vec4 fragment;

void main() {
    float depth = 0.0;
#ifdef SPRITES
    depth += texture(sprites, texels.xy).r;
#endif
#ifdef HAZE
    depth += texture(haze, texels.zw).r;
#endif
    float clear = exp(-depth);
    float snow = 1.0 - clear;

    float radius_squared = dot(place, place);
    float inside = clamp((1.0 - radius_squared) * glaze.a, 0.0, 1.0);
    // Glass reflects most where it is seen at a graze, and more on the side of the lamp.
    float graze = min(radius_squared * radius_squared, 1.0);
    graze *= graze;
    float rim = graze * graze;
    rim *= rim;
    rim *= rim;
    float lamp = dot(place, vec2(-0.6, 0.8));
    float glass = 0.033 + 0.012 * lamp + 0.05 * graze + rim * (0.08 + lamp * (0.12 + 0.3 * lamp));
    // A level's worth of noise hides the rings that eight bits leave in so dark a gradient.
    glass += fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) / 200.0;

    // Thin snow takes the tint, and thick snow is nearly white.
    float white = 0.95 * snow * snow;
    fragment = vec4(glaze.rgb * (snow - white + glass * inside * clear) + white, snow);
}
