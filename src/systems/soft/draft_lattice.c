// Cloth and jelly: particles on a lattice, with the springs of a uniform material.
//
// A particle or a spring on the boundary has only some of the cells around it, and takes only that
// share of their mass or stiffness.
#include "systems/cube.h"
#include "systems/soft/draft.h"

typedef struct Lattice {
    m3SoftDraft draft;
    m3Cell last; // the highest coordinates
    m3Vec3 spacing;
} Lattice;

static int32_t indexOf(const Lattice* lattice, m3Cell at) {
    return at.x + (lattice->last.x + 1) * (at.y + (lattice->last.y + 1) * at.z);
}

static m3CellBox boxOf(const Lattice* lattice) {
    return (m3CellBox){{0, 0, 0}, lattice->last};
}

static double shareAlong(int32_t at, int32_t step, int32_t last) {
    return step == 0 && last > 0 && (at == 0 || at == last) ? 0.5 : 1.0;
}

// Of what runs from a particle by `step`.
static double shareOf(const Lattice* lattice, m3Cell at, m3Cell step) {
    return shareAlong(at.x, step.x, lattice->last.x) * shareAlong(at.y, step.y, lattice->last.y) *
           shareAlong(at.z, step.z, lattice->last.z);
}

// The lattice is centred on the pose. A size of zero is that of a sheet.
static Lattice lay(m3SoftBodies* softs, m3Pose pose, m3Vec3 size, m3Cell last) {
    Lattice lattice = {
        m3BeginSoftDraft(softs, (last.x + 1) * (last.y + 1) * (last.z + 1)),
        last,
        {size.x / (float)last.x, size.y / (float)m3MaxInt(last.y, 1), size.z / (float)last.z}};
    m3Vec3 spacing = lattice.spacing;
    double volume = (last.y > 0 ? spacing.y : M3_SKIN_THICKNESS) * spacing.x * spacing.z;
    m3Cell at = {0};
    while (!lattice.draft.lacks) {
        m3Particle* particle = lattice.draft.particles + indexOf(&lattice, at);
        m3Vec3 local = m3MulEach(spacing, m3Narrow(m3PointOfCell(at)));
        particle->position = m3WorldPoint(pose, m3MulAdd(local, -0.5f, size));
        particle->mass = (float)(volume * shareOf(&lattice, at, (m3Cell){0}));
        if (!m3CellBox_Advance(boxOf(&lattice), &at)) {
            break;
        }
    }
    return lattice;
}

// Links each particle to the one that is `step` from it. Alternate links go in together, so that a
// sweep favours no direction and its links seldom wait for each other.
static void linkAll(Lattice* lattice, m3Cell step, double stiffness) {
    for (int32_t parity = 0; parity < 2; ++parity) {
        m3Cell at = {0};
        do {
            m3Cell far = m3AddCells(at, step);
            int32_t along = step.x ? at.x : step.y ? at.y : at.z;
            if (along % 2 == parity && m3CellBox_Holds(boxOf(lattice), far)) {
                m3DraftLink(&lattice->draft, indexOf(lattice, at), indexOf(lattice, far),
                            stiffness * shareOf(lattice, at, step));
            }
        } while (m3CellBox_Advance(boxOf(lattice), &at));
    }
}

static void bendAll(Lattice* lattice, m3Cell step, double stiffness) {
    m3Cell at = {0};
    do {
        m3Cell before = m3SubCells(at, step), after = m3AddCells(at, step);
        if (m3CellBox_Holds(boxOf(lattice), before) && m3CellBox_Holds(boxOf(lattice), after)) {
            int32_t middle = indexOf(lattice, at);
            m3DraftBend(
                &lattice->draft,
                (int32_t[4]){indexOf(lattice, before), indexOf(lattice, after), middle, middle},
                stiffness * shareOf(lattice, at, step));
        }
    } while (m3CellBox_Advance(boxOf(lattice), &at));
}

typedef void QuadFn(Lattice* lattice, const int32_t corners[4], double stiffness);

// Visits the quads of one face of the lattice. Their corners run counter-clockwise from outside,
// and the diagonal from the first to the third alternates.
static void forEachQuad(Lattice* lattice, int32_t face, QuadFn* visit, double stiffness) {
    int32_t axis = face >> 1, last[3];
    int32_t u = (axis + (face & 1 ? 1 : 2)) % 3, v = 3 - axis - u;
    m3CellToArray(lattice->last, last);
    for (int32_t i = 0; i < last[u] * last[v]; ++i) {
        int32_t corners[4], column = i % last[u], row = i / last[u];
        for (int32_t k = 0; k < 4; ++k) {
            int32_t at[3];
            at[axis] = face & 1 ? last[axis] : 0;
            at[u] = column + (k == 1 || k == 2);
            at[v] = row + (k >= 2);
            corners[(k + column + row) % 4] = indexOf(lattice, m3CellFromArray(at));
        }
        visit(lattice, corners, stiffness);
    }
}

