// From emission to a premultiplied colour, by the Beer-Lambert law.
// Emission is optical depth for red, green and blue, and then in all.

vec4 light_of(vec4 emission) {
#ifdef SOFT
    // The mean colour, covering what is behind.
    return emission * ((1.0 - exp(-emission.a)) / (emission.a + 1e-20));
#else
    vec3 light = 1.0 - exp(-emission.rgb);
    return vec4(light, max(light.r, max(light.g, light.b)));
#endif
}
