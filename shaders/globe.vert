// A rectangle around the globe. All that its pixels need arrives as varyings, because a software
// renderer fetches each uniform again for every pixel: that was two fifths of this pass's time.

uniform vec4 bounds;       // left, bottom, right, top, in clip space
uniform vec4 glass_bounds; // the same, in radii of the glass
uniform vec4 haze_bounds;  // the same, as shares of the haze's texture
uniform float pixel;       // in radii of the glass
uniform vec3 tint;

noperspective out vec4 texels;  // in the sprites' texture, then in the haze's
noperspective out vec2 place;
flat out vec4 glaze;            // the tint, and the steepness of the glass's edge

void main() {
    vec2 share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    texels = vec4(share, mix(haze_bounds.xy, haze_bounds.zw, share));
    place = mix(glass_bounds.xy, glass_bounds.zw, share);
    glaze = vec4(tint, 0.5 / pixel);
    gl_Position = vec4(mix(bounds.xy, bounds.zw, share), 0.0, 1.0);
}
