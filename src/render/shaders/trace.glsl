// Rays through the world-aligned volume of one bit a cell (occupancy.h).
uniform usampler3D pageDirectory, pageAtlas;

// The distance to the first solid cell or plane along a unit direction, or `range` if none is
// nearer. Each turn leaves the largest empty cube around the ray: 16, 4, 2 or 1 cells a side.
// A ray that keeps brushing past things is stopped, since to let it go would light closed rooms.
float trace(vec3 from, vec3 direction, float range) {
    int unused;
    vec3 enter, leave;
    range = min(range, meetPlanes(from, direction, unused));
    vec3 origin = from / volumeCell + volumeEye, ray = offAxis(direction);
    crossSlabs(origin, ray, volumeLower, volumeUpper, enter, leave);
    float t = max(greatest(enter), 0.0), end = min(least(leave) - 0.01, range / volumeCell);
    origin += t * ray;
    float skipped = t;
    end -= skipped;
    t = 0.0;
    vec3 nudged = origin + 0.002 * sign(ray), inverseRay = 1.0 / ray;
    bool isSolid = false;
    int stepsLeft = traceSteps;
    for (int i = 0; i < 1024 && t < end && !isSolid; ++i) {
        ivec3 cell = ivec3(nudged + t * ray) & ivec3(2047, 1023, 2047);
        uint page = texelFetch(pageDirectory, cell >> 4, 0).r;
        uvec2 block = texelFetch(pageAtlas, blockOrigin(page, 6, 4) + ((cell >> 2) & 3), 0).rg;
        uint word = (cell.z & 2) == 0 ? block.x : block.y;
        uint octant = (word >> (((cell.x & 2) << 2) + ((cell.y & 2) << 3))) & 0xffu;
        isSolid = ((octant >> ((cell.x & 1) + 2 * (cell.y & 1) + 4 * (cell.z & 1))) & 1u) != 0u;
        stepsLeft -= page != 0u ? 1 : 0;
        isSolid = isSolid || stepsLeft < 0;
        int size = page == 0u ? 16 : (block.x | block.y) == 0u ? 4 : octant == 0u ? 2 : 1;
        t = isSolid ? t : least(leaveCube(origin, inverseRay, cell, size));
    }
    return isSolid ? (skipped + t) * volumeCell : range;
}

float isOpen(vec3 from, vec3 direction, float range) {
    return step(range, trace(from, direction, range));
}

// A cell may stick out of the surface that it stands for. This is the first place clear of it.
vec3 clearOf(vec3 point, vec3 normal, float clearance) {
    return point + normal * volumeCell * (clearance * dot(abs(normal), vec3(1.0)) + 0.03);
}

vec3 onSphere(vec2 noise) {
    float y = 2.0 * noise.x - 1.0, angle = 2.0 * PI * noise.y;
    return vec3(sqrt(1.0 - y * y) * vec2(cos(angle), sin(angle)), y).xzy;
}

float sunlight(vec3 from, vec2 noise) {
    return isOpen(from, normalize(sunDirection + sunSpread * onSphere(noise)), FAR);
}

// What a lamp sends to a point with nothing between. Its strength is that at 1 m.
vec3 lampLight(int lamp, vec3 point) {
    vec3 offset = lampPlaces[lamp].xyz - point;
    return lampColors[lamp].rgb / (dot(offset, offset) + lampPlaces[lamp].w * lampPlaces[lamp].w);
}
