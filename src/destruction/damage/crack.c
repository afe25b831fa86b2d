// The ball of cells around a blow that its energy pays for.
#include "destruction/damage/blow.h"

// Cracking a cell loose takes this share of the work that crushes it.
#define CRACK_SHARE 0.5f

// Cells that take this many times the work of those that were struck are left whole, as a frame is
// around a pane.
#define SPARED_RATIO 3.0f

// In cells.
#define LARGEST_RADIUS 128.0
#define SMALLEST_CHIP 3.5f

enum {
    CHIPS_IN_A_CRACK = 6, // whole ones; its rim cuts several times as many
    SLIVER_CELLS = 5      // a chip of fewer is dust
};

typedef struct Ball {
    m3Destruction* destruction;
    int32_t shape;
    m3Double3 center;
    float work; // of the cells that were struck
    double radius;

    // What it holds, with a cell as the unit of volume.
    int64_t count;
    float totalWork, totalDensity;
} Ball;

// The cells of a brick that a ball would take, which it adds to its sums.
static m3Brick gather(Ball* ball, const m3Brush* brush, const m3BrickCursor* at) {
    const m3Destruction* destruction = ball->destruction;
    const m3Palette* palette = destruction->shapes[ball->shape].matter.palette;
    const m3Brick* solid =
        m3CellSet_Brick(m3DraftCells(destruction, ball->shape), &destruction->pool, at->place);
    m3BrickData data;
    m3BrickPool_Load(&destruction->pool, at->ref, &data);
    data.varying &= M3_INDEX_MASK;
    m3Brick taken = {{0}};
    for (m3Brick left = m3Brush_Cells(brush, at->place, solid); !m3Brick_IsEmpty(&left);) {
        m3Brick same;
        uint32_t index = m3BrickData_TakeValue(&data, &left, &same) & M3_INDEX_MASK;
        float work = m3CrushWork(palette->materials + index);
        if (work <= SPARED_RATIO * ball->work) {
            int32_t count = m3Brick_Count(&same);
            ball->count += count;
            ball->totalWork += (float)count * work;
            ball->totalDensity += (float)count * palette->materials[index].density;
            taken = m3Brick_Or(&taken, &same);
        }
    }
    return taken;
}

// Sums what the ball holds. Unless `chipSize` is below zero, it breaks those cells too.
static void sweep(Ball* ball, float chipSize) {
    const m3CellSet* cells = &ball->destruction->shapes[ball->shape].matter.cells;
    m3Double3 center = m3SubD(ball->center, (m3Double3){0.5, 0.5, 0.5});
    m3Brush brush = m3RoundBrush(center, (m3Double3){0}, ball->radius, cells->bounds);
    ball->count = 0;
    ball->totalWork = ball->totalDensity = 0.0f;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, cells, &ball->destruction->pool, brush.box);
    while (m3BrickCursor_Next(&at)) {
        m3Brick taken = gather(ball, &brush, &at);
        if (chipSize >= 0.0f) {
            m3ChipCells(ball->destruction, ball->shape, at.place, &taken, chipSize);
        }
    }
}

static float cellSizeOf(const Ball* ball) {
    return ball->destruction->shapes[ball->shape].view.cellSize;
}

// Grows the ball while the energy pays. In a thin shape it spreads further than in a thick one, but
// not so far that a blow would jump to another wall.
static void grow(Ball* ball, float energy) {
    float size = cellSizeOf(ball), budget = energy / (size * size * size);
    int64_t most = m3BreakableCells(ball->destruction, ball->shape);
    double mostCubed = 16.0 * (double)(budget / ball->work);
    Ball next = *ball;
    next.radius = 0.9;
    while (next.radius < LARGEST_RADIUS && ball->count < most &&
           next.radius * next.radius * next.radius < mostCubed) {
        sweep(&next, -1.0f);
        if (next.totalWork > budget || next.count > most) {
            return;
        }
        *ball = next;
        next.radius *= 1.15;
    }
}

void m3DigCrater(m3Destruction* destruction, int32_t shape, m3Double3 point, float work,
                 float energy) {
    Ball ball = {.destruction = destruction, .shape = shape, .center = point, .work = work};
    grow(&ball, energy);
    if (ball.count > 0) {
        sweep(&ball, 0.0f);
    }
}

m3Crack m3CrackAround(m3Destruction* destruction, int32_t shape, m3Double3 point, float work,
                      float energy) {
    Ball ball = {.destruction = destruction, .shape = shape, .center = point, .work = work};
    grow(&ball, energy / CRACK_SHARE);
    if (ball.count == 0) {
        return (m3Crack){0};
    }
    float chip = SMALLEST_CHIP, size = cellSizeOf(&ball);
    while (CHIPS_IN_A_CRACK * chip * chip * chip < (float)ball.count) {
        chip *= 1.1f;
    }
    destruction->edit->leastChipCells = SLIVER_CELLS;
    destruction->edit->seed = (uint32_t)destruction->shapes[shape].matter.cells.hash;
    sweep(&ball, chip * size);
    return (m3Crack){m3PointFromCells(destruction, shape, point), (float)ball.radius * size,
                     ball.totalDensity * size * size * size};
}
