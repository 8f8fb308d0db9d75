// One instance for each joint of each chain, reaching to the joint after it in the same buffer.
#include "quad.glsl"

uniform int segments;
uniform vec2 radii;  // at the base and at the tip
uniform vec4 first_colour;
uniform vec4 second_colour;

in vec2 start;
in vec2 end;
in float shade;

void main() {
    int segment = gl_InstanceID % (segments + 1);
    vec2 shares = vec2(segment, segment + 1) / float(segments);
    vec4 colour = mix(first_colour, second_colour, shade);
    emit_corner(start, end, mix(radii.xx, radii.yy, shares), colour, vec4(1.0, 0.0, 0.0, 0.0));
    if (segment == segments) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);  // a tip is not joined to the next chain's base
    }
}
