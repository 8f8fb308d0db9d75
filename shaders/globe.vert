// A polygon around the globe, which has a fifth fewer pixels to shade than a square. All that they
// need arrives as varyings, because a software renderer fetches each uniform again for every
// pixel: that was two fifths of this pass's time.
//
// SIDES is a multiple of four, so that the polygon stays inside that square.

uniform vec4 bounds;       // of the sprites' texture: left, bottom, right, top, in clip space
uniform vec4 glass_bounds; // the same, in radii of the glass
uniform vec4 haze_bounds;  // the same, as shares of the haze's texture
uniform float radius;      // that snow can reach, in radii of the glass
uniform float pixel;       // in radii of the glass
uniform vec3 tint;

noperspective out vec4 texels;  // in the sprites' texture, then in the haze's
noperspective out vec2 place;
flat out vec4 glaze;            // the tint, and the steepness of the glass's edge

const float HALF_SIDE = 3.14159265 / float(SIDES);  // radians

void main() {
    // A triangle strip that zigzags from the top down.
    float angle = HALF_SIDE * float(gl_VertexID | 1) * float(2 * (gl_VertexID & 1) - 1);
    place = vec2(sin(angle), cos(angle)) * radius / cos(HALF_SIDE);

    vec2 share = (place - glass_bounds.xy) / (glass_bounds.zw - glass_bounds.xy);
    texels = vec4(share, mix(haze_bounds.xy, haze_bounds.zw, share));
    glaze = vec4(tint, 0.5 / pixel);
    gl_Position = vec4(mix(bounds.xy, bounds.zw, share), 0.0, 1.0);
}
