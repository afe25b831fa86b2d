// One round of an a-trous filter: four taps, about `amount` pixels out, that stay on one surface.
// The sun's shadow takes only the first round, and a reflection as much as its roughness allows.
uniform float amount;
layout(location = 0) out vec4 outDiffuse;
layout(location = 1) out vec4 outSpecular;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = depthAt(pixel), roughness = texelFetch(materialBuffer, pixel, 0).x;
    vec3 normal = texelFetch(normalBuffer, pixel, 0).xyz;
    float height = depth * dot(rayThrough(gl_FragCoord.xy), normal);
    float tolerance = 0.01 + amount * depth * lens.y / screen.y;
    vec2 share = vec2(amount > 1.0 ? 0.0 : 0.5, min(4.0 * roughness * roughness / amount, 1.0));

    vec4 diffuse = texelFetch(diffuseBuffer, pixel, 0);
    vec3 specular = texelFetch(specularBuffer, pixel, 0).rgb;
    float total = 0.0;
    ivec2 spoke = amount == 2.0 ? ivec2(1, 2) : ivec2(amount, 0.5 * amount); // no two rounds align
    for (int i = 0; i < 4; ++i) {
        spoke = ivec2(-spoke.y, spoke.x);
        ivec2 tap = onScreen(pixel + spoke);
        float gap = abs(depthAt(tap) * dot(rayThrough(vec2(tap) + 0.5), normal) - height);
        float turn = dot(texelFetch(normalBuffer, tap, 0).xyz, normal);
        float weight = max(1.0 - gap / tolerance, 0.0) * max(8.0 * turn - 7.0, 0.0);
        diffuse += weight * vec4(1.0, 1.0, 1.0, share.x) * texelFetch(diffuseBuffer, tap, 0);
        specular += weight * share.y * texelFetch(specularBuffer, tap, 0).rgb;
        total += weight;
    }
    outDiffuse = diffuse / (1.0 + total * vec4(1.0, 1.0, 1.0, share.x));
    outSpecular = vec4(specular / (1.0 + total * share.y), 0.0);
}
