#include "destruction/shatter.h"

#include "core/hash.h"
#include "destruction/search.h"

enum {
    SITES_ACROSS = 10, // enough for a brick, when sites are a cell or more apart
    SITE_COUNT = SITES_ACROSS * SITES_ACROSS * SITES_ACROSS
};

// The sites around one brick. Lengths are in site spacings, from the first site's lattice point.
typedef struct Sites {
    m3Cell first;
    m3Vec3 corner; // the brick's first cell
    float step;    // from a cell to the next
    m3Vec3 points[SITE_COUNT];
    int16_t firstCell[SITE_COUNT]; // the cells that are nearest to each, as a list
    int16_t nextCell[512];
} Sites;

static int32_t siteIndex(m3Cell site) {
    return site.x + SITES_ACROSS * (site.y + SITES_ACROSS * site.z);
}

// Neighbours are all that must differ, so the coordinates may wrap.
static uint32_t chipOf(const Sites* sites, m3Cell site) {
    m3Cell at = m3AddCells(sites->first, site);
    return (uint32_t)((at.x & 1023) | (at.y & 1023) << 10 | (at.z & 1023) << 20);
}

static float jitter(uint64_t bits) {
    return 0.8f * ((float)(bits & 0xffff) * 0x1p-16f - 0.5f);
}

// Returns the box of the sites that it placed.
static m3CellBox placeSites(Sites* sites, m3Cell place, double spacing, uint32_t seed) {
    m3Double3 corner = m3ScaleD(1.0 / spacing, m3PointOfCell(m3BrickOrigin(place)));
    sites->first = m3FloorToCell(corner);
    sites->corner = m3Narrow(m3SubD(corner, m3PointOfCell(sites->first)));
    sites->step = (float)(1.0 / spacing);
    m3Vec3 last = m3Add(sites->corner, m3Splat(7.0f * sites->step));
    m3CellBox box = {{0, 0, 0}, {(int32_t)last.x + 1, (int32_t)last.y + 1, (int32_t)last.z + 1}};
    m3Cell site = box.lower;
    do {
        uint64_t bits = m3Scramble(m3HashWord(seed, chipOf(sites, site)));
        m3Vec3 offset = {jitter(bits), jitter(bits >> 16), jitter(bits >> 32)};
        sites->points[siteIndex(site)] = m3Add(m3Narrow(m3PointOfCell(site)), offset);
        sites->firstCell[siteIndex(site)] = M3_NONE;
    } while (m3CellBox_Advance(box, &site));
    return box;
}

// Only the eight sites at the corners of the cell's own lattice cube compete.
static void assign(Sites* sites, m3Cell cell) {
    m3Vec3 point = m3MulAdd(sites->corner, sites->step, m3Narrow(m3PointOfCell(cell)));
    int32_t base = siteIndex((m3Cell){(int32_t)point.x, (int32_t)point.y, (int32_t)point.z});
    int32_t nearest = base;
    float least = FLT_MAX;
    for (int32_t i = 0; i < 8; ++i) {
        int32_t site = base + siteIndex((m3Cell){i & 1, i >> 1 & 1, i >> 2});
        float squared = m3LengthSquared(m3Sub(sites->points[site], point));
        nearest = squared < least ? site : nearest;
        least = m3Min(squared, least);
    }
    int32_t index = cell.x + 8 * cell.y + 64 * cell.z;
    sites->nextCell[index] = sites->firstCell[nearest];
    sites->firstCell[nearest] = (int16_t)index;
}

// Bricks come after their neighbours towards -x, -y and -z, so those faces find every link.
static void addPart(m3Parts* table, const m3Spot* spot, uint32_t chip) {
    m3Parts_Add(table, spot, chip, M3_NONE, false);
    for (int32_t face = 0; face < 6; face += 2) {
        m3Spot beyond = {m3Brick_Across(&spot->cells, face), m3CellBeyond(spot->place, face),
                         spot->shape};
        if (m3Brick_IsEmpty(&beyond.cells)) {
            continue;
        }
        for (int32_t part = M3_NONE; (part = m3Parts_NextAt(table, &beyond, part)) != M3_NONE;) {
            const m3Part* known = table->parts + part;
            if (known->chip == chip && m3Brick_Meets(&known->spot.cells, &beyond.cells)) {
                m3Parts_Merge(table, known->side, table->sideCount - 1);
            }
        }
    }
}

// False if the table has no room for the parts.
static bool shatterBrick(m3Parts* table, m3Spot spot, double spacing, uint32_t seed) {
    Sites sites;
    m3CellBox box = placeSites(&sites, spot.place, spacing, seed);
    for (m3Cell cell; m3Brick_Pop(&spot.cells, &cell);) {
        assign(&sites, cell);
    }
    m3Cell site = box.lower;
    do {
        m3Brick left = {{0}};
        for (int32_t i = sites.firstCell[siteIndex(site)]; i != M3_NONE; i = sites.nextCell[i]) {
            m3Brick_Add(&left, (m3Cell){i, i >> 3, i >> 6});
        }
        while (!m3Brick_IsEmpty(&left)) {
            if (table->count == table->capacity) {
                return false;
            }
            spot.cells = m3Brick_FirstPart(&left, &left);
            left = m3Brick_Minus(&left, &spot.cells);
            addPart(table, &spot, chipOf(&sites, site));
        }
    } while (m3CellBox_Advance(box, &site));
    return true;
}

// A side that is kept makes no fragment, and its cells have gone already.
static void dropSlivers(m3Parts* table, int32_t leastCells) {
    for (int32_t side = 0; side < table->sideCount; ++side) {
        table->sides[side].mass = 0.0;
    }
    for (int32_t part = 0; part < table->count; ++part) {
        m3Side* side = m3Parts_SideOf(table, part);
        side->mass += m3Brick_Count(&table->parts[part].spot.cells);
        side->isKept = side->mass < leastCells;
    }
}

void m3Shatter(m3Destruction* destruction, m3Draft* draft) {
    m3Edit* edit = destruction->edit;
    m3Parts* table = &destruction->search->table;
    m3CellSet* rubble = &draft->rubble;
    if (!rubble->root) {
        return;
    }
    double cellSize = (double)destruction->shapes[draft->shape].view.cellSize;
    double spacing = m3MaxDouble((double)draft->chipSize / cellSize, 1.0);
    m3Parts_Clear(table);
    m3BrickCursor at;
    m3BrickCursor_Start(&at, rubble, &destruction->pool, rubble->bounds);
    while (!edit->isOutOfRoom && m3BrickCursor_Next(&at)) {
        m3Spot spot = {*at.solid, at.place, draft->shape};
        edit->isOutOfRoom = !shatterBrick(table, spot, spacing, edit->seed);
    }
    destruction->usage = m3AddUsage(destruction->usage, -1, rubble->usage);
    m3CellSet_Release(rubble, &destruction->pool);
    if (!edit->isOutOfRoom) {
        dropSlivers(table, edit->leastChipCells);
        m3LoosenParts(destruction, table);
    }
}
