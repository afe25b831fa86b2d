// The light that reaches each pixel, from a few rays. It is noisy, and has no albedo in it yet.
layout(location = 0) out vec4 outDiffuse;  // from the sky and lamps; then how much sun gets through
layout(location = 1) out vec4 outSpecular; // along the reflection

const float SKY_RANGE = 32.0;
const vec3 UNSEEN_ALBEDO = vec3(0.27, 0.24, 0.2);

// What comes back along a ray. The volume says whether and where it is stopped. The last picture
// gives the colour there if it shows that spot; otherwise a grey surface is assumed.
vec3 gather(vec3 from, vec3 direction) {
    float range = max(SKY_RANGE, 160.0 * volumeCell), reach = trace(from, direction, range);
    vec3 point = from + reach * direction;
    vec2 place = toPixel(point);
    ivec2 pixel = onScreen(ivec2(place));
    float depth = dot(point, forward);
    bool isSeen = historyWeight > 0.0 && pixel == ivec2(floor(place)) &&
                  abs(depthAt(pixel) - depth) < 2.0 * volumeCell + 0.01 * depth &&
                  dot(texelFetch(normalBuffer, pixel, 0).xyz, direction) < 0.0;

    // A far wall is more likely to be out of doors than a near one.
    vec3 unseen = averageSky() * (0.006 + 2.0 * reach * reach / (range * range));
#ifdef BOUNCE
    float sunRange = reach < range && !isSeen ? FAR : 0.0;
    vec3 before = point - direction * min(reach, 0.5 * volumeCell);
    float facing = 0.3 - 0.3 * dot(direction, sunDirection);
    unseen += (sunColor * facing + 0.6 * averageSky()) * isOpen(before, sunDirection, sunRange);
#endif
    vec3 seen = min(texelFetch(historyBuffer, onScreen(ivec2(toLastPixel(point))), 0).rgb, 8.0);
    vec3 open =
        direction.y < 0.0 ? UNSEEN_ALBEDO * (averageSky() + 0.4 * sunColor) : skyColor(direction);
    return reach >= range ? open : isSeen ? seen : UNSEEN_ALBEDO * unseen;
}

// All lamps for one shadow ray, which goes to a lamp chosen by its share of the light.
vec3 lampsAt(vec3 from, vec3 normal, vec2 noise, float choice) {
    vec3 chosenLight = vec3(0.0);
    vec4 chosen = vec4(from + normal, 0.0);
    float total = 0.0;
    for (int i = 0; i < lampCount; ++i) {
        vec3 light =
            lampLight(i, from) * max(dot(normal, normalize(lampPlaces[i].xyz - from)), 0.0);
        float weight = luminance(light) + 1e-9, share = weight / (total + weight);
        total += weight;
        if (choice < share) {
            chosenLight = light / weight;
            chosen = lampPlaces[i];
        }
        choice = choice < share ? choice / share : (choice - share) / (1.0 - share);
    }
    vec3 offset = chosen.xyz + 0.5 * chosen.w * onSphere(noise) - from;
    float range = total > 1e-4 ? max(length(offset) - chosen.w, 0.0) : 0.0;
    return total * chosenLight * isOpen(from, normalize(offset), range);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = depthAt(pixel);
    outDiffuse = outSpecular = vec4(0.0);
    if (depth >= FAR) {
        return;
    }
    vec3 ray = rayThrough(gl_FragCoord.xy), normal = texelFetch(normalBuffer, pixel, 0).xyz;
    vec3 material = texelFetch(materialBuffer, pixel, 0).xyz;
    vec3 from = clearOf(depth * (1.0 - 1e-5) * ray, normal, 2.0 * material.z);

    vec3 diffuse = vec3(0.0);
    vec2 noise = noiseAt(pixel, 1);
    for (int i = 0; i < skyRays; ++i) {
        vec2 spread = fract(noise + vec2(i) / float(skyRays));
        diffuse += gather(from, normalize(normal + 0.99 * onSphere(spread))) / float(skyRays);
    }
    outSpecular.rgb = diffuse;
#ifdef BOUNCE
    vec3 mirror = reflect(normalize(ray), texelFetch(roundedBuffer, pixel, 0).xyz);
    vec3 direction = normalize(mirror + material.x * material.x * onSphere(noiseAt(pixel, 2)));
    direction -= 2.0 * min(dot(direction, normal), 0.0) * normal;
    outSpecular.rgb = gather(from, direction);
#endif
    noise = noiseAt(pixel, 3);
#ifdef LAMPS
    diffuse += lampsAt(from, normal, noise, noiseAt(pixel, 4).x);
#endif
    outDiffuse = vec4(diffuse, dot(normal, sunDirection) > -0.05 ? sunlight(from, noise) : 0.0);
}
