// Resolves four samples a pixel to their mean colour, and to the mean depth of those that are covered.
// On a plane, that is the depth at the pixel's centre, where all that is drawn later is tested.

uniform sampler2DMS colours;
uniform sampler2DMS depths;
uniform ivec2 corner;  // of the textures, in the target's pixels

out vec4 fragment;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy) - corner;
    vec4 sum = vec4(0.0);
    vec4 each_depth;
    for (int each = 0; each < 4; each++) {
        sum += texelFetch(colours, texel, each);
        each_depth[each] = texelFetch(depths, texel, each).r;
    }
    fragment = 0.25 * sum;
    vec4 covered = vec4(lessThan(each_depth, vec4(1.0)));
    float nearest = min(min(each_depth.x, each_depth.y), min(each_depth.z, each_depth.w));
    gl_FragDepth = nearest + dot(each_depth - nearest, covered) / max(dot(covered, covered), 1.0);
}
