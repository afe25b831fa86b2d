// Which volumes have stress, and which of them a change may bear on.
#include "destruction/stress/survey.h"

void m3SetStress(m3Stress* stress, int32_t shape, bool hasStress) {
    if (hasStress == m3HasStress(stress, shape)) {
        return;
    }
    while (stress->volumeEnd <= shape) {
        stress->volumes[stress->volumeEnd++] = (m3StressedVolume){0};
    }
    m3DropReadings(stress, shape);
    m3Bitset_Remove(&stress->marked, shape);
    m3Bitset_Remove(&stress->due, shape);
    stress->volumes[shape] = (m3StressedVolume){.hasStress = hasStress};
    stress->count += hasStress ? 1 : -1;
    m3MarkStale(stress, shape);
}

static void mark(m3Stress* stress, int32_t shape) {
    if (m3HasStress(stress, shape)) {
        m3Bitset_Add(&stress->marked, shape);
    }
}

void m3MarkStale(m3Stress* stress, int32_t shape) {
    if (m3HasStress(stress, shape)) {
        stress->volumes[shape].isStale = true;
        mark(stress, shape);
    }
}

bool m3IsStressCurrent(const m3Stress* stress, int32_t shape) {
    return !m3Bitset_Has(&stress->marked, shape) && !m3Bitset_Has(&stress->due, shape) &&
           m3FindMember(&stress->structure, shape) == M3_NONE;
}

typedef struct Change {
    m3Destruction* destruction;
    int32_t search;
    m3Bounds bounds;
    float cellSize; // of the changed shape, if it is a volume
} Change;

static m3Bounds reachOf(const Change* change, float cellSize) {
    float margin = M3_TOUCH_MARGIN * m3Max(change->cellSize, cellSize);
    return m3GrowBounds(change->bounds, m3Max(margin, M3_SPECULATIVE_DISTANCE));
}

// A shape can be part of the same structure, or else only a load on it.
static bool markNear(int32_t shape, void* context) {
    const Change* change = context;
    m3Destruction* destruction = change->destruction;
    if (m3HasStress(&destruction->stress, shape)) {
        const m3Shape* near = destruction->dynamics->shapes + shape;
        m3Bounds bounds = m3ShapeBounds(destruction->dynamics, near);
        m3Bounds reach = reachOf(change, destruction->shapes[shape].view.cellSize);
        if (m3BoundsOverlap(&bounds, &reach)) {
            bool isLinked = m3SearchOf(destruction, near->body) == change->search;
            (isLinked ? m3MarkStale : mark)(&destruction->stress, shape);
        }
    }
    return true;
}

void m3NoticeChange(m3Destruction* destruction, int32_t shape, m3Bounds bounds) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Shape* changed = dynamics->shapes + shape;
    if (destruction->stress.count == 0 || changed->isSensor) {
        return;
    }
    m3MarkStale(&destruction->stress, shape);

    // A volume without stress passes a change on to whatever carries it.
    if (!m3HasStress(&destruction->stress, shape) && m3JoinsStructures(destruction, shape)) {
        bounds = m3JoinBounds(bounds, m3ShapeBounds(dynamics, changed));
    }
    Change change = {destruction, m3SearchOf(destruction, changed->body), bounds,
                     changed->type == m3_volumeShape ? destruction->shapes[shape].view.cellSize
                                                     : 0.0f};

    // The largest cell depends on history, so it may narrow the search but must decide nothing.
    m3Bounds widest = reachOf(&change, destruction->largestCell);
    m3VisitShapes(dynamics, &widest, m3_allShapes, markNear, &change);
}

void m3NoticeShape(m3Destruction* destruction, int32_t shape) {
    const m3Dynamics* dynamics = destruction->dynamics;
    if (destruction->stress.count > 0) {
        m3NoticeChange(destruction, shape, m3ShapeBounds(dynamics, dynamics->shapes + shape));
    }
}

void m3NoticeJoint(m3Destruction* destruction, int32_t joint) {
    for (int32_t side = 0; side < 2; ++side) {
        const m3Joint* record = destruction->dynamics->joints.joints + joint;
        if ((record->pinned & ~record->loose) >> side & 1) {
            mark(&destruction->stress, destruction->pins.jointPins[2 * joint + side].shape);
        }
    }
}

void m3NoticeBody(m3Destruction* destruction, int32_t body) {
    const m3Dynamics* dynamics = destruction->dynamics;
    if (destruction->stress.count == 0) {
        return;
    }
    for (int32_t shape = dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = dynamics->shapes[shape].next) {
        m3NoticeShape(destruction, shape);
    }
    for (int32_t end = dynamics->bodies[body].firstJointEnd; end != M3_NONE;
         end = m3NextEnd(&dynamics->joints, end)) {
        m3NoticeJoint(destruction, end >> 1);
    }
}

void m3NoticeLoads(m3Destruction* destruction) {
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Stress* stress = &destruction->stress;
    if (!m3IsZero(m3Sub(stress->gravity, dynamics->settings.gravity))) {
        stress->gravity = dynamics->settings.gravity;
        for (int32_t shape = 0; shape < stress->volumeEnd; ++shape) {
            m3MarkStale(stress, shape);
        }
    }
    for (int32_t slot = 0; m3Bitset_Next(&dynamics->activeContacts, &slot); ++slot) {
        mark(stress, dynamics->contacts[slot].shapes[0]);
        mark(stress, dynamics->contacts[slot].shapes[1]);
    }
    for (int32_t joint = 0; m3Bitset_Next(&dynamics->joints.active, &joint); ++joint) {
        m3NoticeJoint(destruction, joint);
    }
}
