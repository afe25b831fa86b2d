#include "systems/fire/spread.h"

#include "systems/probe.h"

// A touching patch of flammability 1 catches at this rate, in 1/s: less below and upwind, and up to
// several times more above and downwind.
#define CATCH_RATE 1.2f

// How far a tongue reaches, in m: in any direction, and then along the draught.
#define TONGUE_REACH 0.55f
#define TONGUE_LEAN 0.45f

// A wind of this speed, in m/s, bends a flame by 45 degrees.
#define BENDING_WIND 5.0f

#define SMOKE_CHANCE 0.4f

// Where the hot air goes; at most a unit long.
static m3Vec3 draughtOf(const m3Dynamics* dynamics) {
    return m3ClampLength(m3MulAdd(m3UpOf(dynamics), 1.0f / BENDING_WIND, dynamics->settings.wind),
                         1.0f);
}

// A flammable cell that touches the fuel, in the patch beyond one of its faces.
static bool findNeighbour(const m3Destruction* destruction, const m3Spot* fuel, int32_t face,
                          m3Cell* cell) {
    int32_t side = m3PatchSide(destruction, fuel->shape);
    m3Cell first = m3Brick_BoundsAt(&fuel->cells, fuel->place).lower;
    m3Cell step = m3CellBeyond((m3Cell){0, 0, 0}, face);
    m3Cell corner = {(first.x & -side) + side * step.x, (first.y & -side) + side * step.y,
                     (first.z & -side) + side * step.z};
    m3Spot next = {.place = m3BrickOfCell(corner), .shape = fuel->shape};
    m3Brick touched = m3SameCell(next.place, fuel->place) ? m3Brick_Dilate(&fuel->cells)
                                                          : m3Brick_Across(&fuel->cells, face);
    m3Brick patch = m3Brick_FromBox(
        next.place,
        (m3CellBox){corner, m3AddCells(corner, (m3Cell){side - 1, side - 1, side - 1})});
    m3Brick flammable = m3FlammableCells(destruction, fuel->shape, next.place);
    next.cells = m3Brick_And(&touched, &patch);
    next.cells = m3Brick_And(&next.cells, &flammable);
    if (!m3Brick_Pop(&next.cells, cell)) {
        return false;
    }
    *cell = m3AddCells(m3BrickOrigin(next.place), *cell);
    return true;
}

void m3SpreadByTouch(m3Fire* fire, const m3Spot* fuel, bool isFierce) {
    const m3Destruction* destruction = fire->destruction;
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Quat rotation = m3ShapePose(dynamics, dynamics->shapes + fuel->shape).rotation;
    m3Vec3 draught = m3InvRotate(rotation, draughtOf(dynamics));
    for (int32_t face = 0; face < 6; ++face) {
        m3Cell cell;
        if (!findNeighbour(destruction, fuel, face, &cell)) {
            continue;
        }
        float along = (face & 1 ? 1.0f : -1.0f) * m3Component(draught, face >> 1);
        float chance = CATCH_RATE * M3_FIRE_TICK * (1.0f + (along > 0.0f ? 2.0f : 0.6f) * along);
        chance = (isFierce ? 2.0f : chance) * m3FlammabilityAt(destruction, fuel->shape, cell);
        if (m3Dice_Share(&fire->dice) < chance) {
            m3Fire_Catch(fire, fuel->shape, cell);
        }
    }
}

void m3PassOn(m3Fire* fire, int32_t index, const m3Spot* fuel) {
    for (int32_t face = 0; face < 6; ++face) {
        m3Cell cell;
        if (findNeighbour(fire->destruction, fuel, face, &cell) &&
            !m3Fire_IsBurning(fire, fuel->shape, cell)) {
            m3Fire_Move(fire, index, fuel->shape, cell);
            return;
        }
    }
}

// A tongue's way out of the solid that it starts in, as a share of its length.
typedef struct Exit {
    const m3Palette* palette;
    double fraction;
} Exit;

static bool passThrough(const m3LocalSpan* span, void* context) {
    Exit* exit = context;
    if (span->enter > exit->fraction + 1e-6) {
        return false;
    }
    exit->fraction =
        exit->palette->materials[span->material].flammability > 0.0f ? span->exit : 1.0;
    return exit->fraction < 1.0;
}

// 1 if it never gets out, or if what does not burn is in the way.
static float wayOut(const m3Destruction* destruction, int32_t slot, m3Pos3 origin, m3Vec3 tongue) {
    const m3Shape* shape = destruction->dynamics->shapes + slot;
    if (shape->type != m3_volumeShape) {
        return 0.0f;
    }
    m3Pose pose = m3ShapePose(destruction->dynamics, shape);
    Exit exit = {destruction->shapes[slot].matter.palette, 0.0};
    m3Collider_Trace(&shape->collider, m3LocalPoint(pose, origin),
                     m3InvRotate(pose.rotation, tongue), passThrough, &exit);
    return (float)exit.fraction;
}

static void scorch(m3Fire* fire, const m3ProbeHit* hit) {
    const m3Destruction* destruction = fire->destruction;
    m3Pin near;
    if (destruction->dynamics->shapes[hit->shape].type != m3_volumeShape) {
        return;
    }
    float depth = 0.25f * destruction->shapes[hit->shape].view.cellSize;
    if (m3PinNear(destruction, hit->shape, m3Offset(hit->point, m3Scale(-depth, hit->normal)),
                  &near)) {
        m3Cell cell = m3CellFromArray(near.cell);
        if (m3Dice_Share(&fire->dice) < m3FlammabilityAt(destruction, hit->shape, cell)) {
            m3Fire_Catch(fire, hit->shape, cell);
        }
    }
}

void m3Lick(m3Fire* fire, int32_t shape, m3Pos3 origin) {
    const m3Destruction* destruction = fire->destruction;
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Vec3 tongue = m3MulAdd(m3Scale(TONGUE_LEAN, draughtOf(dynamics)), TONGUE_REACH,
                             m3DirectionOfBits(m3Dice_Bits(&fire->dice)));
    if (dynamics->shapes[shape].type == m3_volumeShape) {
        // It must get out of a large cell, and as far again.
        tongue = m3Scale(m3Max(4.0f * destruction->shapes[shape].view.cellSize, 1.0f), tongue);
    }
    float out = wayOut(destruction, shape, origin, tongue);
    m3ProbeHit hit;
    if (out >= 1.0f) {
        return;
    }
    if (m3Probe_Cast(&M3_AIR_PROBE(dynamics), NULL, (m3Pose){origin, M3_IDENTITY_QUAT}, tongue,
                     &hit)) {
        scorch(fire, &hit);
    }
    if (hit.fraction > out + 0.05f && m3Dice_Share(&fire->dice) < SMOKE_CHANCE) {
        m3SmokeDef puff = m3DefaultSmokeDef();
        puff.position = m3Offset(origin, m3Scale(0.5f * (out + hit.fraction), tongue));
        puff.count = 1;
        puff.velocity = m3UpOf(dynamics);
        m3Smoke_Emit(fire->smoke, &puff);
    }
}