static void braceQuad(Lattice* lattice, const int32_t corners[4], double stiffness) {
    m3DraftLink(&lattice->draft, corners[0], corners[2], stiffness);
}

static void skinQuad(Lattice* lattice, const int32_t corners[4], double stiffness) {
    (void)stiffness;
    m3DraftTriangle(&lattice->draft, corners[0], corners[1], corners[2]);
    m3DraftTriangle(&lattice->draft, corners[0], corners[2], corners[3]);
}

m3SoftDraft m3DraftCloth(m3SoftBodies* softs, const m3ClothDef* cloth) {
    const int32_t top = 3;
    const m3Cell alongX = {1, 0, 0}, alongZ = {0, 0, 1};
    Lattice lattice = lay(softs, (m3Pose){cloth->position, m3NormalizeQuat(cloth->rotation)},
                          (m3Vec3){cloth->width, 0.0f, cloth->length},
                          (m3Cell){cloth->columns - 1, 0, cloth->rows - 1});
    if (lattice.draft.lacks) {
        return lattice.draft;
    }
    double x = lattice.spacing.x, z = lattice.spacing.z;
    forEachQuad(&lattice, top, braceQuad, cloth->shearStiffness);
    linkAll(&lattice, alongX, cloth->stiffness * z / x);
    linkAll(&lattice, alongZ, cloth->stiffness * x / z);
    bendAll(&lattice, alongX, 4.0 * cloth->bendStiffness * z / (x * x * x));
    bendAll(&lattice, alongZ, 4.0 * cloth->bendStiffness * x / (z * z * z));
    forEachQuad(&lattice, top, skinQuad, 0.0);
    return lattice.draft;
}

void m3JellyCounts(const m3JellyDef* jelly, int32_t counts[3]) {
    float perMetre = (float)(jelly->resolution - 1) / m3MaxComponent(jelly->halfExtents);
    for (int32_t axis = 0; axis < 3; ++axis) {
        float cells = perMetre * m3Component(jelly->halfExtents, axis);
        counts[axis] = 1 + m3ClampInt(m3FloorToInt(cells + 0.5f), 1, jelly->resolution - 1);
    }
}

// Every other cell is mirrored, so that the tetrahedra of neighbours meet face to face.
static void fillCells(Lattice* lattice, double modulus) {
    m3CellBox cells = {{0, 0, 0}, m3SubCells(lattice->last, (m3Cell){1, 1, 1})};
    m3Cell at = {0};
    do {
        for (int32_t i = 0; i < 5; ++i) {
            int32_t four[4];
            for (int32_t k = 0; k < 4; ++k) {
                int32_t corner = m3_cubeTetrahedra[i][k] ^ (at.x + at.y + at.z) % 2;
                m3Cell offset = {corner & 1, corner >> 1 & 1, corner >> 2};
                four[k] = indexOf(lattice, m3AddCells(at, offset));
            }
            m3DraftVolume(&lattice->draft, four, modulus);
        }
    } while (m3CellBox_Advance(cells, &at));
}

// Springs of k along the edges and face diagonals of cubes of side a have a shear modulus of k / a,
// and a bulk modulus 5 / 3 of that. The tetrahedra make up the rest, for a Poisson's ratio of 0.4.
m3SoftDraft m3DraftJelly(m3SoftBodies* softs, const m3JellyDef* jelly) {
    static const m3Cell steps[] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1}, {1, 1, 0}, {1, -1, 0},
                                   {0, 1, 1}, {0, 1, -1}, {1, 0, 1}, {1, 0, -1}};
    int32_t counts[3];
    m3JellyCounts(jelly, counts);
    Lattice lattice = lay(softs, (m3Pose){jelly->position, m3NormalizeQuat(jelly->rotation)},
                          m3Scale(2.0f, jelly->halfExtents),
                          m3SubCells(m3CellFromArray(counts), (m3Cell){1, 1, 1}));
    if (lattice.draft.lacks) {
        return lattice.draft;
    }
    m3Double3 spacing = m3Widen(lattice.spacing);
    double shear = jelly->stiffness / 2.8, bulk = jelly->stiffness / 0.6;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; ++i) {
        m3Double3 unit = m3PointOfCell(steps[i]);
        m3Double3 span = {unit.x * spacing.x, unit.y * spacing.y, unit.z * spacing.z};
        double side = spacing.x * spacing.y * spacing.z * m3DotD(unit, unit) / m3DotD(span, span);
        linkAll(&lattice, steps[i], shear * side);
    }
    fillCells(&lattice, bulk - 5.0 / 3.0 * shear);
    for (int32_t face = 0; face < 6; ++face) {
        forEachQuad(&lattice, face, skinQuad, 0.0);
    }
    m3SealSkin(&lattice.draft);
    return lattice.draft;
}
