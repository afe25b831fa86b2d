// Motion blur. Each pixel looks along the fastest motion near it, for surfaces that sweep over it
// while the shutter is open.
out vec4 outColor;

vec2 sweepAt(ivec2 pixel) {
    vec3 point = depthAt(pixel) * rayThrough(vec2(pixel) + 0.5);
    vec2 sweep =
        toPixel(point + 0.5 * shutter * texelFetch(velocityBuffer, pixel, 0).xyz) - toPixel(point);
    return sweep * min(1.0, 0.02 * screen.y / (length(sweep) + 1e-6));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 own = sweepAt(pixel), fastest = own;
    for (int i = 0; i < 4; ++i) {
        vec2 offset = (vec2(i & 1, i >> 1) - 0.5) * 0.012 * screen.y;
        vec2 sweep = sweepAt(onScreen(ivec2(gl_FragCoord.xy + offset)));
        fastest = dot(sweep, sweep) > dot(fastest, fastest) ? sweep : fastest;
    }
    vec3 center = texelFetch(source, pixel, 0).rgb, sum = vec3(0.0);
    float depth = depthAt(pixel);
    int taps = length(fastest) < 0.5 ? 0 : 8;
    for (int i = 0; i < taps; ++i) {
        vec2 offset = fastest * ((float(i) + 0.5) / 4.0 - 1.0);
        ivec2 tap = onScreen(ivec2(gl_FragCoord.xy + offset));
        vec2 sweep = depthAt(tap) < depth ? sweepAt(tap) : own;
        sum += length(sweep) >= length(offset) ? texelFetch(source, tap, 0).rgb : center;
    }
    outColor = vec4(taps > 0 ? sum / 8.0 : center, 1.0);
}
