// A colour ramp of evenly spaced stops.

uniform vec4 ramp[RAMP_STOPS];
uniform int ramp_spans;  // one fewer than the stops in use

vec4 along_ramp(float value) {
    float place = clamp(value, 0.0, 1.0) * float(ramp_spans);
    int stop = clamp(int(place), 0, ramp_spans - 1);
    return mix(ramp[stop], ramp[stop + 1], place - float(stop));
}
