// The image that accumulate.comp adds particles to, and that gather.frag empties.
//
// OpenGL 4.3 has atomics on 32-bit integers only. So a sum is in fixed point, with a layer for its
// low word and a layer for the carries out of it. For SOLID particles, one layer has the nearness
// of the nearest, and the other has its index plus 1.

layout(r32ui, binding = 0) uniform coherent uimage2DArray sums;

const float ONE = 4194304.0;  // a unit of optical depth
const int NEARNESS = 0, WINNER = 1;
#ifdef ONE_HUE
const int CHANNELS = 1;
#else
const int CHANNELS = 4;
#endif
