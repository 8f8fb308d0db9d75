// The optical depth of one flake: a soft dot, or a six-armed crystal that melts into one.

flat in vec2 glow;

#ifdef QUAD
in vec2 sprite;
#else
#define sprite gl_PointCoord
#endif

out float depth;

#ifdef CRYSTAL
flat in vec4 frame;
flat in vec4 anatomy;

const vec2 SIXTY = vec2(0.5, 0.8660254);  // the direction of an arm's side branches

// The squared distance from p to the skeleton of a crystal of radius 1.
float to_skeleton(vec2 p) {
    // Mirror all twelve half-arms onto the one above +x.
    p = abs(p);
    p -= max(dot(p, vec2(-SIXTY.x, SIXTY.y)), 0.0) * 2.0 * vec2(-SIXTY.x, SIXTY.y);
    p.y = abs(p.y);

    // The parts are measured side by side: on a software renderer a long chain costs most.
    float past_arm = max(p.x - 0.94, 0.0);
    float off_plate = dot(p, SIXTY.yx) - anatomy.w;
    vec2 roots = vec2(0.68, anatomy.x);
    vec2 beside = (p.x - roots) * SIXTY.y - p.y * SIXTY.x;
    vec2 past = max(dot(p, SIXTY) - anatomy.yz, 0.0);
    vec2 squares = min(
        beside * beside + past * past, vec2(past_arm * past_arm + p.y * p.y, off_plate * off_plate)
    );
    return min(squares.x, squares.y);
}
#endif

void main() {
    vec2 offset = 2.0 * sprite - 1.0;
    float falloff = max(1.0 - dot(offset, offset), 0.0);
    depth = glow.x * falloff;

#ifdef CRYSTAL
    vec2 p = mat2(frame.x, frame.y, -frame.y, frame.x) * offset;
    float line = max(1.0 - to_skeleton(p) * frame.z, 0.0);
    depth = depth * falloff + glow.y * line * line * min(falloff * frame.w, 1.0);
#endif
}
