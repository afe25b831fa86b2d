// What every shader starts with. Positions are in metres from the eye, along the world's axes, and
// a depth is measured along `forward`. The block is m3FrameBlock of frame.h, field for field.
const int MAX_PLANES = 8, MAX_LAMPS = 16;

struct PaintedPlane {
    vec4 face, color;
};
const float NEAR = 0.01, FAR = 1048576.0, PI = 3.14159265;

layout(std140) uniform Frame {
    vec3 right;        float exposure;
    vec3 up;           float shutter;
    vec3 forward;      float focus;
    vec3 lastRight;    float elapsed;
    vec3 lastUp;       float time;
    vec3 lastForward;  float historyWeight;
    vec3 lastEye;      float skyStrength;
    vec3 sunDirection; float sunSpread;
    vec3 sunColor;     float volumeCell;
    vec3 volumeEye;    int planeCount;
    vec3 volumeLower;  int lampCount;
    vec3 volumeUpper;  int sampleIndex;
    vec3 patternEye;   int skyRays;
    vec2 lens, lastLens, screen, jitter;
    int traceSteps, view;
    vec4 shadeAxes[2];
    PaintedPlane planes[MAX_PLANES];
    vec4 lampPlaces[MAX_LAMPS];
    vec4 lampColors[MAX_LAMPS];
};

uniform sampler2D depthBuffer, albedoBuffer, normalBuffer, materialBuffer, velocityBuffer;
uniform sampler2D roundedBuffer, diffuseBuffer, specularBuffer, historyBuffer, bloomBuffer;
uniform sampler2D source, blueNoise, smokeShade;

// The ray through a place on the screen. It is as long as takes it to a depth of 1.
vec3 rayThrough(vec2 pixel) {
    vec2 slope = ((pixel + jitter) / screen * 2.0 - 1.0) * lens;
    return forward + slope.x * right + slope.y * up;
}

vec4 toClip(vec3 point) {
    float depth = dot(point, forward);
    vec2 place = vec2(dot(point, right), dot(point, up)) / lens - 2.0 * jitter / screen * depth;
    return vec4(place, depth - 2.0 * NEAR, depth);
}

vec2 toPixel(vec3 point) {
    vec4 clip = toClip(point);
    return (0.5 * clip.xy / max(clip.w, NEAR) + 0.5) * screen;
}

// Where the last frame saw a point, less this frame's jitter.
vec2 toLastPixel(vec3 point) {
    point -= lastEye;
    vec2 slope =
        vec2(dot(point, lastRight), dot(point, lastUp)) / max(dot(point, lastForward), NEAR);
    return (0.5 * slope / lastLens + 0.5) * screen - jitter;
}

ivec2 onScreen(ivec2 pixel) {
    return clamp(pixel, ivec2(0), ivec2(screen) - 1);
}

// The depth buffer is linear and of floats, so it is as precise far away as near by.
float depthAt(ivec2 pixel) {
    return texelFetch(depthBuffer, pixel, 0).r * FAR;
}

vec3 albedoAt(ivec2 pixel) {
    vec3 root = texelFetch(albedoBuffer, pixel, 0).rgb;
    return root * root;
}

// Two numbers from 0 to 1 that differ most between neighbouring pixels, and between samples.
vec2 noiseAt(ivec2 pixel, int stream) {
    vec2 noise = texelFetch(blueNoise, (pixel + stream * ivec2(23, 41)) & 63, 0).rg;
    return fract(noise + float(sampleIndex) * vec2(0.7548777, 0.5698403));
}

float hashOf(ivec3 place) {
    uint h =
        uint(place.x) * 0x8da6b343u + uint(place.y) * 0xd8163841u + uint(place.z) * 0xcb1ab31fu;
    h = (h ^ (h >> 15)) * 0x2c1b3c6du;
    return float(((h ^ (h >> 12)) * 0x297a2d39u) >> 8) / 16777216.0;
}

float smoothNoise(vec2 place, int seed) {
    ivec3 corner = ivec3(floor(place), seed);
    vec2 t = smoothstep(0.0, 1.0, fract(place));
    return mix(mix(hashOf(corner), hashOf(corner + ivec3(1, 0, 0)), t.x),
               mix(hashOf(corner + ivec3(0, 1, 0)), hashOf(corner + ivec3(1, 1, 0)), t.x), t.y);
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float least(vec3 v) {
    return min(v.x, min(v.y, v.z));
}

float greatest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

vec3 rotate(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

vec3 unrotate(vec4 q, vec3 v) {
    return rotate(vec4(-q.xyz, q.w), v);
}

// Makes a direction safe to divide by.
vec3 offAxis(vec3 direction) {
    return mix(direction, vec3(1e-8), lessThan(abs(direction), vec3(1e-8)));
}

// Where a ray enters and leaves the three slabs of a box.
void crossSlabs(vec3 origin, vec3 ray, vec3 lower, vec3 upper, out vec3 enter, out vec3 leave) {
    vec3 a = (lower - origin) / ray, b = (upper - origin) / ray;
    enter = min(a, b);
    leave = max(a, b);
}

// Where a ray leaves the aligned cube of `size` cells a side that holds a cell, along each axis.
vec3 leaveCube(vec3 origin, vec3 inverseRay, ivec3 cell, int size) {
    return (vec3(cell & -size) + step(0.0, inverseRay) * float(size) - origin) * inverseRay;
}

// The first texel of a block in an atlas that is 2^shift blocks across (atlas.h).
ivec3 blockOrigin(uint slot, int shift, int side) {
    int i = int(slot), mask = (1 << shift) - 1;
    return side * ivec3(i & mask, (i >> shift) & mask, i >> (2 * shift));
}

// How far along a ray it first meets the front of a plane, or FAR.
float meetPlanes(vec3 from, vec3 ray, out int which) {
    float nearest = FAR;
    which = 0;
    for (int i = 0; i < planeCount; ++i) {
        vec4 face = planes[i].face;
        float height = dot(face.xyz, from) - face.w, descent = -dot(face.xyz, ray);
        if (height > 0.0 && height < nearest * descent) {
            nearest = height / descent;
            which = i;
        }
    }
    return nearest;
}
