// Blinn-Phong lighting by lamps that move with the camera.

const vec3 KEY_LAMP = vec3(-0.448, 0.647, 0.617);
const vec3 FILL_LAMP = vec3(0.808, -0.115, 0.577);
const vec3 HALFWAY = vec3(-0.249, 0.360, 0.899);  // between the key lamp and the eye

float diffuse(vec3 normal) {
    float key = max(dot(normal, KEY_LAMP), 0.0), fill = max(dot(normal, FILL_LAMP), 0.0);
    return 0.27 + 0.66 * key + 0.16 * fill + 0.14 * normal.z;
}

// `gloss` runs from 0, which is flat, to 1. What faces the eye squarely shows its own colour.
vec3 lit(vec3 colour, vec3 normal, float gloss) {
    float shade = diffuse(normal) / diffuse(vec3(0.0, 0.0, 1.0));
    float highlight = max(0.0, 1.0 - 12.0 * (1.0 - dot(normal, HALFWAY)));
    highlight *= highlight;
    return colour * mix(1.0, shade, gloss) + 0.22 * gloss * highlight * highlight;
}
