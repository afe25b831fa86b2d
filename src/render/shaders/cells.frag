// Voxel shapes into the G-buffer. `source` holds the depths of the nearer tiles, drawn before.
flat in vec4 rows[8];

// Cells differ a little in shade: bricks in staggered pairs, wood in planks, the rest one by one.
float grainOf(CellHit hit) {
    uint pattern = (hit.look >> 24) & 3u;
    ivec3 cell = hit.cell, unit = cell;
    if (pattern == 1u) {
        unit.xz = (cell.xz + (cell.y & 1)) >> 1;
    } else if (pattern == 2u) {
        unit = ivec3((cell.x + 5 * cell.y) >> 3, cell.y, (cell.z + 3 * cell.y) >> 3);
    }
    float strength = float((hit.look >> 26) & 31u) / 31.0;
    return 1.0 + strength * (0.75 * hashOf(unit) + 0.25 * hashOf(cell + 999) - 0.5);
}

// Blue for no load, through green and yellow, to red at the breaking point.
vec3 heatColor(float heat) {
    vec3 color = clamp(1.5 - abs(3.2 * heat + 0.4 - vec3(3.0, 2.0, 1.0)), 0.05, 0.9);
    return color * color;
}

void main() {
    Instance tile = unpackInstance(rows);
    vec3 ray = rayThrough(gl_FragCoord.xy);
    CellHit hit;
    if (!march(tile, ray, texelFetch(source, ivec2(gl_FragCoord.xy), 0).r * FAR, GLASS_BIT, hit)) {
        discard;
    }
    vec3 albedo = mix(colorOf(hit), tile.color, tile.tint);
    albedo = hit.heat > 0.0 ? heatColor(hit.heat) : min(albedo * grainOf(hit), 0.95);
    vec2 finish = vec2(uvec2(hit.surface, hit.surface >> 8) & 0xffu) / 255.0;
    float emission = float(hit.surface >> 16) / 256.0;
    writeSurface(hit.depth, hit.normal, velocityOf(tile, hit.depth * ray), tile.clearance,
                 Surface(albedo, finish.x, finish.y * (1.0 - tile.tint), emission));
}
