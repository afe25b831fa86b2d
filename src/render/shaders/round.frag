// Averages normals over a centimetre or two of surface, so that edges catch the light.
out vec4 outNormal;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float radius = min(0.018, 0.004 * focus); // less on a small model
    float depth = depthAt(pixel), metresPerPixel = depth * 2.0 * lens.y / screen.y;
    float reach = min(radius / metresPerPixel, 12.0), angle = 2.0 * PI * noiseAt(pixel, 0).x;
    vec3 sum = texelFetch(normalBuffer, pixel, 0).xyz;
    vec2 spoke = vec2(cos(angle), sin(angle));
    for (int i = 0; i < 4; ++i) {
        spoke = mat2(-0.7374, 0.6755, -0.6755, -0.7374) * spoke; // by the golden angle
        ivec2 tap = onScreen(ivec2(gl_FragCoord.xy + spoke * reach * sqrt((float(i) + 1.0) / 4.0)));
        if (abs(depthAt(tap) - depth) < 3.0 * radius) {
            sum += texelFetch(normalBuffer, tap, 0).xyz;
        }
    }
    outNormal = vec4(normalize(sum + 1e-6), 0.0);
}
