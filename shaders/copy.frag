// A texture as it is, perhaps WITH_DEPTH from another, or with a TILED_DEPTH that is coarser.

uniform sampler2D colours;
uniform sampler2D depths;
uniform ivec2 corner;  // of the tiles, in the target's pixels
uniform int tile;      // pixels a side

noperspective in vec2 share;

out vec4 fragment;

void main() {
    fragment = texture(colours, share);
#if defined(WITH_DEPTH)
    gl_FragDepth = texture(depths, share).r;
#elif defined(TILED_DEPTH)
    gl_FragDepth = texelFetch(depths, ivec2((gl_FragCoord.xy - vec2(corner)) / float(tile)), 0).r;
#endif
}
