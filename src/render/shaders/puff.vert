// A particle of smoke or flame, as a square that faces the eye. Each corner is lit by its own rays.
layout(location = 2) in vec4 attributes[3]; // m3Puff of batches.h

out vec2 place;
out vec3 light;
flat out vec4 puff; // depth, radius, opacity, heat
flat out float seed;

void main() {
    vec3 center = attributes[0].xyz;
    float radius = attributes[0].w;
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    puff = vec4(dot(center, forward), radius, attributes[1].a, attributes[2].x);
    seed = attributes[2].y;
    vec3 offset = radius * (place.x * right + place.y * up * (puff.w > 0.0 ? 1.5 : 1.0));
    gl_Position = toClip(center + offset);

    vec2 noise = noiseAt(ivec2(gl_InstanceID, gl_InstanceID / 64 + 16 * gl_VertexID), 0);
    vec3 from = center + 0.4 * offset + vec3(0.0, 0.3 * radius, 0.0);
    float sunward =
        (0.65 + 0.45 * dot(offset, sunDirection) / radius) * (1.0 - 0.9 * attributes[2].z);
    float sky = isOpen(from, normalize(vec3(0.0, 1.2, 0.0) + onSphere(noise)), 16.0);
    light =
        0.65 * sunColor * sunward * (0.1 + 0.9 * sunlight(from, noise)) +
        mix(averageSky(), vec3(luminance(averageSky())), 0.6) * (0.5 + 0.3 * sky + 0.15 * place.y);
    for (int i = 0; i < lampCount; ++i) {
        light += 0.3 * lampLight(i, from);
    }
    light *= attributes[1].rgb;
}
