// Resolves four samples a pixel to their mean colour and their nearest depth.

uniform sampler2DMS colours;
uniform sampler2DMS depths;
uniform ivec2 corner;  // of the textures, in the target's pixels

out vec4 fragment;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy) - corner;
    vec4 sum = vec4(0.0);
    float depth = 1.0;
    for (int each = 0; each < 4; each++) {
        sum += texelFetch(colours, texel, each);
        depth = min(depth, texelFetch(depths, texel, each).r);
    }
    fragment = 0.25 * sum;
    gl_FragDepth = depth;
}
