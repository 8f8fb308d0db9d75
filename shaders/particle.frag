// One particle: a soft dot, a solid ball, or a six-armed crystal that melts into a dot.
// DIRECT: it goes straight on to the target, and not into a sum.
#include "emission.glsl"
#include "light.glsl"

flat in Emission emission;

#ifdef QUAD
in vec2 sprite;
#else
#define sprite gl_PointCoord
#endif

out Emission fragment;

#ifdef SOLID
flat in vec4 ball;
#endif

#ifdef CRYSTAL
flat in vec2 shares;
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
    float square = dot(offset, offset);
#ifdef SOLID
    square *= ball.x * ball.x;
    if (square > 1.0 || is_hole(gl_FragCoord.xy, ball.z)) discard;
    float height = sqrt(1.0 - square);
    fragment = vec4(emission.rgb * (1.0 - BALL_SHADING * ball.y * (1.0 - height)), emission.a);
#ifdef BALLS  // setting the depth costs the card its early test, so it is done only if need be
    gl_FragDepth = gl_FragCoord.z + ball.w * ball.y * height;
#endif
#else
    float share = share_at(square);
#ifdef CRYSTAL
    vec2 p = mat2(frame.x, frame.y, -frame.y, frame.x) * offset;
    float line = max(1.0 - to_skeleton(p) * frame.z, 0.0);
    share = dot(shares, vec2(share, line * line * clamp((1.0 - square) * frame.w, 0.0, 1.0)));
#endif
#ifdef DIRECT
    fragment = light_of(emission * share);
#else
    fragment = emission * share;
#endif
#endif
}
