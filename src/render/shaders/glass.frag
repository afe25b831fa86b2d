// The first glass along each ray, blended over what lies behind it.
flat in vec4 rows[8];
out vec4 outColor;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 ray = rayThrough(gl_FragCoord.xy), direction = normalize(ray);
    CellHit hit;
    Instance tile = unpackInstance(rows);
    if (!march(tile, ray, depthAt(pixel), 0u, hit) || (hit.look & GLASS_BIT) == 0u) {
        discard;
    }
    vec3 from = clearOf(hit.depth * ray, hit.normal, tile.clearance);
    vec3 mirror = reflect(direction, hit.normal), tint = mix(colorOf(hit), tile.color, tile.tint);
    float open = min(trace(from, mirror, 16.0) / 16.0, 1.0);
    vec3 sun = sunColor * sunlight(from, noiseAt(pixel, 3));
    float mirrored = fresnel(vec3(0.14), -dot(hit.normal, direction), 0.0).x, opacity = 0.2;
    vec3 reflected =
        skyColor(abs(mirror)) * open + sun * highlight(hit.normal, -direction, sunDirection, 0.15);
    vec3 scattered = tint * (averageSky() * open + 0.4 * sun * abs(dot(hit.normal, sunDirection)) +
                             float(hit.surface >> 16) / 25.6);
    outColor =
        vec4(mirrored * reflected + opacity * scattered, mirrored + opacity * (1.0 - mirrored));
}
