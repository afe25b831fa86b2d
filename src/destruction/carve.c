// The cells that a carve or a blast takes from one shape.
#include "destruction/blast.h"

// A carve in the cell coordinates of one shape.
typedef struct Carver {
    m3Destruction* destruction;
    const m3Blast* blast;
    int32_t shape;
    m3Brush brush;
    m3Vec3 axis;
    double ragged;
    int64_t counts[M3_PALETTE_SIZE]; // of the cells taken, by palette index
} Carver;

static m3Double3 offsetOf(const Carver* carver, m3Cell place, m3Double3 inBrick) {
    return m3SubD(m3AddD(m3PointOfCell(m3BrickOrigin(place)), inBrick), carver->brush.start);
}

static m3Brick withinCone(const Carver* carver, m3Cell place, m3Brick cells) {
    m3Brick within = {{0}};
    for (m3Cell cell; m3Brick_Pop(&cells, &cell);) {
        if (m3IsInCone(carver->blast, carver->axis, offsetOf(carver, place, m3PointOfCell(cell)))) {
            m3Brick_Add(&within, cell);
        }
    }
    return within;
}

// The rim only ever moves inwards, by up to half the radius. The direction of a brick's middle
// bounds it for the whole brick, so only the cells between those bounds need their own.
static m3Brick withinRim(const Carver* carver, m3Cell place, m3Brick cells, double radius) {
    const m3Rim* rim = carver->blast->rim;
    double most = 0.5 * carver->ragged * radius;
    m3Double3 middle = offsetOf(carver, place, (m3Double3){3.5, 3.5, 3.5});
    double depth = m3Rim_Depth(rim, m3NormalizeD(middle));
    double clearance = m3MaxDouble(m3LengthD(middle) - M3_BRICK_REACH, 1.0);
    double doubt = M3_RIM_SLOPE * M3_BRICK_REACH / clearance;

    m3Brush bound = carver->brush;
    bound.radius = radius - most * m3MaxDouble(depth - doubt, 0.0);
    cells = m3Brush_Cells(&bound, place, &cells);
    bound.radius = radius - most * m3MinDouble(depth + doubt, 1.0);
    m3Brick within = m3Brush_Cells(&bound, place, &cells);
    cells = m3Brick_Minus(&cells, &within);
    for (m3Cell cell; m3Brick_Pop(&cells, &cell);) {
        m3Double3 offset = offsetOf(carver, place, m3PointOfCell(cell));
        if (m3LengthD(offset) <= radius - most * m3Rim_Depth(rim, m3NormalizeD(offset))) {
            m3Brick_Add(&within, cell);
        }
    }
    return within;
}

// Those of `among` that go, if they all have this toughness.
static m3Brick carvedCells(const Carver* carver, m3Cell place, const m3Brick* among,
                           float toughness) {
    m3Brush brush = carver->brush;
    const m3Blast* blast = carver->blast;
    brush.radius /= blast ? (double)toughness : 1.0;
    m3Brick cells = m3Brush_Cells(&brush, place, among);
    if (!blast || m3Brick_IsEmpty(&cells)) {
        return cells;
    }
    if (!m3IsZero(blast->axis)) {
        cells = withinCone(carver, place, cells);
    }
    if (carver->ragged > 0.0) {
        cells = withinRim(carver, place, cells, brush.radius);
    }
    if (blast->def->occlusion) {
        m3Brick shielded = m3ShieldedCells(carver->destruction, blast->def, blast->horizon,
                                           &(m3Spot){cells, place, carver->shape},
                                           blast->def->voxelCarve / toughness);
        cells = m3Brick_Minus(&cells, &shielded);
    }
    return cells;
}

