// A texture as it is, perhaps WITH_DEPTH from another.

uniform sampler2D colours;
uniform sampler2D depths;

noperspective in vec2 share;

out vec4 fragment;

void main() {
    fragment = texture(colours, share);
#ifdef WITH_DEPTH
    gl_FragDepth = texture(depths, share).r;
#endif
}
