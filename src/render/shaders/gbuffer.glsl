// The outputs of the shaders that fill the G-buffer.
layout(location = 0) out vec4 outAlbedo;   // its square root, which suits 8 bits
layout(location = 1) out vec4 outNormal;   // and emission
layout(location = 2) out vec4 outMaterial; // roughness, metal, and half the clearance
layout(location = 3) out vec4 outVelocity; // in m/s

struct Surface {
    vec3 albedo;
    float roughness, metal, emission;
};

void writeSurface(float depth, vec3 normal, vec3 velocity, float clearance, Surface surface) {
    gl_FragDepth = depth / FAR;
    outAlbedo = vec4(sqrt(surface.albedo), 1.0);
    outNormal = vec4(normal, surface.emission);
    outMaterial = vec4(surface.roughness, surface.metal, 0.5 * clearance, 1.0);
    outVelocity = vec4(clamp(velocity, -6e4, 6e4), 1.0);
}