static m3Brick carveByMaterial(Carver* carver, const m3BrickCursor* at, const m3Palette* palette) {
    m3BrickData data;
    m3BrickPool_Load(&carver->destruction->pool, at->ref, &data);
    data.varying &= M3_INDEX_MASK;
    m3Brick taken = {{0}};
    m3Brick left = m3Brick_FromBox(at->place, carver->brush.box);
    for (left = m3Brick_And(&left, at->solid); !m3Brick_IsEmpty(&left);) {
        m3Brick same;
        uint32_t index = m3BrickData_TakeValue(&data, &left, &same) & M3_INDEX_MASK;
        same = carvedCells(carver, at->place, &same, palette->materials[index].toughness);
        carver->counts[index] += m3Brick_Count(&same);
        taken = m3Brick_Or(&taken, &same);
    }
    return taken;
}

void m3DescribeCut(const m3Destruction* destruction, m3Draft* draft,
                   const int64_t counts[M3_PALETTE_SIZE]) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Matter* before = &destruction->shapes[draft->shape].matter;
    m3Moments taken = m3Moments_Minus(&before->moments, &draft->matter.moments);
    m3CarveEvent event = {.shape = m3ShapeIdOf(dynamics, draft->shape),
                          .body = m3BodyIdOf(dynamics, dynamics->shapes[draft->shape].body),
                          .cellCount = before->cells.cellCount - draft->matter.cells.cellCount,
                          .center =
                              m3PointFromCells(destruction, draft->shape, m3Moments_Center(&taken)),
                          .cause = destruction->edit->cause};
    for (int32_t index = 1; index < M3_PALETTE_SIZE; ++index) {
        if (counts[index] > counts[event.material]) {
            event.material = index;
        }
    }
    draft->carve = event;
}

// The radius grows by what rounding the arguments to float may have cost, so that a centre which
// the host put on the boundary is inside.
static m3Brush brushOf(const m3Destruction* destruction, int32_t shape, const m3CarveDef* cut) {
    const m3VoxelShape* record = destruction->shapes + shape;
    m3Double3 start = m3PointInCells(destruction, shape, cut->position);
    m3Double3 end = m3PointInCells(destruction, shape, m3Offset(cut->position, cut->translation));
    m3Double3 travel = m3SubD(end, start);
    double radius = (double)cut->radius / (double)record->view.cellSize;
    radius += 3e-7 * (radius + m3LengthD(start) + m3LengthD(travel));
    start = m3SubD(start, (m3Double3){0.5, 0.5, 0.5});
    return m3RoundBrush(start, travel, radius, record->matter.cells.bounds);
}

void m3CarveDraft(m3Destruction* destruction, m3Draft* draft, const m3CarveDef* cut,
                  const m3Blast* blast) {
    const m3Matter* live = &destruction->shapes[draft->shape].matter;
    const m3Edit* edit = destruction->edit;
    Carver carver = {.destruction = destruction,
                     .blast = blast,
                     .shape = draft->shape,
                     .brush = brushOf(destruction, draft->shape, cut)};
    if (blast) {
        const m3Dynamics* dynamics = destruction->dynamics;
        m3Pose pose = m3ShapePose(dynamics, dynamics->shapes + draft->shape);
        carver.axis = m3InvRotate(pose.rotation, blast->axis);
        carver.ragged = live->palette ? (double)blast->def->ragged : 0.0;
    }
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &live->cells, &destruction->pool, carver.brush.box);
    while (!(live->palette && edit->isOutOfRoom) && m3BrickCursor_Next(&at)) {
        m3BrickData taken;
        taken.common = taken.varying = 0;
        taken.solid = live->palette ? carveByMaterial(&carver, &at, live->palette)
                                    : carvedCells(&carver, at.place, at.solid, 1.0f);
        m3EraseCells(destruction, draft, at.place, &taken.solid, &draft->cut);
        if (live->palette && edit->chipSize > 0.0f && !edit->isOutOfRoom) {
            m3PutOnBudget(destruction, &draft->rubble, at.place,
                          m3BrickPool_Store(&destruction->pool, &taken));
        }
    }
    if (!m3CellBox_IsEmpty(draft->cut)) {
        m3DescribeCut(destruction, draft, carver.counts);
    }
}
