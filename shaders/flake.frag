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

// The distance from p to the skeleton of a crystal of radius 1.
float to_skeleton(vec2 p) {
    // Mirror all twelve half-arms onto the one above +x.
    p = abs(p);
    p -= 2.0 * max(dot(p, vec2(-SIXTY.y, SIXTY.x)), 0.0) * vec2(-SIXTY.y, SIXTY.x);
    p -= 2.0 * max(dot(p, vec2(-SIXTY.x, SIXTY.y)), 0.0) * vec2(-SIXTY.x, SIXTY.y);

    vec2 off_arm = vec2(max(p.x - 0.94, 0.0), p.y);

    float root = clamp(round((p.x - p.y * SIXTY.x / SIXTY.y - 0.68) / anatomy.x), -2.0, 0.0);
    root = 0.68 + root * anatomy.x;
    vec2 off_branch = p - vec2(root, 0.0);
    float span = min(anatomy.y * (1.0 - root), anatomy.z);
    off_branch -= SIXTY * clamp(dot(off_branch, SIXTY), 0.0, span);

    float off_plate = dot(p, SIXTY.yx) - anatomy.w;
    return sqrt(min(min(dot(off_arm, off_arm), dot(off_branch, off_branch)), off_plate * off_plate));
}
#endif

void main() {
    vec2 offset = 2.0 * sprite - 1.0;
    float falloff = max(1.0 - dot(offset, offset), 0.0);
    depth = glow.x * falloff * falloff;

#ifdef CRYSTAL
    const float HALF_WIDTH = 0.03;
    vec2 p = mat2(frame.x, frame.y, -frame.y, frame.x) * offset;
    // A blurred line is wider and fainter, with the same area under it.
    float spread = frame.z + HALF_WIDTH;
    float line = smoothstep(0.0, 1.0, 1.0 - to_skeleton(p) / spread) * 2.0 * HALF_WIDTH / spread;
    line *= min(falloff * (1.0 + 7.0 * frame.w), 1.0);
    depth = mix(depth, glow.y * line + 0.1 * depth, frame.w);
#endif
}
