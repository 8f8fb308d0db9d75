// One instance for each joint of each chain, reaching to the joint after it in the same buffer.
#include "quad.glsl"
#include "ramp.glsl"

uniform int segments;
uniform vec2 radii;  // at the base and at the tip

in vec2 start;
in vec2 end;
in float value;

void main() {
    int segment = gl_InstanceID % (segments + 1);
    vec2 shares = vec2(segment, segment + 1) / float(segments);
    vec4 colour = along_ramp(value);
    emit_corner(start, end, mix(radii.xx, radii.yy, shares), colour, vec4(1.0, 0.0, 0.0, 0.0));
    // A tip is not joined to the next chain's base, and NaN leaves a gap.
    vec2 numbers = start + end + value;
    if (segment == segments || any(isnan(numbers)) || any(isinf(numbers))) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    }
}
