// Rays through cells. The walk is in doubles and in units of cells, and it measures each crossing
// from the ray's origin, so no error builds up along the way.
#include "collision/cells/cells.h"
#include "collision/cells/occupancy.h"

typedef struct Walk {
    const m3CellView* view;
    double origin[3], translation[3], inverse[3];
    double fraction; // at which the ray entered `cell`
    double end;      // the last fraction of interest within the bounds
    int32_t cell[3];
    int32_t face; // of `cell`, by which the ray entered it; -1 if it starts there
    const m3Brick* brick;
} Walk;

static double crossing(const Walk* walk, int32_t axis, int32_t plane) {
    return ((double)plane - walk->origin[axis]) * walk->inverse[axis];
}

// The cell from `first` to `last` along an axis that the ray is in. On a boundary it is still in
// the one that it comes from, so a ray that starts on a face and points inwards hits that face.
static int32_t cellAlong(const Walk* walk, int32_t axis, int32_t first, int32_t last) {
    double place = walk->origin[axis] + walk->fraction * walk->translation[axis];
    int32_t cell = (int32_t)m3MinDouble(m3MaxDouble(place, first), last + 1);
    cell -= walk->translation[axis] > 0.0 && (double)cell == place;
    return m3ClampInt(cell, first, last);
}

static void findBrick(Walk* walk) {
    m3Cell place = m3BrickOfCell(m3CellFromArray(walk->cell));
    walk->brick = m3CellSet_Brick(walk->view->set, walk->view->pool, place);
}

// False if the ray misses the bounds.
static bool startWalk(Walk* walk, const m3CellView* view, m3Vec3 origin, m3Vec3 translation,
                      float maxFraction) {
    *walk = (Walk){.view = view, .end = (double)maxFraction, .face = -1};
    for (int32_t axis = 0; axis < 3; ++axis) {
        double start = (double)m3Component(origin, axis) / (double)view->cellSize;
        double along = (double)m3Component(translation, axis) / (double)view->cellSize;
        walk->origin[axis] = start;
        walk->translation[axis] = along;
        if (along == 0.0) {
            if (!(start >= view->lower[axis] && start <= view->upper[axis])) {
                return false;
            }
            continue;
        }
        walk->inverse[axis] = 1.0 / along;
        double enter = crossing(walk, axis, (along > 0.0 ? view->lower : view->upper)[axis]);
        double leave = crossing(walk, axis, (along > 0.0 ? view->upper : view->lower)[axis]);
        if (enter >= walk->fraction) {
            walk->fraction = enter;
            walk->face = 2 * axis + (along < 0.0);
        }
        walk->end = m3MinDouble(walk->end, leave);
    }
    if (m3Cells_IsEmpty(view) || !(walk->fraction <= walk->end)) {
        return false;
    }
    for (int32_t axis = 0; axis < 3; ++axis) {
        walk->cell[axis] = cellAlong(walk, axis, view->lower[axis], view->upper[axis] - 1);
    }
    if (walk->face >= 0) {
        int32_t axis = walk->face >> 1;
        walk->cell[axis] = walk->face & 1 ? view->upper[axis] - 1 : view->lower[axis];
    }
    findBrick(walk);
    return true;
}

// Steps out of the cell, or out of the whole brick if that is empty. False at the walk's end.
static bool advance(Walk* walk) {
    int32_t within = walk->brick == &m3_emptyBrick ? 7 : 0;
    int32_t exitAxis = -1;
    double exit = DBL_MAX;
    for (int32_t axis = 0; axis < 3; ++axis) {
        double along = walk->translation[axis];
        int32_t plane = along > 0.0 ? (walk->cell[axis] | within) + 1 : walk->cell[axis] & ~within;
        if (along != 0.0 && crossing(walk, axis, plane) < exit) {
            exit = crossing(walk, axis, plane);
            exitAxis = axis;
        }
    }
    if (exitAxis < 0 || exit > walk->end) {
        return false;
    }

    walk->fraction = m3MaxDouble(walk->fraction, exit);
    for (int32_t axis = 0; axis < 3; ++axis) {
        int32_t cell = walk->cell[axis];
        bool rises = walk->translation[axis] > 0.0;
        if (axis == exitAxis) {
            walk->cell[axis] = rises ? (cell | within) + 1 : (cell & ~within) - 1;
            walk->face = 2 * axis + !rises;
        } else if (within != 0 && walk->translation[axis] != 0.0) {
            walk->cell[axis] = rises ? cellAlong(walk, axis, cell, cell | within)
                                     : cellAlong(walk, axis, cell & ~within, cell);
        }
    }
    if ((walk->cell[exitAxis] & 7) == (walk->face & 1 ? 7 : 0)) {
        findBrick(walk);
    }
    return walk->cell[exitAxis] >= walk->view->lower[exitAxis] &&
           walk->cell[exitAxis] < walk->view->upper[exitAxis];
}

static bool isInSolid(const Walk* walk) {
    return m3Brick_Has(walk->brick, m3CellFromArray(walk->cell));
}

bool m3Cells_CastRay(const m3CellView* view, m3Vec3 origin, m3Vec3 translation, float maxFraction,
                     m3LocalHit* hit) {
    Walk walk;
    for (bool more = startWalk(&walk, view, origin, translation, maxFraction); more;
         more = advance(&walk)) {
        m3Cell cell = m3CellFromArray(walk.cell);
        if (walk.face >= 0 && isInSolid(&walk) &&
            !m3Cells_IsCovered(view, m3QuadOfCell(cell), walk.face)) {
            hit->fraction = (float)walk.fraction;
            hit->normal = m3AlongAxis(walk.face >> 1, walk.face & 1 ? 1.0f : -1.0f);
            m3CellToArray(cell, hit->cell);
            return true;
        }
    }
    return false;
}

void m3Cells_Trace(const m3CellView* view, m3Vec3 origin, m3Vec3 translation, m3SpanFn* visit,
                   void* context) {
    Walk walk;
    m3LocalSpan span = {0};
    for (bool more = startWalk(&walk, view, origin, translation, 1.0f); more;) {
        bool isSolid = isInSolid(&walk);
        m3IntQuad cell = m3QuadOfCell(m3CellFromArray(walk.cell));
        double enter = walk.fraction;
        more = advance(&walk);
        double exit = more ? walk.fraction : walk.end;
        // A cell that is only touched, at an edge or a corner, neither starts a span nor ends one.
        if (!isSolid || !(exit > enter)) {
            continue;
        }
        uint8_t material = m3Cells_Material(view, cell);
        if (enter > span.exit || material != span.material) {
            if (span.exit > span.enter && !visit(&span, context)) {
                return;
            }
            span = (m3LocalSpan){enter, exit, material};
        }
        span.exit = exit;
    }
    if (span.exit > span.enter) {
        visit(&span, context);
    }
}
