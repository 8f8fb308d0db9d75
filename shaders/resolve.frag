// Lays on the target the emission that particles have added up, which may be of ONE_HUE.
#include "light.glsl"

uniform sampler2D colours;
uniform ivec2 corner;  // of the texture, in the target's pixels
uniform vec3 hue;

out vec4 fragment;

void main() {
    vec4 sums = texelFetch(colours, ivec2(gl_FragCoord.xy) - corner, 0);
#ifdef ONE_HUE
    sums = vec4(hue, 1.0) * sums.r;
#endif
    fragment = light_of(sums);
}
