// Planes into the G-buffer, paved in squares of a metre that give the scene its scale.
void main() {
    vec3 ray = rayThrough(gl_FragCoord.xy);
    int which;
    float depth = meetPlanes(vec3(0.0), ray, which);
    if (depth >= FAR) {
        discard;
    }
    vec3 normal = planes[which].face.xyz;
    vec3 point = depth * ray + patternEye, size = abs(normal);
    vec2 place = size.y >= greatest(size) ? point.xz : size.x > size.z ? point.zy : point.xy;
    float pixel = depth * 2.0 * lens.y / screen.y / sqrt(max(-dot(normal, normalize(ray)), 1e-3));
    vec2 toJoint = 0.5 - abs(fract(place) - 0.5);
    float width = max(pixel, 0.015);
    float joint = (1.0 - smoothstep(0.0, width, min(toJoint.x, toJoint.y))) * 0.015 / width;
    float slab = hashOf(ivec3(ivec2(floor(place)) & 1023, 0)) - 0.5;
    float shade = 1.0 + (0.09 * slab - 0.45 * joint) * (1.0 - smoothstep(0.1, 0.7, pixel));
    float stains = smoothNoise(place / 4.0, 4) + smoothNoise(place / 16.0, 5) - 1.0;
    shade *= 1.0 + 0.22 * stains * (1.0 - smoothstep(2.0, 12.0, pixel));
    writeSurface(depth, normal, vec3(0.0), 0.1,
                 Surface(planes[which].color.rgb * shade, 0.8, 0.0, 0.0));
}
