// Blending a new sample, in `source`, into the picture so far.
out vec4 outColor;

// Blending in this range keeps one bright sample from taking over an edge.
vec3 compress(vec3 color) {
    return color / (1.0 + 0.25 * greatest(color));
}

vec3 sampleAt(ivec2 pixel) {
    return compress(texelFetch(source, pixel, 0).rgb);
}

void writeBlend(vec3 color, vec3 history, float weight) {
    color = weight > 0.0 ? mix(color, history, weight) : color;
    outColor = vec4(color / max(1.0 - 0.25 * greatest(color), 1e-3), 1.0);
}
