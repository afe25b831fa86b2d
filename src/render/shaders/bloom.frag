// A tent filter between two sizes of the bloom's pyramid. It keeps the light above `amount`.
uniform float amount;
in vec2 uv;
out vec4 outColor;

void main() {
    vec2 texel = 0.9 / vec2(textureSize(source, 0));
    vec3 sum = texture(source, uv + texel).rgb + texture(source, uv - texel).rgb +
               texture(source, uv + vec2(texel.x, -texel.y)).rgb +
               texture(source, uv - vec2(texel.x, -texel.y)).rgb;
    float peak = 0.25 * greatest(sum);
    outColor = vec4(0.25 * sum * clamp(peak - amount, 0.0, 30.0) / (peak + 1e-4), 0.0);
}
