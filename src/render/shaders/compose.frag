// Puts the light on the surfaces, and the sky behind them.
out vec4 outColor;

vec3 backdrop(vec3 direction) {
    vec2 place = direction.xz / (max(direction.y, 0.0) + 0.12) * vec2(0.9, 1.6);
    float cover = 0.0, weight = 0.45;
    for (int octave = 0; octave < 5; ++octave) {
        cover += weight * smoothNoise(place, octave + 1);
        place = mat2(1.9, 1.2, -1.2, 1.9) * place;
        weight *= 0.58;
    }
    float cloud = smoothstep(0.52, 0.78, cover) * smoothstep(0.0, 0.15, direction.y);
    float disc = smoothstep(0.9996, 0.9998, dot(direction, sunDirection));
    return mix(skyColor(direction), skyStrength * (0.8 + 0.2 * sunColor), 0.8 * cloud) +
           20.0 * disc * sunColor;
}

float throughSmoke(vec3 point) {
    vec4 place = vec4(point, -1.0);
    vec2 shade = texture(smokeShade, vec2(dot(shadeAxes[0], place), dot(shadeAxes[1], place))).rg;
    float below = shade.y / (shade.x + 1e-6) - dot(point, sunDirection);
    return 1.0 - 0.9 * shade.x * smoothstep(-1.0, 1.0, below);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 ray = rayThrough(gl_FragCoord.xy), direction = normalize(ray), albedo = albedoAt(pixel);
    vec3 normal = texelFetch(roundedBuffer, pixel, 0).xyz;
    vec4 diffuse = texelFetch(diffuseBuffer, pixel, 0),
         material = texelFetch(materialBuffer, pixel, 0);
    float depth = depthAt(pixel), roughness = material.x, metal = material.y;

    vec3 sun = sunColor * diffuse.a * throughSmoke(depth * ray);
    vec3 scattered =
        albedo * (1.0 - metal) * (diffuse.rgb + sun * max(dot(normal, sunDirection), 0.0));
    vec3 reflected = texelFetch(specularBuffer, pixel, 0).rgb +
                     sun * highlight(normal, -direction, sunDirection, roughness);
    vec3 mirrored = fresnel(mix(vec3(0.04), albedo, metal), -dot(normal, direction), roughness);
    vec3 color = scattered * (1.0 - mirrored) + reflected * mirrored +
                 2.0 * albedo * texelFetch(normalBuffer, pixel, 0).w;
    color = mix(color, skyColor(direction), hazeAt(depth));
    outColor = vec4(depth < FAR ? min(color, 1000.0) : backdrop(direction), 1.0);
}
