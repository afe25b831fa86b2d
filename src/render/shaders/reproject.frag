// Temporal anti-aliasing. The history is fetched from where the nearest surface was, and held to
// the colours that are around the pixel now.
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), nearest = pixel;
    vec3 color = sampleAt(pixel), low = color, high = color;
    float depth = FAR;
    for (int i = 0; i < 9; ++i) {
        ivec2 tap = onScreen(pixel + ivec2(i % 3, i / 3) - 1);
        vec3 around = sampleAt(tap);
        low = min(low, around);
        high = max(high, around);
        float tapDepth = depthAt(tap);
        nearest = tapDepth < depth ? tap : nearest;
        depth = min(depth, tapDepth);
    }
    vec3 point = depth * rayThrough(gl_FragCoord.xy);
    vec2 last = toLastPixel(point - elapsed * texelFetch(velocityBuffer, nearest, 0).xyz);
    vec3 history = clamp(compress(texture(historyBuffer, last / screen).rgb), low, high);
    writeBlend(color, history, last == clamp(last, vec2(0.0), screen) ? historyWeight : 0.0);
}
