// Ragged smoke or a tongue of flame, which fades where it meets a surface.
in vec2 place;
in vec3 light;
flat in vec4 puff;
flat in float seed;
out vec4 outColor;

void main() {
    float heat = puff.w;
    vec2 drift = place * 1.7 + 37.0 * seed - vec2(0.0, time * (heat > 0.0 ? 5.0 : 0.3));
    float rag = 0.55 * smoothNoise(drift, 0) + 0.3 * smoothNoise(2.3 * drift, 1) +
                0.15 * smoothNoise(5.1 * drift, 2);
    vec2 shaped = heat > 0.0 ? place * vec2(1.3 + 0.5 * place.y, 1.0) : place;
    float body = max(1.0 - dot(shaped, shaped), 0.0);
    float density = clamp(body + 1.7 * (rag - 0.62) * min(4.0 * body, 1.0), 0.0, 1.0);
    float gap = (depthAt(ivec2(gl_FragCoord.xy)) - puff.x) / puff.y;
    density *= clamp(gap + 0.6, 0.0, 1.0) * clamp(puff.x / puff.y - 0.5, 0.0, 1.0);

    float glow = heat * density;
    vec3 flame = glow * vec3(3.6, 0.4 + 1.3 * glow * glow, 0.02 + 0.12 * glow * glow * glow);
    float alpha = density * puff.z;
    outColor = vec4(light * alpha * (0.6 + 0.8 * rag) + flame, alpha);
}
