// Spheres and capsules into the G-buffer. A sphere is shaded in octants, to show how it turns.
flat in vec4 rows[8];

// The depth at which a ray meets the capsule that fills an instance's box along y, or FAR.
float meetCapsule(Instance capsule, vec3 worldRay, out vec3 localNormal) {
    float radius = capsule.upper.x, reach = capsule.upper.y - radius, scale = length(worldRay);
    vec3 ray = unrotate(capsule.rotation, worldRay / scale);
    vec3 origin = unrotate(capsule.rotation, -capsule.position);
    // Starting beside the capsule keeps the squares small.
    float start = -dot(origin, ray);
    origin += start * ray;

    // The side says which sphere along the axis the ray meets first, if it meets any.
    float a = max(dot(ray.xz, ray.xz), 1e-12), b = dot(origin.xz, ray.xz);
    float side = b * b - a * (dot(origin.xz, origin.xz) - radius * radius);
    origin.y -= clamp(origin.y + ray.y * (-b - sqrt(max(side, 0.0))) / a, -reach, reach);
    b = dot(origin, ray);
    float ball = b * b - dot(origin, origin) + radius * radius, t = -b - sqrt(max(ball, 0.0));
    localNormal = normalize(origin + t * ray);
    return ball < 0.0 || start + t < NEAR ? FAR : (start + t) / scale;
}

void main() {
    Instance capsule = unpackInstance(rows);
    vec3 ray = rayThrough(gl_FragCoord.xy), normal;
    float depth = meetCapsule(capsule, ray, normal);
    if (depth >= FAR) {
        discard;
    }
    bool isDark = capsule.upper.x == capsule.upper.y && normal.x * normal.y * normal.z > 0.0;
    Surface surface =
        Surface(capsule.color * (isDark ? 0.7 : 1.0), capsule.roughness, capsule.metal, 0.0);
    writeSurface(depth, rotate(capsule.rotation, normal), velocityOf(capsule, depth * ray),
                 capsule.clearance, surface);
}
