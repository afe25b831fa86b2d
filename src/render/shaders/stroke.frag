// A stroke with smooth sides. It shows faintly through whatever hides it.
flat in vec4 ends, depthsAndWidth;
flat in vec3 color;
out vec4 outColor;

void main() {
    vec2 along = ends.zw - ends.xy, offset = gl_FragCoord.xy - ends.xy;
    float t = clamp(dot(offset, along) / max(dot(along, along), 1e-6), 0.0, 1.0);
    float cover = clamp(0.5 * depthsAndWidth.z + 0.5 - length(offset - t * along), 0.0, 1.0);
    float depth = 1.0 / mix(1.0 / depthsAndWidth.x, 1.0 / depthsAndWidth.y, t);
    outColor =
        vec4(color, 1.0) * cover * (0.98 * depth > depthAt(ivec2(gl_FragCoord.xy)) ? 0.35 : 1.0);
}
