// A ray through a tile of a voxel shape (tiles.h): cubes of 32 cells, then bricks, then cells.
uniform usampler3D nodeAtlas, brickAtlas, paletteAtlas;

struct CellHit {
    float depth;
    vec3 normal;
    ivec3 cell;
    uint look;    // the first word of its palette entry
    uint surface; // and the second
    float heat;   // its brick's stress, from 0 to 1
};

const uint GLASS_BIT = 0x80000000u;

uint paletteWord(Instance tile, uint index) {
    ivec3 texel = ivec3(index & 7u, (index >> 3) & 7u, index >> 6);
    return texelFetch(paletteAtlas, blockOrigin(uint(tile.palette), 4, 8) + texel, 0).r;
}

// Finds the first cell nearer than `limit`. It passes through cells that have a bit of `ignored`.
bool march(Instance tile, vec3 worldRay, float limit, uint ignored, out CellHit hit) {
    vec3 origin = unrotate(tile.rotation, -tile.position) / tile.scale, enter, leave;
    vec3 ray = offAxis(unrotate(tile.rotation, worldRay)) / tile.scale;
    crossSlabs(origin, ray, tile.lower, tile.upper, enter, leave);
    float start = max(greatest(enter), NEAR), t = 0.0;
    float end = min(least(leave), limit) - start - 1e-3 * tile.scale;
    origin += start * ray;

    vec3 nudged = origin + 2e-4 * sign(ray), inverseRay = 1.0 / ray;
    vec3 face = step(greatest(enter), enter);
    ivec3 root = blockOrigin(uint(tile.node), 6, 4), cell;
    uint brick = 0u, value = 0u;
    // A ray crosses at most 3 * 128 cells.
    for (int i = 0; i < 400 && t < end && value == 0u; ++i) {
        cell = ivec3(clamp(nudged + t * ray, tile.lower, tile.upper - 0.5));
        uint group = texelFetch(nodeAtlas, root + (cell >> 5), 0).r;
        brick = texelFetch(nodeAtlas, blockOrigin(group, 6, 4) + ((cell >> 3) & 3), 0).r;
        value = texelFetch(brickAtlas, blockOrigin(brick & 0xffffffu, 6, 8) + (cell & 7), 0).r;
        if (value != 0u && (paletteWord(tile, value) & ignored) != 0u) {
            value = 0u;
        }
        if (value == 0u) {
            leave = leaveCube(origin, inverseRay, cell, group == 0u ? 32 : brick == 0u ? 8 : 1);
            t = least(leave);
            face = step(leave, vec3(t));
        }
    }
    vec3 normal = rotate(tile.rotation, -sign(ray) * normalize(face));
    hit = CellHit(start + t, normal, cell + ivec3(tile.corner), paletteWord(tile, value),
                  paletteWord(tile, value + 256u), float(brick >> 24) / 255.0);
    return value != 0u;
}

vec3 colorOf(CellHit hit) {
    return pow(vec3((uvec3(hit.look) >> uvec3(16, 8, 0)) & 0xffu) / 255.0, vec3(2.2));
}
