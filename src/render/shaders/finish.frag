// Adds `amount` of the bloom, and maps light to the screen's range by Stephen Hill's fit of ACES.
uniform float amount;
in vec2 uv;
out vec4 outColor;

const mat3 TO_ACES =
    mat3(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
const mat3 FROM_ACES =
    mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 color = texelFetch(source, pixel, 0).rgb + amount * texture(bloomBuffer, uv).rgb;
    vec2 fromCenter = uv - 0.5;
    color *= 1.2 * exposure * (1.0 - 0.5 * dot(fromCenter, fromCenter));
    color = TO_ACES * color;
    color = FROM_ACES *
            (color * (color + 0.0245786) / (color * (0.983729 * color + 0.432951) + 0.238081));
    float dither = (texelFetch(blueNoise, pixel & 63, 0).r - 0.5) / 255.0;
    outColor = vec4(pow(clamp(color, 0.0, 1.0), vec3(1.0 / 2.2)) + dither, 1.0);
}
