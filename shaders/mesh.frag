// A mesh's surface, which may be LIT. Both of its sides are, so the order of corners is no matter.
#include "lighting.glsl"

centroid in vec4 paint;
in vec3 view;
#ifdef OWN_NORMAL
in vec3 smooth_normal;
#endif

out vec4 fragment;

void main() {
    fragment = paint;
#ifdef LIT
    vec3 normal = normalize(cross(dFdx(view), dFdy(view)));  // of the face, on the eye's side
#ifdef OWN_NORMAL
    float agreement = dot(smooth_normal, normal);
    if (abs(agreement) > 1e-6) {
        normal = normalize(smooth_normal) * sign(agreement);
    }
#endif
    fragment.rgb = lit(paint.rgb / max(paint.a, 1e-6), normal, 1.0) * paint.a;
#endif
}
