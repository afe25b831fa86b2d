// Shows one buffer alone. The numbers are m3View's, of renderer.h.
in vec2 uv;
out vec4 outColor;

const int ALBEDO = 1, NORMAL = 2, ROUNDED = 3, DEPTH = 4, MATERIAL = 5, VELOCITY = 6, VOLUME = 7;
const int NOISY = 8, DIFFUSE = 9, SHADOW = 10, SPECULAR = 11;

vec3 shown(vec3 light) {
    return sqrt(light / (1.0 + 0.5 * light));
}

// Shaded by the side of the cell that the eye's ray meets.
vec3 volumeAlong(vec3 direction) {
    float reach = trace(vec3(0.0), direction, view == VOLUME ? FAR : 0.0);
    vec3 toFace = abs(fract(reach * direction / volumeCell + volumeEye + 0.5) - 0.5);
    return vec3(reach < FAR
                    ? dot(normalize(step(toFace, vec3(least(toFace)))), vec3(0.45, 0.8, 0.6))
                    : 0.1);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = depthAt(pixel);
    vec4 normal = texelFetch(normalBuffer, pixel, 0), diffuse = texelFetch(diffuseBuffer, pixel, 0);
    vec3 color;
    switch (view) {
    case ALBEDO: color = texelFetch(albedoBuffer, pixel, 0).rgb; break;
    case NORMAL: color = 0.5 + 0.5 * normal.xyz; break;
    case ROUNDED: color = 0.5 + 0.5 * texelFetch(roundedBuffer, pixel, 0).xyz; break;
    case DEPTH: color = vec3(exp2(-depth * depth / (focus * focus))); break;
    case MATERIAL: color = vec3(texelFetch(materialBuffer, pixel, 0).xy, normal.w); break;
    case VELOCITY: color = 0.5 + 0.05 * texelFetch(velocityBuffer, pixel, 0).xyz; break;
    case VOLUME: color = volumeAlong(normalize(rayThrough(gl_FragCoord.xy))); break;
    case NOISY:
    case DIFFUSE: color = shown(diffuse.rgb); break;
    case SHADOW: color = vec3(diffuse.a); break;
    case SPECULAR: color = shown(texelFetch(specularBuffer, pixel, 0).rgb); break;
    default: color = shown(texture(bloomBuffer, uv).rgb); break;
    }
    outColor = vec4(color, 1.0);
}
