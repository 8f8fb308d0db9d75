// One vertex of one instance of a mesh. It may have its OWN_NORMAL and its OWN_COLOUR.
#include "view.glsl"

uniform float lift;  // pixels toward the eye, so that a later call wins where two are coplanar
const float STEPS_A_PIXEL = 20.0 / 16777216.0;  // of the depth buffer, so that a far lift still tells

in vec3 vertex;
in vec3 x_axis;
in vec3 y_axis;
in vec3 z_axis;
in vec3 place;
in vec4 tint;
#ifdef OWN_COLOUR
in vec4 colour;
#else
const vec4 colour = vec4(1.0);
#endif
#ifdef OWN_NORMAL
in vec3 normal;
out vec3 smooth_normal;
#endif

centroid out vec4 paint;  // premultiplied
out vec3 view;

// Dividing by this first keeps a square within a float's range, at any scale of the world.
float largest_of(vec3 sides) {
    return max(max(sides.x, sides.y), max(sides.z, 1e-37));
}

void main() {
    view = (to_view * vec4(mat3(x_axis, y_axis, z_axis) * vertex + place, 1.0)).xyz;
    paint = tint * colour;
    paint.a = min(paint.a, 1.0);
    paint.rgb *= paint.a;
#ifdef OWN_NORMAL
    // Cofactors keep a normal square to a surface that has been stretched.
    mat3 axes = mat3(x_axis, y_axis, z_axis) / largest_of(abs(x_axis) + abs(y_axis) + abs(z_axis));
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    vec3 turned = mat3(to_view) * (cofactors * normal);
    turned /= largest_of(abs(turned));
    smooth_normal = turned / max(length(turned), 1e-6);
#endif
    float closeness = closeness_of(view);
    // Times the closeness. A lift is as many pixels on the screen at any distance.
    float depth = (depth_line.x - lift * STEPS_A_PIXEL) * closeness + depth_line.y * (view.z + lift);
    gl_Position = vec4(view.xy * to_clip, 2.0 * depth - closeness, closeness);
}
