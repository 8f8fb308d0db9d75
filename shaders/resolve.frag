// Lays on the target the emission that particles have added up, which may be of ONE_HUE.
#include "light.glsl"

uniform sampler2D colours;
uniform vec2 used;  // the share of the texture's width and height that the rectangle shows
uniform vec3 hue;

noperspective in vec2 share;

out vec4 fragment;

void main() {
    vec4 sums = textureLod(colours, share * used, 0.0);  // quicker in software than texelFetch
#ifdef ONE_HUE
    sums = vec4(hue, 1.0) * sums.r;
#endif
    if (sums.a <= 0.0) discard;
    fragment = light_of(sums);
}
