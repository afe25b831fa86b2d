// Adds `amount` of the bloom, and maps light to the screen's range by Narkowicz's fit of ACES.
uniform float amount;
in vec2 uv;
out vec4 outColor;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 color = texelFetch(source, pixel, 0).rgb + amount * texture(bloomBuffer, uv).rgb;
    vec2 fromCenter = uv - 0.5;
    color *= 0.7 * exposure * (1.0 - 0.5 * dot(fromCenter, fromCenter));
    color = color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14);
    float dither = (texelFetch(blueNoise, pixel & 63, 0).r - 0.5) / 255.0;
    outColor = vec4(pow(clamp(color, 0.0, 1.0), vec3(1.0 / 2.2)) + dither, 1.0);
}
