#include "quad.glsl"

in vec2 start;
in vec2 end;
in vec2 radii;
in vec4 colour;
in vec4 style;
in float swell;  // points

void main() {
    emit_corner(start, end, radii + swell * point * pixel, colour, style);
}
