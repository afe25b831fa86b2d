// Another world's G-buffer, as a pale film wherever it stands in front of this one's. `source`
// holds its depths, and the unit that bloom will use its normals.
out vec4 outColor;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(source, pixel, 0).r * FAR;
    if (depth >= 0.999 * depthAt(pixel) - 0.005) {
        discard;
    }
    vec3 normal = texelFetch(bloomBuffer, pixel, 0).xyz;
    outColor = 0.4 * vec4(vec3(0.25, 0.85, 1.4) * (0.7 + 0.5 * dot(normal, sunDirection)), 1.0);
}
