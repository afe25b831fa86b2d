// A box of water: a rippled mirror over a body that absorbs by its thickness.
flat in vec4 rows[8];
out vec4 outColor;

vec3 rippled(vec2 place, float depth) {
    vec2 slope = vec2(0.0), wave = vec2(2.1, 0.7);
    for (int i = 0; i < 6; ++i) {
        slope += normalize(wave) *
                 cos(dot(wave, place + 0.08 * slope) - sqrt(9.8 * length(wave)) * 0.4 * time);
        wave = 1.37 * mat2(-0.7374, 0.6755, -0.6755, -0.7374) * wave;
    }
    return normalize(vec3(0.022 * slope / (1.0 + 0.01 * depth), 1.0).xzy);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Instance water = unpackInstance(rows);
    vec3 ray = offAxis(rayThrough(gl_FragCoord.xy)), direction = normalize(ray), enter, leave;
    crossSlabs(-water.position, ray, water.lower, water.upper, enter, leave);
    float depth = max(greatest(enter), 0.0), thickness = min(least(leave), depthAt(pixel)) - depth;
    if (thickness <= 0.0) {
        discard;
    }
    vec3 point = depth * ray, normal = -sign(ray) * normalize(step(greatest(enter), enter));
    if (normal.y > 0.9) {
        normal = rippled((point + patternEye - time * water.velocity).xz, depth);
    }
    vec3 mirror = reflect(direction, normal), sun = sunColor * sunlight(point, noiseAt(pixel, 3));
    mirror.y = abs(mirror.y);
    float reach = trace(point, mirror, 32.0);
    vec3 seen =
        texelFetch(historyBuffer, onScreen(ivec2(toLastPixel(point + reach * mirror))), 0).rgb;
    vec3 reflected = reach >= 32.0         ? skyColor(mirror)
                     : historyWeight > 0.0 ? seen
                                           : 0.2 * averageSky();
    reflected += sun * highlight(normal, -direction, sunDirection, 0.12);

    float mirrored = depth > 0.0 ? fresnel(vec3(0.04), -dot(normal, direction), 0.0).x : 0.0;
    float opacity = (1.0 - mirrored) * (1.0 - 0.85 * exp(-0.55 * thickness * length(ray)));
    vec3 body = water.color * (averageSky() + 0.15 * sunColor + 0.25 * sun);
    outColor = vec4(mirrored * reflected + opacity * body, mirrored + opacity);
}
