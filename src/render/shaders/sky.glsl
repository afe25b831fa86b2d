// The sky, the haze, and how a surface reflects. Light is in units in which a white wall that
// faces a light of strength 1 has a radiance of 1.
const vec3 ZENITH = vec3(0.17, 0.36, 0.85), HORIZON = vec3(0.78, 0.86, 0.98);

// Without the sun's disc, which is sampled by itself.
vec3 skyColor(vec3 direction) {
    float lowness = 1.0 - clamp(direction.y, 0.0, 1.0),
          toSun = 0.5 + 0.5 * dot(direction, sunDirection);
    lowness *= lowness * lowness;
    toSun *= toSun * toSun;
    vec3 glow = sunColor * toSun * (0.015 + 0.09 * lowness + 0.05 * toSun * toSun);
    return skyStrength * (mix(ZENITH, HORIZON, lowness * lowness * 0.6 + lowness * 0.4) + glow);
}

vec3 averageSky() {
    return skyStrength * mix(ZENITH, HORIZON, 0.3);
}

// Haze thickens with distance past what the camera looks at, so that it suits a scene of any size.
float hazeAt(float depth) {
    return 1.0 - exp(-max(depth - focus, 0.0) / (14.0 * max(focus, 15.0)));
}

vec3 fresnel(vec3 headOn, float cosine, float roughness) {
    float grazing = 1.0 - clamp(cosine, 0.0, 1.0), squared = grazing * grazing;
    float gloss = (1.0 - roughness) * (1.0 - roughness);
    return headOn + (max(vec3(gloss), headOn) - headOn) * squared * squared * grazing;
}

// GGX, with Kelemen's visibility term, for a light of strength 1.
float highlight(vec3 normal, vec3 toEye, vec3 toLight, float roughness) {
    vec3 halfway = normalize(toEye + toLight + 1e-6);
    float alpha = max(roughness * roughness, 0.02), cosine = dot(normal, halfway);
    float spread = alpha / (cosine * cosine * (alpha * alpha - 1.0) + 1.0);
    float facing = max(dot(toLight, halfway), 0.3);
    return spread * spread / (4.0 * facing * facing) * max(dot(normal, toLight), 0.0);
}
